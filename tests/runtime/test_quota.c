/* The CPU quota, read from made-up control groups. */
#define _GNU_SOURCE
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/quota.h"
#include "tests/support/harness.h"

static void write_file(const char *name, const char *text)
{
    char folder[PATH_MAX];
    for (const char *slash = name; (slash = strchr(slash + 1, '/'));) {
        assert_true(snprintf(folder, sizeof folder, "%.*s", (int)(slash - name), name) > 0);
        mkdir(folder, S_IRWXU);
    }
    FILE *file = fopen(name, "w");
    EXPECT(file && fputs(text, file) >= 0 && fclose(file) == 0, "cannot write %s", name);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

/* `files` has names and their contents in turn. */
static int quota_of(const char *const *files)
{
    char folder[] = P_tmpdir "/hpgc-quota-XXXXXX";
    assert_true(mkdtemp(folder) && chdir(folder) == 0);
    for (; *files; files += 2)
        write_file(files[0], files[1]);
    const int quota = hpgc_cpu_quota_in("member", "mount");
    assert_true(chdir("..") == 0 && nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS) == 0);
    return quota;
}

#define QUOTA_OF(...) quota_of((const char *[]){__VA_ARGS__, NULL})

TEST(a_quota_is_rounded_up_to_whole_cpus)
{
    assert_int_equal(QUOTA_OF("member", "0::/\n", "mount/cpu.max", "150000 100000\n"), 2);
    assert_int_equal(QUOTA_OF("member", "0::/\n", "mount/cpu.max", "1000 100000\n"), 1);
    assert_int_equal(QUOTA_OF("member", "0::/a\n", "mount/a/cpu.max", "200000 50000\n"), 4);
}

TEST(the_least_quota_of_a_group_and_its_ancestors_holds)
{
    assert_int_equal(QUOTA_OF("member", "0::/a/b/c\n", "mount/a/cpu.max", "300000 100000\n",
                              "mount/a/b/cpu.max", "max 100000\n", "mount/a/b/c/cpu.max",
                              "800000 100000\n", "mount/other/cpu.max", "100000 100000\n"),
                     3);
}

TEST(version_1_groups_are_read)
{
    assert_int_equal(QUOTA_OF("member", "5:memory:/m\n4:cpu,cpuacct:/a\n",
                              "mount/cpu,cpuacct/a/cpu.cfs_quota_us", "250000\n",
                              "mount/cpu,cpuacct/a/cpu.cfs_period_us", "100000\n"),
                     3);
}

TEST(no_quota_is_no_limit)
{
    assert_int_equal(QUOTA_OF("unrelated", ""), INT_MAX);
    assert_int_equal(QUOTA_OF("member", "nonsense\n"), INT_MAX);
    assert_int_equal(QUOTA_OF("member", "0::/\n", "mount/cpu.max", "max 100000\n"), INT_MAX);
    assert_int_equal(QUOTA_OF("member", "1:cpu:/\n", "mount/cpu/cpu.cfs_quota_us", "-1\n",
                              "mount/cpu/cpu.cfs_period_us", "100000\n"),
                     INT_MAX);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_quota_is_rounded_up_to_whole_cpus),
        cmocka_unit_test(the_least_quota_of_a_group_and_its_ancestors_holds),
        cmocka_unit_test(version_1_groups_are_read),
        cmocka_unit_test(no_quota_is_no_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
