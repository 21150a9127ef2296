/*
 * A swap that costs what its own nodes do, and not what the graph does.
 *
 * Let a set of nodes each take the other label of the pair. The energy changes by what each would
 * change it alone, less the bond of each edge in the set whose ends had one label, plus that of
 * each whose ends had both. An edge's bond is w (V(a, b) + V(b, a) - V(a, a) - V(b, b)), which is
 * not negative. So:
 *
 * - A node that would not gain even if all its live neighbours of the same label went too is ruled
 *   out, which may rule those out in turn.
 * - A set that helps has a part of one label, joined by edges, that helps. Unless one of its nodes
 *   has been touched since the pair's last swap, it would have helped then.
 *
 * Patches grow from the touched nodes and are peeled. Usually nothing is left; what is, is cut.
 */
#include <float.h>

#include "energy/swap.h"
#include "graph/recognise.h"
#include "runtime/status.h"

enum { RULED_OUT = -1, BATCH = 4096 };

INLINE double v_at(const field *costs, const incidence *at, int own, int theirs)
{
    const int64_t a = at->is_tail ? own : theirs, b = at->is_tail ? theirs : own;
    return double_at(costs, costs->table,
                     at->edge * costs->rule.table_step + a * costs->labels + b);
}

INLINE double unit_bond(const swapping *work, int64_t edge)
{
    const field *costs = &work->costs;
    const incidence at = {edge};
    const int a = work->pair[0], b = work->pair[1];
    const double bond = (v_at(costs, &at, a, b) - v_at(costs, &at, a, a)) +
                        (v_at(costs, &at, b, a) - v_at(costs, &at, b, b));
    return bond > 0 ? bond : 0; /* but for the rounding of reals, it is */
}

INLINE double bond_of(const swapping *work, const incidence *at, double weight)
{
    return weight * (work->costs.rule.table_step ? unit_bond(work, at->edge) : work->bond);
}

INLINE int other_label(const swapping *work, int label)
{
    return label ^ work->pair[0] ^ work->pair[1];
}

INLINE candidate *live_at(const swapping *work, int64_t node)
{
    const int64_t index = work->indices[node];
    return index && work->candidates[index - 1].place != RULED_OUT ? &work->candidates[index - 1]
                                                                   : NULL;
}

/* Judges the candidates from `first` up to `last`, and returns the end of their ties. */
INLINE tie *judge_as(const swapping *work, int64_t first, int64_t last, tie *ties)
{
    const field *costs = &work->costs;
    const assignment now = work->self->now;
    for (candidate *one = work->candidates + first; one < work->candidates + last; one++) {
        const int64_t node = one->node;
        const int own = now.labels[node], other = other_label(work, own);
        double alone = double_at(costs, costs->unaries, other * costs->nodes + node) -
                       double_at(costs, now.costs, node);
        double bonds = 0;
        tie *end = ties;
        UNROLLED
        for (int64_t i = 0; i < degree_of(work, node); i++) {
            incidence at;
            const double weight = edge_of(work, node, i, &at);
            if (weight == 0)
                continue;
            const int theirs = now.labels[at.other];
            alone += weight * (v_at(costs, &at, other, theirs) - v_at(costs, &at, own, theirs));
            *end = (tie){at.other, bond_of(work, &at, weight)};
            bonds += end->bond * (theirs == own);
            end += theirs == own;
        }
        const int64_t live = alone < bonds;
        *one = (candidate){node, alone, alone - bonds, live - 1, ties, ties + live * (end - ties)};
        ties = one->end;
    }
    return ties;
}

/* The usual model is compiled apart, from a copy in which what makes it so is constant. */
static tie *judge(const swapping *work, int64_t first, int64_t last, tie *ties)
{
    if (work->costs.neighbours != 4 || work->costs.cost_bytes != sizeof(int32_t))
        return judge_as(work, first, last, ties);
    swapping usual = *work;
    usual.costs.neighbours = 4;
    usual.costs.cost_bytes = sizeof(int32_t);
    usual.costs.real = false;
    usual.costs.rule.table_step = 0;
    return judge_as(&usual, first, last, ties);
}

/* False if there is no room. */
INLINE bool admit(swapping *work, int64_t node)
{
    if (work->seen == work->room)
        return false;
    work->candidates[work->seen++].node = node;
    work->indices[node] = work->seen;
    return true;
}

