/* Binary energies and QPBO, against every labelling. */
#include <math.h>

#include "tests/support/arrays.h"
#include "tests/support/ledger.h"
#include "tests/support/samples.h"

enum { MOST_NODES = 8, MOST_EDGES = 16 };

typedef struct energy {
    int64_t nodes, edges;
    hpgc_type type;
    cost unary[2][MOST_NODES], ends[2][MOST_EDGES], pairwise[2][2][MOST_EDGES];
    bool submodular;
} energy;

/* Reals are eighths, so that their sums are exact and ties are real ties. */
static cost draw_cost(const energy *terms, int64_t peak, int hard_percent)
{
    return chance(hard_percent) ? INFINITY
                                : (cost)between(-peak, peak) / (terms->type == HPGC_INT64 ? 1 : 8);
}

static bool draw_edge(energy *terms, int64_t e, int64_t peak, int hard_percent)
{
    for (int i = 0; i < 2; i++) {
        terms->ends[i][e] = between(0, terms->nodes - 1);
        for (int j = 0; j < 2; j++)
            terms->pairwise[i][j][e] = draw_cost(terms, peak, hard_percent);
    }
    return terms->ends[0][e] == terms->ends[1][e] ||
           terms->pairwise[0][0][e] + terms->pairwise[1][1][e] <=
               terms->pairwise[0][1][e] + terms->pairwise[1][0][e];
}

static energy any_energy(bool submodular)
{
    static const hpgc_type TYPES[] = {HPGC_INT64, HPGC_INT64, HPGC_FLOAT32, HPGC_FLOAT64};
    static const int64_t PEAKS[] = {2, 20, 100000};
    energy terms = {between(1, MOST_NODES), .submodular = true};
    terms.edges = between(0, 2 * terms.nodes);
    terms.type = ONE_OF(TYPES);
    const int64_t peak = ONE_OF(PEAKS);
    const int hard_percent = chance(30) ? 10 : 0;
    for (int64_t v = 0; v < 2 * terms.nodes; v++)
        terms.unary[v % 2][v / 2] = draw_cost(&terms, peak, hard_percent / 2);
    for (int64_t e = 0; e < terms.edges;) {
        const bool attractive = draw_edge(&terms, e, peak, hard_percent);
        terms.submodular &= attractive || submodular;
        e += attractive || !submodular;
    }
    return terms;
}

static hpgc_binary_energy arrays_of(const energy *terms)
{
    hpgc_binary_energy arrays = {terms->nodes, terms->edges};
    arrays.tails = pack(terms->ends[0], 1, &terms->edges, HPGC_INT64, VARIED);
    arrays.heads = pack(terms->ends[1], 1, &terms->edges, HPGC_INT64, VARIED);
    for (int i = 0; i < 2; i++) {
        arrays.unary[i] = pack(terms->unary[i], 1, &terms->nodes, terms->type, VARIED);
        for (int j = 0; j < 2; j++)
            arrays.pairwise[i][j] =
                pack(terms->pairwise[i][j], 1, &terms->edges, terms->type, VARIED);
    }
    return arrays;
}

static cost energy_of(const energy *terms, unsigned bits)
{
    cost sum = 0;
    for (int64_t v = 0; v < terms->nodes; v++)
        sum += terms->unary[bits >> v & 1][v];
    for (int64_t e = 0; e < terms->edges; e++)
        sum += terms->pairwise[bits >> (int)terms->ends[0][e] & 1]
                              [bits >> (int)terms->ends[1][e] & 1][e];
    return sum;
}

typedef struct minima {
    cost least;
    unsigned always, ever; /* the nodes that have label 1 in all of them, and in any */
} minima;

static minima try_all(const energy *terms)
{
    minima found = {INFINITY};
    for (unsigned bits = 0; bits < 1U << terms->nodes; bits++) {
        const cost sum = energy_of(terms, bits);
        if (sum < found.least)
            found = (minima){sum, bits, bits};
        else if (sum == found.least)
            found = (minima){sum, found.always & bits, found.ever | bits};
    }
    return found;
}

