#include "graph/cuts.h"

#include <string.h>

#include "runtime/status.h"

hpgc_status hpgc_grid_subject(const hpgc_grid *grid, subject *made)
{
    if (!grid)
        return FAIL(HPGC_INVALID, "the grid is NULL");
    *made = (subject){.grid = grid};
    return hpgc_count_nodes(&grid->lattice, (int64_t[AXES]){0}, &made->nodes);
}

hpgc_status hpgc_network_subject(const hpgc_network *network, subject *made)
{
    if (!network)
        return FAIL(HPGC_INVALID, "the network is NULL");
    TRY(hpgc_check_counts(network->nodes, network->edges));
    *made = (subject){.network = network, .nodes = network->nodes};
    return HPGC_OK;
}

hpgc_status hpgc_cut_subject(const subject *given, run *call, struct census *counts,
                             uint8_t *labels, hpgc_cut *cut)
{
    prepared ready = {0};
    hpgc_status status = given->grid ? hpgc_prepare_grid(&ready, given->grid, call)
                                     : hpgc_recognise(&ready.found, given->network, true, call);
    if (status == HPGC_OK) {
        ready.found.chosen->shape.census = counts;
        status = hpgc_solve_problem(ready.found.chosen, call, labels, cut);
    }
    hpgc_prepared_release(&ready);
    return status;
}

/* `both` has room for two labellings. */
static hpgc_status cut_and_compare(const subject *given, run *call, uint8_t *both, uint8_t *labels,
                                   hpgc_cut *cut)
{
    uint8_t *exact_labels = both + given->nodes;
    hpgc_cut rough, exact;
    TRY(hpgc_cut_subject(given, call, NULL, both, &rough));
    call->options.scheduler = HPGC_SCHEDULER_AUTO;
    TRY(hpgc_cut_subject(given, call, NULL, exact_labels, &exact));
    rough.gap = rough.flow || exact.flow ? (double)((total)rough.flow - exact.flow)
                                         : rough.real_flow - exact.real_flow;
    for (int64_t v = 0; v < given->nodes; v++)
        rough.differing_nodes += both[v] != exact_labels[v];
    rough.peak_bytes = exact.peak_bytes;
    if (labels)
        memcpy(labels, both, (size_t)given->nodes);
    if (cut)
        *cut = rough;
    return HPGC_OK;
}

hpgc_status hpgc_cut_within(const subject *given, run *call, uint8_t *labels, hpgc_cut *cut)
{
    if (!measures_gap(&call->options))
        return hpgc_cut_subject(given, call, NULL, labels, cut);
    uint8_t *both;
    TRY(hpgc_allocate(call->account, (size_t)given->nodes, 2, &both));
    const hpgc_status status = cut_and_compare(given, call, both, labels, cut);
    hpgc_release(both);
    return status;
}

hpgc_status hpgc_cut_once(const subject *given, const hpgc_options *options, memory *account,
                          uint8_t *labels, hpgc_cut *cut)
{
    run call;
    TRY(hpgc_run_begin(&call, options, given->nodes));
    if (account)
        call.account = account;
    const hpgc_status status = hpgc_cut_within(given, &call, labels, cut);
    hpgc_run_end(&call);
    return status;
}

hpgc_status hpgc_cut_grid(const hpgc_grid *grid, const hpgc_options *options, uint8_t *labels,
                          hpgc_cut *cut)
{
    subject given;
    TRY(hpgc_grid_subject(grid, &given));
    return hpgc_cut_once(&given, options, NULL, labels, cut);
}

hpgc_status hpgc_cut_network(const hpgc_network *network, const hpgc_options *options,
                             uint8_t *labels, hpgc_cut *cut)
{
    subject given;
    TRY(hpgc_network_subject(network, &given));
    return hpgc_cut_once(&given, options, NULL, labels, cut);
}