static hpgc_status grow(swapping *work, bool *too_many)
{
    *too_many = true;
    for (int which = 0; which < 2; which++)
        for (int64_t i = 0, count = work->counts[which]; i < count; i++) {
            const int64_t node = work->members[which][i];
            if (work->touched[node] >= work->since && !admit(work, node))
                return HPGC_OK;
        }
    tie *ties = work->ties;
    for (int64_t done = 0; done < work->seen;) {
        const tie *first = ties;
        const int64_t end = lesser(work->seen, done + BATCH);
        ties = judge(work, done, end, ties);
        done = end;
        for (const tie *one = first; one < ties; one++)
            if (!work->indices[one->node] && !admit(work, one->node))
                return HPGC_OK;
        TRY(hpgc_run_poll(work->self->call));
    }
    *too_many = false;
    return HPGC_OK;
}

INLINE candidate *candidate_at(const swapping *work, int64_t node)
{
    return &work->candidates[work->indices[node] - 1];
}

/* Leaves the live candidates on the stack, each at its place. */
static hpgc_status peel(swapping *work)
{
    candidate *const all = work->candidates;
    int64_t *const stack = work->stack;
    int64_t live = 0, top = 0;
    for (int64_t i = 0, seen = work->seen; i < seen; i++) {
        stack[live] = i;
        live += all[i].place != RULED_OUT;
    }
    for (int64_t i = 0; i < live; i++) {
        candidate *one = &all[stack[i]];
        TRY(poll_at(&work->costs, i + 1));
        for (const tie *beside = one->ties; beside < one->end; beside++)
            one->hope += beside->bond * (candidate_at(work, beside->node)->place == RULED_OUT);
        stack[top] = stack[i];
        top += one->hope >= 0;
    }
    for (int64_t done = 0; done < top; done++) {
        candidate *one = &all[stack[done]];
        TRY(poll_at(&work->costs, done + 1));
        one->place = RULED_OUT;
        for (const tie *beside = one->ties; beside < one->end; beside++) {
            candidate *next = candidate_at(work, beside->node);
            const bool hoped = next->hope < 0;
            next->hope += beside->bond;
            stack[top] = next - all;
            top += hoped & (next->hope >= 0);
        }
    }
    work->live = 0;
    for (int64_t i = 0; i < work->seen && top < live; i++)
        if (all[i].place != RULED_OUT)
            stack[all[i].place = work->live++] = i;
    return HPGC_OK;
}

/* Its sink side has the pair's second label. */
typedef struct patch_graph {
    int64_t edges;
    int64_t *ends[2];
    number *excess, *arcs[2];
    uint8_t *sides;
} patch_graph;

static void lay_out(patch_graph *graph, int64_t nodes, int64_t edges, arena *block)
{
    CARVE(block, nodes, graph->excess);
    CARVE(block, nodes, graph->sides);
    for (int end = 0; end < 2; end++) {
        CARVE(block, edges, graph->ends[end]);
        CARVE(block, edges, graph->arcs[end]);
    }
}

INLINE number number_of_double(const field *costs, double value)
{
    return costs->real ? (number){.real = value} : (number){(int64_t)value};
}

/* Each arc has half of its edge's bond. Returns whether any node would rather have changed. */
static bool pose_node(const swapping *work, const candidate *one, patch_graph *graph)
{
    const field *costs = &work->costs;
    const int32_t *labels = work->self->now.labels;
    const bool on_sink_side = labels[one->node] == work->pair[1];
    double terminal = one->alone, shared = one->alone;
    for (int64_t i = 0; i < degree_of(work, one->node); i++) {
        incidence at;
        const double weight = edge_of(work, one->node, i, &at);
        const candidate *beside = weight > 0 ? live_at(work, at.other) : NULL;
        if (!beside)
            continue;
        const double bond = bond_of(work, &at, weight);
        const double forth = costs->real ? bond / 2 : (double)((int64_t)bond / 2);
        const double out = at.is_tail ? forth : bond - forth, in = bond - out;
        const bool alike = labels[at.other] == labels[one->node];
        /* Changing alone cuts one of the arcs, or mends the other. */
        const double by_arcs = alike ? (on_sink_side ? out : in) : -(on_sink_side ? in : out);
        terminal -= by_arcs;
        shared -= alike ? by_arcs : 0;
        if (at.is_tail) {
            graph->ends[0][graph->edges] = one->place;
            graph->ends[1][graph->edges] = beside->place;
            graph->arcs[0][graph->edges] = number_of_double(costs, out);
            graph->arcs[1][graph->edges++] = number_of_double(costs, in);
        }
    }
    graph->excess[one->place] = number_of_double(costs, on_sink_side ? -terminal : terminal);
    return shared < 0;
}

