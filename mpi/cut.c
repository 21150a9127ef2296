/* The public call: checks that the parts make a grid, and sets aside the ranks that have none. */
#include <inttypes.h>

#include "mpi/slab.h"
#include "runtime/options.h"
#include "runtime/status.h"

typedef struct outcome {
    hpgc_cut cut;
    hpgc_exchanges traffic;
} outcome;

static hpgc_status check_own(const hpgc_slab *slab, const hpgc_options *options)
{
    if (!slab)
        return FAIL(HPGC_INVALID, "the slab is NULL");
    const hpgc_grid *grid = &slab->grid;
    if (grid->mask.data || grid->offsets || grid->periodic[0] || grid->periodic[1] ||
        grid->periodic[2])
        return FAIL(HPGC_INVALID, "a slab can have no mask, periodic axis or offsets");
    if (options->scheduler != HPGC_SCHEDULER_AUTO && options->scheduler != HPGC_SCHEDULER_SWEEP)
        return FAIL(HPGC_INVALID, "the %s scheduler needs the whole grid in one process; use sweep",
                    hpgc_scheduler_name(options->scheduler));
    if (grid->lattice.shape[0] < 0)
        return FAIL(HPGC_INVALID, "a slab cannot have %" PRId64 " slices", grid->lattice.shape[0]);
    return HPGC_OK;
}

static hpgc_status check_alike(party *ranks, const hpgc_lattice *lattice, bool verify)
{
    enum { TRAITS = 5 };
    static const char *const NAMES[TRAITS] = {"dimensions", "neighbours", "sizes along axis 1",
                                              "sizes along axis 2", "choices of verify"};
    int64_t bounds[2][TRAITS] = {{lattice->dimensions, lattice->neighbours, lattice->shape[1],
                                  lattice->dimensions == 3 ? lattice->shape[2] : 1, verify}};
    for (int i = 0; i < TRAITS; i++)
        bounds[1][i] = ~bounds[0][i];
    TRY(hpgc_combine(ranks, bounds, 2 * TRAITS, MPI_INT64_T, MPI_MAX));
    for (int i = 0; i < TRAITS; i++)
        if (bounds[0][i] != ~bounds[1][i])
            return FAIL(HPGC_INVALID,
                        "the ranks' slabs have different %s: %" PRId64 " and %" PRId64, NAMES[i],
                        ~bounds[1][i], bounds[0][i]);
    return HPGC_OK;
}

static hpgc_status solve(party *ranks, const hpgc_slab *slab, run *call, uint8_t *labels,
                         outcome *result)
{
    slab_problem self;
    hpgc_status status = hpgc_slab_problem_init(&self, slab, ranks, call);
    if (status == HPGC_OK)
        status = hpgc_solve_problem(&self.base, call, labels, &result->cut);
    hpgc_problem_release(&self.base);
    TRY(status);
    int64_t most[] = {result->cut.threads, (int64_t)result->cut.peak_bytes};
    TRY(hpgc_combine(ranks, most, COUNT_OF(most), MPI_INT64_T, MPI_MAX));
    result->cut.threads = (int)most[0];
    result->cut.peak_bytes = (size_t)most[1];
    result->traffic = self.borders.traffic;
    return hpgc_combine(ranks, &result->traffic.bytes, 1, MPI_INT64_T, MPI_SUM);
}

static hpgc_status run_slab(party *ranks, const hpgc_slab *slab, hpgc_options *options,
                            uint8_t *labels, outcome *result)
{
    run call;
    int64_t nodes;
    hpgc_share_cpus(ranks, options);
    TRY(hpgc_count_nodes(&slab->grid.lattice, (int64_t[AXES]){0}, &nodes));
    TRY(hpgc_run_begin(&call, options, nodes));
    const hpgc_status status = solve(ranks, slab, &call, labels, result);
    hpgc_run_end(&call);
    return status;
}

static hpgc_status cut_together(party *all, const hpgc_slab *slab, const hpgc_options *given,
                                uint8_t *labels, outcome *result)
{
    hpgc_options options;
    TRY(hpgc_options_resolve(given, &options));
    TRY(check_own(slab, &options));
    TRY(check_alike(all, &slab->grid.lattice, options.verify));
    const bool working = slab->grid.lattice.shape[0] > 0;
    int first = working ? all->rank : all->size;
    TRY(hpgc_combine(all, &first, 1, MPI_INT, MPI_MIN));
    if (first == all->size)
        return FAIL(HPGC_INVALID, "no rank has any slices");

    MPI_Comm ranks;
    hpgc_status status = HPGC_OK;
    MPI_Comm_split(all->ranks, working ? 0 : MPI_UNDEFINED, all->rank, &ranks);
    if (working) {
        party workers = hpgc_party_of(ranks);
        status = hpgc_agree(&workers, run_slab(&workers, slab, &options, labels, result));
        MPI_Comm_free(&ranks);
    }
    TRY(hpgc_agree(all, status));
    MPI_Bcast(result, sizeof *result, MPI_BYTE, first, all->ranks);
    return HPGC_OK;
}

hpgc_status hpgc_mpi_cut(MPI_Comm ranks, const hpgc_slab *slab, const hpgc_options *options,
                         uint8_t *labels, hpgc_cut *cut, hpgc_exchanges *traffic)
{
    int started, ended;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    if (!started || ended || ranks == MPI_COMM_NULL)
        return FAIL(HPGC_INVALID, "MPI is not running, or the communicator is null");
    party all = hpgc_party_of(ranks);
    outcome result = {0};
    TRY(hpgc_agree(&all, cut_together(&all, slab, options, labels, &result)));
    if (cut)
        *cut = result.cut;
    if (traffic)
        *traffic = result.traffic;
    return HPGC_OK;
}
