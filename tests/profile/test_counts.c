#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <hpgc/profile.h>

#include "kernels/tally.h"

static void expressions_cost_what_the_rules_say(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        site_kind kind;
        hpgc_operations cost; /* read, write, arithmetic, logic, compare, branch */
    } CASES[] = {
        {"c = a + b", STATEMENT, {{2, 1, 1, 0, 0, 0}}},
        {"a == b", CONDITION, {{2, 0, 0, 0, 1, 1}}},
        {"a + b", INITIAL_VALUE, {{2, 1, 1, 0, 0, 0}}},
        {"a++", STATEMENT, {{1, 1, 1, 0, 0, 0}}},
        {"a -= b", STATEMENT, {{2, 1, 1, 0, 0, 0}}},
        {"a |= b >> 2", STATEMENT, {{2, 1, 0, 2, 0, 0}}},
        {"a = b = NO_NODE", STATEMENT, {{0, 2, 0, 0, 0, 0}}},
        {"a = b < c ? b : c", STATEMENT, {{4, 1, 0, 0, 1, 1}}},
        {"(lane)-a", STATEMENT, {{1, 0, 1, 0, 0, 0}}},
        {"(node *)((char *)v + g->step[a])", STATEMENT, {{3, 0, 1, 0, 0, 0}}},
        {"s->g.nodes[s->last].next_active = id", STATEMENT, {{2, 1, 0, 0, 0, 0}}},
        {"&g->nodes[i]", INITIAL_VALUE, {{2, 1, 1, 0, 0, 0}}},
        {"is_open(s, v, a + 1)", CONDITION, {{0, 0, 0, 0, 0, 1}}},
        {"(*upward(s, v) -= amount) == 0", CONDITION, {{2, 1, 1, 0, 1, 1}}},
        {"head(g, v, a)->excess != 0", STATEMENT, {{1, 0, 0, 0, 1, 0}}},
        {"(a > 0) * SOURCE & ~b", STATEMENT, {{2, 0, 1, 2, 1, 0}}},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const site_cost found = hpgc_cost_of(CASES[i].text, CASES[i].kind);
        for (hpgc_operation kind = 0; kind < HPGC_OPERATIONS; kind++)
            if (found.operations.of[kind] != CASES[i].cost.of[kind])
                fail_msg("%s: %d of %s", CASES[i].text, (int)found.operations.of[kind],
                         hpgc_operation_name(kind));
    }
}

static void accesses_go_to_their_arrays(void **state)
{
    (void)state;
    const site_cost cost = hpgc_cost_of("w->depth = *forth + (v->excess += depth)", STATEMENT);
    const site_cost wanted = {.reads = {[HPGC_ARRAY_RESIDUAL] = 1, [HPGC_ARRAY_EXCESS] = 1},
                              .writes = {[HPGC_ARRAY_DEPTH] = 1, [HPGC_ARRAY_EXCESS] = 1}};
    assert_memory_equal(cost.reads, wanted.reads, sizeof cost.reads);
    assert_memory_equal(cost.writes, wanted.writes, sizeof cost.writes);
}

/*
 * source -5-> 0 -3-> 1 -4-> 2 -5-> sink, followed through the source of the tree kernel
 * without running them. Node 0 claims 1; node 2 meets it; 3 units flow; 1 is orphaned and set free;
 * 2 claims it. Each row is a piece of the source: its cost, and how often each stage reaches it.
 */
