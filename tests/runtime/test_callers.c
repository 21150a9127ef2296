/* Every public call gives one answer: alone or on workers, and whoever else is calling. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/trials.h"

enum { SIDE = 128 /* enough for 4 workers */, HOSTS = 16, MOST_TRIALS = 256 };

typedef struct host {
    const scene *given;
    int threads, first, step;
    hpgc_status statuses[MOST_TRIALS];
    uint64_t digests[MOST_TRIALS];
    uint64_t output[SIDE * SIDE * OUTPUT_BYTES / 8];
} host;

static void *make_calls(void *context)
{
    host *self = context;
    stage on = {self->given, {self->threads}, self->output};
    for (int i = self->first; trial_at(i); i += self->step) {
        const trial *row = trial_at(i);
        memset(self->output, 0, sizeof self->output);
        hpgc_status status = row->before ? row->before(&on, row->variant) : HPGC_OK;
        if (status == HPGC_OK)
            status = row->call(&on, row->variant);
        if (status == HPGC_OK && on.graph)
            hpgc_graph_labels(on.graph, (uint8_t *)self->output + sizeof self->output / 2);
        clear_stage(&on);
        self->statuses[i] = status;
        for (size_t k = 0; k < COUNT_OF(self->output); k++)
            self->digests[i] = self->digests[i] * 1099511628211U + self->output[k];
    }
    return NULL;
}

/* Two hosts make each call at about the same time, one asking for 2 threads and one for 8. */
TEST(sixteen_host_threads_get_the_bytes_that_one_does)
{
    begin_round(0, 1);
    const scene given = scene_of(is_sanitized() ? 92 : SIDE); /* or just for 2 */
    host *hosts = scratch(HOSTS + 1, sizeof *hosts), *alone = &hosts[HOSTS];
    pthread_t threads[HOSTS];
    for (int h = 0; h < HOSTS; h++) {
        hosts[h] = (host){&given, h % 2 ? 8 : 2, h / 2, HOSTS / 2};
        assert_int_equal(pthread_create(&threads[h], NULL, make_calls, &hosts[h]), 0);
    }
    *alone = (host){&given, 1, 0, 1};
    make_calls(alone);
    for (int h = 0; h < HOSTS; h++)
        assert_int_equal(pthread_join(threads[h], NULL), 0);
    for (const host *one = hosts; one < alone; one++)
        for (int i = one->first; trial_at(i); i += one->step)
            EXPECT(one->statuses[i] == HPGC_OK && one->digests[i] == alone->digests[i],
                   "%s differs on %d threads, with status %d", trial_at(i)->name, one->threads,
                   one->statuses[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sixteen_host_threads_get_the_bytes_that_one_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
