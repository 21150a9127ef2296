/* One-shot cuts, editable graphs and their profiles. */
#include "runtime/status.h"
#include "tests/support/trials.h"

/* A variant is a scheduler, with any of these. */
enum {
    SWEEP = HPGC_SCHEDULER_SWEEP,
    TREES = HPGC_SCHEDULER_HIERARCHICAL,
    SERIAL = HPGC_SCHEDULER_SERIAL,
    BLOCKS = HPGC_SCHEDULER_PARTITIONED,
    SCHEDULERS = 7,
    NETWORK = 1 << 3,
    LATTICE = 1 << 4,
    VERIFIED = 1 << 5,
    MASKED = 1 << 6,
    PERIODIC = 1 << 7,
    REAL = 1 << 8,
    KEPT_SHARES = 1 << 9,
    BY_LEVELS = 1 << 10,
    WIDE = 1 << 11, /* arcs that outgrow the first choice of lanes */
};

static hpgc_options options_for(const stage *on, int variant)
{
    hpgc_options options = on->options;
    options.scheduler = (hpgc_scheduler)(variant & SCHEDULERS);
    options.policy = variant & KEPT_SHARES ? HPGC_POLICY_STATIC
                     : variant & BY_LEVELS ? HPGC_POLICY_LEVELS
                                           : HPGC_POLICY_STEALING;
    options.block = on->given->side > 32 ? 0 : variant & NETWORK ? 64 : 8;
    options.verify = variant & VERIFIED;
    options.measure_gap = true;
    return options;
}

static hpgc_status cut(stage *on, int variant)
{
    const hpgc_options options = options_for(on, variant);
    if (variant & (NETWORK | LATTICE))
        return hpgc_cut_network(variant & NETWORK ? &on->given->network : &on->given->lattice,
                                &options, on->output, &on->result.cut);
    hpgc_grid grid = on->given->grid;
    grid.mask = variant & MASKED ? on->given->noise : grid.mask;
    grid.periodic[0] = variant & PERIODIC;
    const hpgc_array wide = {on->given->picture.values.data, HPGC_UINT16};
    const hpgc_array arcs[] = {grid.arcs[0], grid.arcs[1], grid.arcs[2], wide};
    grid.arcs = variant & WIDE ? arcs : grid.arcs;
    return hpgc_cut_grid(&grid, &options, on->output, &on->result.cut);
}

static hpgc_status create(stage *on, int variant)
{
    const hpgc_type type = variant & REAL ? HPGC_FLOAT32 : HPGC_INT32;
    return variant & (NETWORK | LATTICE)
               ? hpgc_graph_create(on->given->pixels, type, &on->options, &on->graph)
               : hpgc_graph_create_grid(&on->given->grid.lattice, type, &on->options, &on->graph);
}

static hpgc_status add(stage *on, int variant)
{
    return variant & NETWORK ? hpgc_graph_add_network(on->graph, &on->given->network, &on->options)
                             : hpgc_graph_add_grid(on->graph, &on->given->grid, &on->options);
}

static hpgc_status solve(stage *on, int variant)
{
    const hpgc_options options = options_for(on, variant);
    return hpgc_graph_solve(on->graph, &options, &on->result.cut);
}

static hpgc_status filled(stage *on, int variant)
{
    TRY(create(on, variant));
    return add(on, variant);
}

static hpgc_status solved(stage *on, int variant)
{
    TRY(filled(on, variant));
    return solve(on, variant);
}

static hpgc_status edited(stage *on, int variant)
{
    TRY(solved(on, variant));
    for (int64_t v = 0; v < on->given->pixels; v += 1 + v % 2)
        TRY(hpgc_graph_add_terminals(on->graph, v, v % 50, 25));
    return HPGC_OK;
}

/* Each of these outgrows the memory that the graph has. */
static hpgc_status add_nodes(stage *on, int variant)
{
    (void)variant;
    return hpgc_graph_add_nodes(on->graph, 3 * on->given->pixels);
}