static const struct piece {
    const char *what;
    int cost[HPGC_OPERATIONS]; /* read, write, arithmetic, logic, compare, branch */
    int times[HPGC_STAGES];    /* plant, grow, augment, adopt */
} PIECES[] = {
    {"start a loop over arcs", {2, 2, 0, 0, 0, 0}, {7, 3, 0, 2}},
    {"a < end", {2, 0, 0, 0, 1, 1}, {15, 7, 0, 6}},
    {"a++", {1, 1, 1, 0, 0, 0}, {8, 4, 0, 4}},
    {"if is_open", {1, 0, 0, 0, 1, 1}, {3, 4, 0, 4}},
    {"w = head", {3, 1, 1, 0, 0, 0}, {1, 4, 1, 4}},
    {"sister", {2, 0, 0, 0, 0, 0}, {0, 7, 3, 8}},
    {"activate the first", {6, 4, 1, 0, 2, 2}, {1}},
    {"activate another", {7, 4, 1, 0, 2, 2}, {1, 1}},
    {"activate an active node", {1, 0, 0, 0, 1, 1}, {0, 1}},
    {"set_tree", {1, 1, 0, 0, 0, 0}, {0, 2, 0, 1}},

    {"test for the end of the row", {2, 0, 0, 0, 1, 1}, {8}},
    {"step along the row", {1, 1, 1, 0, 0, 0}, {9}},
    {"if may_leave", {0, 0, 0, 0, 0, 1}, {3}},
    {"if leaves", {6, 1, 0, 1, 2, 1}, {4}},
    {"test the sign of an excess", {1, 0, 0, 0, 1, 1}, {5}},
    {"load own or theirs", {2, 1, 1, 0, 0, 0}, {3}},
    {"if runs_back", {3, 0, 0, 0, 1, 1}, {2}},
    {"if the arc can carry the sum", {4, 0, 1, 0, 2, 2}, {1}},
    {"plant, up to the test of the excess", {5, 5, 3, 0, 3, 1}, {3}},
    {"find out whether a root can grow", {9, 3, 1, 3, 2, 1}, {2}},

    {"test for an empty list", {1, 0, 0, 0, 1, 1}, {0, 4, 0, 2}},
    {"take an active node", {3, 3, 1, 0, 0, 0}, {0, 3}},
    {"compare a tree with a constant", {1, 0, 0, 0, 1, 1}, {0, 7, 0, 1}},
    {"compare a tree with a variable", {2, 0, 0, 0, 1, 1}, {0, 4}},
    {"while the arc leads on", {6, 0, 1, 2, 3, 1}, {0, 5}},
    {"attach, and set the depth", {5, 3, 1, 0, 0, 0}, {0, 2}},

    {"load the amount, the room or a supply", {1, 1, 0, 0, 0, 0}, {0, 0, 4}},
    {"negate the sink's supply", {0, 0, 1, 0, 0, 0}, {0, 0, 1}},
    {"while not at the root", {1, 1, 0, 0, 1, 1}, {0, 0, 6}},
    {"find the parent, and move to it", {3, 2, 1, 0, 0, 0}, {0, 0, 2}},
    {"amount = the lesser", {4, 1, 0, 0, 1, 1}, {0, 0, 3}},
    {"add or take the amount", {2, 1, 1, 0, 0, 0}, {0, 0, 3}},
    {"keep the sister", {0, 1, 0, 0, 0, 0}, {0, 0, 1}},
    {"take the amount, and test for 0", {2, 1, 1, 0, 1, 1}, {0, 0, 3}},
    {"make the first orphan", {4, 5, 1, 0, 1, 1}, {0, 0, 1}},

    {"take an orphan", {3, 2, 1, 0, 0, 0}, {0, 0, 0, 1}},
    {"start adopt's three variables", {0, 3, 0, 0, 0, 0}, {0, 0, 0, 1}},
    {"kin", {2, 1, 0, 0, 1, 0}, {0, 0, 0, 4}},
    {"is_child, may_adopt and depth", {6, 3, 0, 3, 3, 0}, {0, 0, 0, 2}},
    {"depth_if", {2, 1, 1, 2, 0, 0}, {0, 0, 0, 4}},
    {"keep the best so far", {4, 1, 0, 0, 1, 1}, {0, 0, 0, 6}},
    {"find the room, and test it", {3, 1, 2, 0, 1, 1}, {0, 0, 0, 1}},
    {"set_free's two tests", {5, 0, 0, 3, 3, 2}, {0, 0, 0, 2}},
};

static void a_chain_counts_as_worked_out_from_the_source(void **state)
{
    (void)state;
    const int32_t source[] = {5, 0, 0}, sink[] = {0, 0, 5};
    const int32_t tails[] = {0, 1}, heads[] = {1, 2}, forth[] = {3, 4};
    const hpgc_network chain = {3,
                                2,
                                {source, HPGC_INT32},
                                {sink, HPGC_INT32},
                                {tails, HPGC_INT32},
                                {heads, HPGC_INT32},
                                {forth, HPGC_INT32}};
    hpgc_profile *profile;
    assert_int_equal(hpgc_profile_network(&chain,
                                          &(hpgc_options){.scheduler = HPGC_SCHEDULER_SERIAL}, NULL,
                                          &profile),
                     HPGC_OK);
    assert_int_equal(profile->cut.flow, 3);
    const hpgc_counts *counts = &profile->counts;
    int64_t all = 0;
    for (hpgc_stage stage = 0; stage < HPGC_STAGES; stage++)
        for (hpgc_operation kind = 0; kind < HPGC_OPERATIONS; kind++) {
            int64_t wanted = 0;
            for (size_t i = 0; i < COUNT_OF(PIECES); i++)
                wanted += (int64_t)PIECES[i].times[stage] * PIECES[i].cost[kind];
            if (counts->stages[stage].of[kind] != wanted)
                fail_msg("%s, %s: %d, not %d", hpgc_stage_name(stage), hpgc_operation_name(kind),
                         (int)counts->stages[stage].of[kind], (int)wanted);
            all += wanted;
        }
    assert_int_equal(hpgc_operations_total(&counts->operations), all);
    assert_int_equal(counts->serial_operations, all);
    /* Augmenting writes 4 residuals and 2 excesses, all of 16 bits. */
    assert_int_equal(counts->traffic[HPGC_ARRAY_RESIDUAL].bytes_written, 8);
    assert_int_equal(counts->traffic[HPGC_ARRAY_EXCESS].bytes_written, 4);
    hpgc_profile_free(profile);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(expressions_cost_what_the_rules_say),
        cmocka_unit_test(accesses_go_to_their_arrays),
        cmocka_unit_test(a_chain_counts_as_worked_out_from_the_source),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