TEST(a_submodular_energy_gets_the_minimum_with_the_fewest_ones)
{
    for (int round = 0; begin_round(round, 4000); round++) {
        const energy terms = any_energy(true);
        const hpgc_binary_energy arrays = arrays_of(&terms);
        const minima right = try_all(&terms);
        const hpgc_options options = any_options(HPGC_SCHEDULER_AUTO);
        uint8_t labels[MOST_NODES];
        hpgc_binary_result result;
        FAILS(hpgc_minimise_binary(&arrays, &options, labels, &result),
              isinf(right.least) ? HPGC_INFEASIBLE : HPGC_OK, "");
        if (isinf(right.least))
            continue;
        EXPECT(result.submodular && result.cut.exact && !result.undecided, "taken for QPBO");
        EXPECT(result.cut.real_flow == right.least, "%g, not %Lg", result.cut.real_flow,
               right.least);
        assert_true(terms.type != HPGC_INT64 || result.cut.flow == right.least);
        for (int64_t v = 0; v < terms.nodes; v++)
            assert_int_equal(labels[v], right.always >> v & 1);
    }
}

TEST(qpbo_decides_only_what_every_minimum_has)
{
    int64_t decided = 0, undecided = 0;
    for (int round = 0; begin_round(round, 4000); round++) {
        const energy terms = any_energy(false);
        const minima right = try_all(&terms);
        if (terms.submodular || isinf(right.least))
            continue;
        const hpgc_binary_energy arrays = arrays_of(&terms);
        uint8_t labels[MOST_NODES];
        hpgc_binary_result result;
        SUCCEEDS(hpgc_minimise_binary(&arrays, NULL, labels, &result));
        int64_t open = 0;
        for (int64_t v = 0; v < terms.nodes; v++) {
            open += labels[v] == HPGC_UNDECIDED;
            EXPECT(labels[v] == HPGC_UNDECIDED ||
                       (labels[v] == (right.always >> v & 1) && labels[v] == (right.ever >> v & 1)),
                   "node %d is not always %d", (int)v, labels[v]);
        }
        assert_true(!result.submodular && result.undecided == open && result.cut.exact == !open);
        EXPECT(open ? result.cut.real_flow <= right.least : result.cut.real_flow == right.least,
               "the bound is %g, and the minimum %Lg", result.cut.real_flow, right.least);
        undecided += open;
        decided += terms.nodes - open;
    }
    assert_true(decided > undecided);
}

TEST(a_frustrated_triangle_is_undecided)
{
    const energy terms = {3, 3, HPGC_INT64, .ends = {{0, 1, 2}, {1, 2, 0}},
                          .pairwise = {{{1, 1, 1}}, {{0}, {1, 1, 1}}}};
    const hpgc_binary_energy arrays = arrays_of(&terms);
    hpgc_binary_result result;
    SUCCEEDS(hpgc_minimise_binary(&arrays, NULL, NULL, &result));
    assert_true(result.undecided == 3 && result.cut.flow == 0);
}

TEST(bad_terms_are_named)
{
    energy terms = {3, 2, HPGC_FLOAT64, .ends = {{0, 1}, {1, 3}}};
    hpgc_binary_energy arrays = arrays_of(&terms);
    FAILS(hpgc_minimise_binary(&arrays, NULL, NULL, NULL), HPGC_INVALID, "edge 1 ends at node 3");
    terms.ends[1][1] = 2;
    terms.pairwise[1][0][1] = NAN;
    arrays = arrays_of(&terms);
    FAILS(hpgc_minimise_binary(&arrays, NULL, NULL, NULL), HPGC_INVALID, "edge 1");
    terms.pairwise[1][0][1] = 0;
    terms.unary[0][2] = -INFINITY;
    arrays = arrays_of(&terms);
    FAILS(hpgc_minimise_binary(&arrays, NULL, NULL, NULL), HPGC_INVALID, "node 2");
}

TEST(all_allocations_count_against_the_limit)
{
    for (int round = 0; begin_round(round, 40); round++) {
        const energy terms = any_energy(round % 2);
        if (isinf(try_all(&terms).least))
            continue;
        const hpgc_binary_energy arrays = arrays_of(&terms);
        ledger books = {0};
        const hpgc_options options = {.allocator = allocator_of(&books)};
        hpgc_binary_result result;
        SUCCEEDS(hpgc_minimise_binary(&arrays, &options, NULL, &result));
        assert_int_equal(result.cut.peak_bytes, books.peak);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_submodular_energy_gets_the_minimum_with_the_fewest_ones),
        cmocka_unit_test(qpbo_decides_only_what_every_minimum_has),
        cmocka_unit_test(a_frustrated_triangle_is_undecided),
        cmocka_unit_test(bad_terms_are_named),
        cmocka_unit_test(all_allocations_count_against_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