static hpgc_status cut(const swapping *work, const patch_graph *graph)
{
    optimiser *self = work->self;
    const hpgc_type type = self->costs.real ? HPGC_FLOAT64 : HPGC_INT64;
    const hpgc_network network = {work->live,
                                  graph->edges,
                                  {graph->excess, type},
                                  {0},
                                  {graph->ends[0], HPGC_INT64},
                                  {graph->ends[1], HPGC_INT64},
                                  {graph->arcs[0], type},
                                  {graph->arcs[1], type}};
    hpgc_options *options = &self->call->options;
    const hpgc_scheduler asked = options->scheduler;
    options->scheduler = asked == HPGC_SCHEDULER_SWEEP ? HPGC_SCHEDULER_AUTO : asked;
    recognition found;
    hpgc_status status = hpgc_recognise(&found, &network, false, self->call);
    if (status == HPGC_OK)
        status = hpgc_cut_for(self, found.chosen, -1, graph->sides, &(int64_t){0});
    hpgc_recognition_release(&found);
    options->scheduler = asked;
    return status;
}

/* Gives a node the other label. Adds the change of energy, and the sizes of its terms. */
static void flip(const swapping *work, int64_t node, scalar *change, scalar *size)
{
    const field *costs = &work->costs;
    const assignment *now = &work->self->now;
    const int own = now->labels[node], other = other_label(work, own);
    const scalar kept = unary_of(costs, node, own), taken = unary_of(costs, node, other);
    *change += taken - kept;
    *size += fabsl(taken) + fabsl(kept);
    for (int64_t i = 0; i < degree_of(work, node); i++) {
        incidence at;
        const scalar weight = edge_of(work, node, i, &at);
        if (weight == 0)
            continue;
        const scalar before = weight * v_at(costs, &at, own, now->labels[at.other]),
                     after = weight * v_at(costs, &at, other, now->labels[at.other]);
        *change += after - before;
        *size += fabsl(after) + fabsl(before);
    }
    now->labels[node] = other;
    memcpy(cost_at(costs, now->costs, node),
           cost_at(costs, costs->unaries, other * costs->nodes + node), costs->cost_bytes);
}

/* Makes the move, and takes it back unless it gains more than rounding could. */
static bool apply(const swapping *work, const uint8_t *sides)
{
    optimiser *self = work->self;
    scalar change = 0, size = 0;
    int64_t flipped = 0;
    for (int64_t i = 0; i < work->live; i++) {
        const int64_t node = work->candidates[work->stack[i]].node;
        if (self->now.labels[node] != work->pair[sides[i]])
            flip(work, work->stack[flipped++] = node, &change, &size);
    }
    const bool improved = change < (self->costs.real ? -DBL_EPSILON * size : 0);
    self->energy += improved ? change : 0;
    for (int64_t i = 0; i < flipped; i++)
        if (improved)
            touch(work, work->stack[i]);
        else
            flip(work, work->stack[i], &change, &size);
    return improved;
}

static hpgc_status cut_patches(const swapping *work, bool *improved)
{
    int64_t edges = 0;
    for (int64_t i = 0; i < work->live; i++)
        edges += degree_of(work, work->candidates[work->stack[i]].node);
    patch_graph graph = {0};
    arena block = {0};
    lay_out(&graph, work->live, edges / 2, &block);
    TRY(ALLOCATE(work->self->call->account, block.bytes, block.base));
    lay_out(&graph, work->live, edges / 2, &(arena){block.base});
    bool may_help = false;
    hpgc_status status = HPGC_OK;
    for (int64_t i = 0; i < work->live && status == HPGC_OK; i++) {
        may_help |= pose_node(work, &work->candidates[work->stack[i]], &graph);
        status = poll_at(&work->costs, i + 1);
    }
    if (status == HPGC_OK && may_help)
        status = cut(work, &graph);
    *improved = status == HPGC_OK && may_help && apply(work, graph.sides);
    hpgc_release(block.base);
    return status;
}

hpgc_status hpgc_swap_patches(swapping *work, bool *too_many, bool *improved)
{
    for (; work->seen > 0; work->seen--)
        work->indices[work->candidates[work->seen - 1].node] = 0;
    work->bond = unit_bond(work, 0);
    TRY(grow(work, too_many));
    if (*too_many)
        return HPGC_OK;
    TRY(peel(work));
    return work->live ? cut_patches(work, improved) : HPGC_OK;
}
