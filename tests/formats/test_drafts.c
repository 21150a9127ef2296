/* Drafts that have a name while they are written, as on NFS and in hpgc-mpi. */
#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "formats/output.h"
#include "tests/support/harness.h"

static char folder[] = "drafts-XXXXXX";

static size_t count_drafts(void)
{
    glob_t found = {0};
    glob(".hpgc-*", 0, NULL, &found);
    const size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

static void begin(const char *path, const char *text, draft *self)
{
    assert_int_equal(hpgc_begin_draft(path, self), HPGC_OK);
    fputs(text, self->stream);
    fflush(self->stream);
}

static void write_whole(const char *path, const char *text)
{
    draft own;
    begin(path, text, &own);
    assert_int_equal(hpgc_end_draft(&own, HPGC_OK), HPGC_OK);
}

static void expect_text(const char *path, const char *expected)
{
    char text[16] = "";
    FILE *stream = fopen(path, "r");
    assert_non_null(fgets(text, sizeof text, stream));
    fclose(stream);
    assert_string_equal(text, expected);
}

static void test_those_of_killed_runs_do_not_pile_up(void **state)
{
    (void)state;
    write_whole("out", "older");
    for (int attempt = 0; attempt < 3; attempt++) {
        if (fork() == 0) {
            begin("out", "a part", &(draft){0});
            raise(SIGKILL);
        }
        wait(NULL);
        expect_text("out", "older");
        assert_int_equal(count_drafts(), 1);
    }
    write_whole("out", "newer");
    expect_text("out", "newer");
    assert_int_equal(count_drafts(), 0);
}

static void test_only_those_of_one_output_meet(void **state)
{
    (void)state;
    draft earlier, later, other;
    begin("other", "other", &other);
    begin("out", "earlier", &earlier);
    begin("./out", "later", &later);
    assert_int_equal(hpgc_end_draft(&earlier, HPGC_OK), HPGC_IO);
    assert_non_null(strstr(hpgc_error_message(), "another process"));
    assert_int_equal(hpgc_end_draft(&later, HPGC_OK), HPGC_OK);
    assert_int_equal(hpgc_end_draft(&other, HPGC_OK), HPGC_OK);
    expect_text("out", "later");
    expect_text("other", "other");
}

static int enter_folder(void **state)
{
    (void)state;
    return !mkdtemp(folder) || chdir(folder) != 0;
}

static int remove_folder(void **state)
{
    (void)state;
    unlink("out");
    unlink("other");
    return chdir("..") != 0 || rmdir(folder) != 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_those_of_killed_runs_do_not_pile_up),
        cmocka_unit_test(test_only_those_of_one_output_meet),
    };
    return cmocka_run_group_tests(tests, enter_folder, remove_folder);
}
