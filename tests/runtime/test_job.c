/* How tasks are dealt, claimed and followed, by virtual workers and by real ones. */
#include "runtime/run.h"
#include "tests/support/harness.h"

enum { MOST_WORKERS = 64 };

TEST(a_worker_takes_its_own_leaves_in_order_and_then_the_far_ends_of_the_nearest)
{
    static const int32_t ORDER[] = {2, 3, 1, 0, 5, 4, 7, 6, NO_TASK};
    queue queues[4];
    hpgc_job_deal(&(job){.leaves = 8}, queues, 4);
    for (size_t i = 0; i < COUNT_OF(ORDER); i++)
        assert_int_equal(hpgc_job_claim(queues, 4, 1), ORDER[i]);
}

TEST(every_leaf_is_claimed_once_and_kept_shares_are_even)
{
    for (int round = 0; begin_round(round, 500); round++) {
        const int workers = (int)between(1, MOST_WORKERS);
        const job work = {.leaves = (int32_t)between(0, 300), .no_stealing = round % 2};
        queue queues[MOST_WORKERS];
        int *claims = scratch(work.leaves, sizeof *claims), shares[MOST_WORKERS] = {0};
        hpgc_job_deal(&work, queues, workers);
        for (int32_t left = work.leaves; left;) {
            const int worker = (int)between(0, workers - 1);
            const int32_t task = hpgc_job_claim(queues, workers, worker);
            assert_true(task != NO_TASK || work.no_stealing);
            if (task == NO_TASK)
                continue;
            assert_int_equal(claims[task]++, 0);
            shares[worker]++;
            left--;
        }
        for (int worker = 0; worker < workers; worker++) {
            assert_int_equal(hpgc_job_claim(queues, workers, worker), NO_TASK);
            if (work.no_stealing)
                assert_in_range(shares[worker], work.leaves / workers,
                                divide_up(work.leaves, workers));
        }
    }
}

enum { LEAVES = 256, TASKS = 2 * LEAVES - 1 };

/* Plain sums, so that a task which ran twice, or before its children, gives a wrong total. */
static void add_children(void *context, int32_t task, int worker)
{
    int *sums = context;
    const int32_t first = 2 * (task - LEAVES);
    (void)worker;
    sums[task] += task < LEAVES ? 1 : sums[first] + sums[first + 1];
}

TEST(a_parent_runs_once_and_after_its_children)
{
    task_link links[TASKS];
    for (int32_t task = 0; task < TASKS; task++)
        links[task] = (task_link){task == TASKS - 1 ? NO_TASK : LEAVES + task / 2, 2};
    for (int round = 0; begin_round(round, 20); round++) {
        run call;
        const int threads = (int)between(1, round % 4 ? 5 : MOST_WORKERS);
        SUCCEEDS(hpgc_run_begin(&call, &(hpgc_options){threads}, INT32_MAX));
        assert_int_equal(call.workers, threads);
        for (int repeat = 0; repeat < 20; repeat++) {
            int sums[TASKS] = {0};
            SUCCEEDS(hpgc_run_job(
                &call, &(job){"sum", add_children, sums, LEAVES, TASKS, links, repeat % 2}));
            assert_int_equal(sums[TASKS - 1], LEAVES);
        }
        hpgc_run_end(&call);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            a_worker_takes_its_own_leaves_in_order_and_then_the_far_ends_of_the_nearest),
        cmocka_unit_test(every_leaf_is_claimed_once_and_kept_shares_are_even),
        cmocka_unit_test(a_parent_runs_once_and_after_its_children),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
