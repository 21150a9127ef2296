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
#include "energy/swap.h"
#include "runtime/status.h"

enum { BATCH = 4096 }; /* candidates between polls */

/*
 * Judges the candidates from `first` up to `last`, and returns the end of their ties; or NULL if
 * bonds are reals so huge that taking them away again would lose a node's own costs.
 */
INLINE tie *judge_as(const swapping *work, int64_t first, int64_t last, tie *ties)
{
    const field *costs = &work->costs;
    const assignment now = work->self->now;
    for (candidate *one = work->candidates + first; one < work->candidates + last; one++) {
        const int64_t node = one->node;
        const int own = now.labels[node], other = other_label(work, own);
        const double taken = double_at(costs, costs->unaries, other * costs->nodes + node),
                     kept = double_at(costs, now.costs, node), size = fabs(taken) + fabs(kept);
        double alone = taken - kept, bonds = 0;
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
        if (costs->real && size > 0 && bonds > 1e9 * size)
            return NULL;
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

static hpgc_status grow(swapping *work, bool *whole)
{
    *whole = true;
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
        if (!ties)
            return HPGC_OK;
        done = end;
        for (const tie *one = first; one < ties; one++)
            if (!work->indices[one->node] && !admit(work, one->node))
                return HPGC_OK;
        TRY(hpgc_run_poll(work->self->call));
    }
    *whole = false;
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

hpgc_status hpgc_swap_patches(swapping *work, bool *whole, bool *improved)
{
    for (; work->seen > 0; work->seen--)
        work->indices[work->candidates[work->seen - 1].node] = 0;
    work->bond = unit_bond(work, 0);
    TRY(grow(work, whole));
    if (*whole)
        return HPGC_OK;
    TRY(peel(work));
    return work->live ? hpgc_cut_patches(work, improved) : HPGC_OK;
}