static hpgc_status add_terminals(stage *on, int variant)
{
    (void)variant;
    return hpgc_graph_add_terminals(on->graph, 1, INT64_C(1) << 40, INT64_C(1) << 41);
}

static hpgc_status add_edge(stage *on, int variant)
{
    (void)variant;
    return hpgc_graph_add_edge(on->graph, 1, 2, INT64_C(1) << 40, INT64_C(1) << 41);
}

static hpgc_status set_edge(stage *on, int variant)
{
    (void)variant;
    return hpgc_graph_set_edge(on->graph, 1, INT64_C(1) << 40, INT64_C(1) << 41);
}

static hpgc_status copy(stage *on, int variant)
{
    stage other = {on->given};
    hpgc_status status = filled(&other, variant ^ NETWORK);
    if (status == HPGC_OK)
        status = hpgc_graph_copy(on->graph, other.graph);
    clear_stage(&other);
    return status;
}

static hpgc_status other_labels(stage *on, int variant)
{
    (void)variant;
    return hpgc_graph_other_labels(on->graph, &on->options, on->output);
}

static hpgc_status flows(stage *on, int variant)
{
    (void)variant;
    return hpgc_graph_flows(on->graph, &on->options, &(hpgc_flows){on->output});
}

static hpgc_status profile(stage *on, int variant)
{
    const hpgc_options options = options_for(on, variant);
    const hpgc_experiment quick = {(int[]){1, 4}, 2, 1};
    return variant & NETWORK
               ? hpgc_profile_network(&on->given->network, &options, &quick, &on->profile)
               : hpgc_profile_grid(&on->given->grid, &options, &quick, &on->profile);
}

const trial CUT_TRIALS[] = {
    {"cut_grid sweep", cut, SWEEP},
    {"cut_grid sweep verified", cut, SWEEP | VERIFIED},
    {"cut_grid wide", cut, SWEEP | WIDE},
    {"cut_grid hierarchical", cut, TREES},
    {"cut_grid static", cut, TREES | KEPT_SHARES | VERIFIED},
    {"cut_grid levels", cut, TREES | BY_LEVELS},
    {"cut_grid serial", cut, SERIAL},
    {"cut_grid partitioned", cut, BLOCKS},
    {"cut_grid masked", cut, MASKED},
    {"cut_grid periodic", cut, PERIODIC},
    {"cut_network", cut, NETWORK | VERIFIED},
    {"cut_network partitioned", cut, NETWORK | BLOCKS},
    {"cut_network lattice", cut, LATTICE},
    {"graph_create", create, NETWORK},
    {"graph_create_grid", create},
    {"graph_add_grid", add, 0, create},
    {"graph_add_grid solved", add, 0, solved},
    {"graph_add_grid as edges", add, LATTICE, create},
    {"graph_add_network", add, NETWORK, solved},
    {"graph_add_nodes", add_nodes, NETWORK, solved},
    {"graph_add_terminals", add_terminals, 0, solved},
    {"graph_add_edge", add_edge, NETWORK, solved},
    {"graph_set_edge", set_edge, 0, solved},
    {"graph_copy of a network", copy, 0, solved},
    {"graph_copy of a grid", copy, NETWORK, create},
    {"graph_solve", solve, 0, filled},
    {"graph_solve real", solve, REAL, filled},
    {"graph_solve lattice", solve, LATTICE, filled},
    {"graph_solve network", solve, NETWORK | REAL, filled},
    {"graph_solve again", solve, SWEEP, edited},
    {"graph_solve again hierarchical", solve, TREES | VERIFIED, edited},
    {"graph_solve again network", solve, NETWORK, edited},
    {"graph_other_labels", other_labels, 0, solved},
    {"graph_other_labels network", other_labels, NETWORK, solved},
    {"graph_flows", flows, 0, solved},
    {"graph_flows network", flows, NETWORK, solved},
    {"profile_grid", profile},
    {"profile_grid sweep", profile, SWEEP},
    {"profile_grid partitioned", profile, BLOCKS},
    {"profile_network", profile, NETWORK},
    {NULL},
};
