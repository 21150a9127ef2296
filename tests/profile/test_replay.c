#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "profile/replay.h"
#include "tests/support/random.h"

enum { MOST_TASKS = 64 };

typedef struct bench {
    run call;
    recording log;
    hpgc_span placed[MOST_TASKS];
} bench;

static int begin(void **state)
{
    static bench self;
    *state = &self;
    self.log = (recording){&self.call.own_account};
    return hpgc_run_begin(&self.call, &(hpgc_options){.threads = 4}, INT64_MAX) != HPGC_OK;
}

static int end(void **state)
{
    bench *self = *state;
    hpgc_recording_clear(&self->log);
    hpgc_run_end(&self->call);
    return self->call.own_account.used != 0;
}

static void add_job(bench *self, job work, double pause, const double *weights)
{
    hpgc_span *spans;
    assert_int_equal(hpgc_recording_add(&self->log, &work, &spans), HPGC_OK);
    recorded_job *added = &self->log.jobs[self->log.job_count - 1];
    added->pause = pause;
    for (int32_t task = 0; task < added->shape.tasks; task++)
        spans[task] = (hpgc_span){100, 100 + weights[task]};
}

static int64_t length_on(bench *self, int pes)
{
    double length;
    assert_int_equal(hpgc_replay(&self->log, pes, &self->call, self->placed, &length), HPGC_OK);
    return (int64_t)length;
}

static int64_t critical_length(bench *self)
{
    return (int64_t)hpgc_critical_path(&self->log, self->placed);
}

static const double LOPSIDED[] = {4, 4, 1, 1};

static void an_idle_pe_steals_from_the_far_end(void **state)
{
    bench *self = *state;
    add_job(self, (job){"", .leaves = 4}, 0, LOPSIDED);
    assert_int_equal(length_on(self, 1), 10);
    assert_int_equal(length_on(self, 2), 6);
    assert_int_equal(self->placed[1].worker, 1);
    assert_int_equal((int)self->placed[1].start, 2);
    assert_int_equal(length_on(self, 64), 4);
}

static void static_shares_are_kept(void **state)
{
    bench *self = *state;
    add_job(self, (job){"", .leaves = 4, .no_stealing = true}, 0, LOPSIDED);
    assert_int_equal(length_on(self, 2), 8);
    assert_int_equal(length_on(self, 7), 4);
}

static void pauses_and_light_jobs_are_serial(void **state)
{
    bench *self = *state;
    add_job(self, (job){"", .leaves = 4}, 100, LOPSIDED);
    add_job(self, (job){""}, 0, NULL);
    add_job(self, (job){"", .leaves = 4, .light = true}, 200, LOPSIDED);
    self->log.last_pause = 1000;
    assert_int_equal(length_on(self, 4), 100 + 4 + 200 + 10 + 1000);
    assert_int_equal(critical_length(self), 1314);
}

static task_link TREE[] = {{4}, {4}, {5}, {5}, {6, 2}, {6, 2}, {NO_TASK, 2}};
static const double TREE_WEIGHTS[] = {1, 2, 9, 1, 10, 1, 3};

static void a_merge_waits_only_for_its_children(void **state)
{
    bench *self = *state;
    add_job(self, (job){"", .leaves = 4, .tasks = 7, .links = TREE}, 0, TREE_WEIGHTS);
    assert_int_equal(length_on(self, 1), 27);
    assert_int_equal(length_on(self, 2), 1 + 2 + 10 + 3);
    assert_int_equal(length_on(self, 4), 2 + 10 + 3);
    assert_int_equal(critical_length(self), 15);
    for (int task = 0; task < 7; task++)
        assert_int_equal(self->placed[task].worker != OFF_THE_PATH,
                         task == 1 || task == 4 || task == 6);
}

static void levels_wait_for_each_other(void **state)
{
    bench *self = *state;
    add_job(self, (job){"", .leaves = 4}, 0, TREE_WEIGHTS);
    add_job(self, (job){"", .leaves = 2}, 0, TREE_WEIGHTS + 4);
    add_job(self, (job){"", .leaves = 1}, 0, TREE_WEIGHTS + 6);
    assert_int_equal(length_on(self, 4), 9 + 10 + 3);
    assert_int_equal(critical_length(self), 22);
}

/* Graham's bounds, which hold for any schedule that leaves no PE idle while a task is ready. */
static void random_jobs_keep_within_grahams_bounds(void **state)
{
    bench *self = *state;
    generator random = {7};
    for (int round = 0; round < 500; round++) {
        const int leaves = (int)random_between(&random, 1, MOST_TASKS);
        const int pes = (int)random_between(&random, 1, 80);
        double weights[MOST_TASKS];
        int64_t sum = 0, longest = 0;
        for (int task = 0; task < leaves; task++) {
            const int64_t weight = random_between(&random, 1, 50);
            weights[task] = (double)weight;
            sum += weight;
            longest = greater(longest, weight);
        }
        hpgc_recording_clear(&self->log);
        add_job(self, (job){"", .leaves = leaves}, 0, weights);
        assert_int_equal(critical_length(self), longest);
        assert_in_range(length_on(self, pes), greater(longest, sum / pes), sum / pes + longest);
        for (const hpgc_span *a = self->placed; a < self->placed + leaves; a++)
            for (const hpgc_span *b = self->placed; b < a; b++)
                assert_true(a->worker != b->worker || a->end <= b->start || b->end <= a->start);
    }
}

static void each_task_keeps_its_fastest_time(void **state)
{
    bench *self = *state;
    recording fastest = {self->log.account};
    add_job(self, (job){"", .leaves = 4}, 30, LOPSIDED);
    hpgc_recording_keep_fastest(&fastest, &self->log);
    add_job(self, (job){"", .leaves = 4}, 20, (double[]){2, 9, 9, 9});
    hpgc_recording_keep_fastest(&self->log, &fastest);
    hpgc_recording_clear(&fastest);
    assert_int_equal(length_on(self, 1), 20 + 2 + 4 + 1 + 1);
}

static void note_worker(void *context, int32_t task, int worker)
{
    ((int *)context)[task] = worker;
}

static void a_run_logs_its_jobs_and_tasks(void **state)
{
    bench *self = *state;
    const recording *log = self->call.log = &self->log;
    hpgc_recording_start(&self->log);
    for (int round = 0; round < 40; round++) {
        int workers[7];
        assert_int_equal(
            hpgc_run_job(&self->call, &(job){"tree", note_worker, workers, 4, 7, TREE}), HPGC_OK);
        assert_int_equal(log->job_count, round + 1);
        const hpgc_span *spans = log->spans + log->jobs[round].first;
        for (int task = 0; task < 7; task++) {
            assert_int_equal(spans[task].worker, workers[task]);
            assert_int_equal(log->jobs[round].shape.links[task].parent, TREE[task].parent);
            assert_true(spans[task].end <=
                        (task == 6 ? log->length : spans[TREE[task].parent].start));
        }
    }
    assert_true(log->spans[0].start > 0 && log->spans[6].end <= log->spans[7].start);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, begin, end)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(an_idle_pe_steals_from_the_far_end), TEST(static_shares_are_kept),
        TEST(pauses_and_light_jobs_are_serial),   TEST(a_merge_waits_only_for_its_children),
        TEST(levels_wait_for_each_other),         TEST(random_jobs_keep_within_grahams_bounds),
        TEST(each_task_keeps_its_fastest_time),   TEST(a_run_logs_its_jobs_and_tasks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
