/* What a labelling costs. */
#include "energy/field.h"
#include "runtime/status.h"

typedef struct costing {
    const field *self;
    const int32_t *labels;
    char *costs;
} costing;

static void look_up_piece(void *context, const box *piece, piece_sums *sums)
{
    const costing *given = context;
    const field *self = given->self;
    (void)sums;
    FOR_EACH_ROW (row, piece) {
        const int64_t first = index_of(self->size, row.at);
        self->kernel->look_up(cost_at(self, self->unaries, first), self->nodes,
                              given->labels + first, row.length,
                              cost_at(self, given->costs, first));
    }
}

hpgc_status hpgc_look_up_costs(field *self, const int32_t *labels, char *costs)
{
    if (self->all_unaries)
        return hpgc_for_pieces(self->call, "costs", self->size, look_up_piece,
                               &(costing){self, labels, costs}, NULL);
    for (int label = 0; label < self->labels; label++) {
        const char *plane_costs = NULL;
        for (int64_t v = 0; v < self->nodes; v++) {
            if (labels[v] == label && !plane_costs)
                TRY(hpgc_unary_plane(self, label, &plane_costs));
            if (labels[v] == label)
                memcpy(cost_at(self, costs, v), cost_at(self, plane_costs, v), self->cost_bytes);
        }
    }
    return HPGC_OK;
}

static void sum_nodes(void *context, const box *piece, piece_sums *sums)
{
    const costing *given = context;
    const field *self = given->self;
    FOR_EACH_ROW (row, piece)
        add_amount(&sums->cost,
                   self->kernel->sum(cost_at(self, given->costs, index_of(self->size, row.at)),
                                     row.length));
}

static void sum_run(void *context, const edge_run *edges, const edge_places *at, piece_sums *sums)
{
    const field *self = ((const costing *)context)->self;
    (void)at;
    add_amount(&sums->cost, self->kernel->sum_pairwise(&self->rule, edges));
}

static void sum_edges(void *context, const box *piece, piece_sums *sums)
{
    const costing *given = context;
    const choice labels = {given->labels};
    hpgc_for_edge_runs(given->self, piece, labels, labels, sum_run, context, sums);
}

static scalar sum_label_costs(const field *self, const int32_t *labels)
{
    bool used[HPGC_MAX_LABELS] = {false};
    scalar sum = 0;
    for (int64_t v = 0; v < self->nodes; v++)
        used[labels[v]] = true;
    for (int label = 0; label < self->labels; label++)
        sum += used[label] ? scalar_at(self, self->label_costs, label) : 0;
    return sum;
}

hpgc_status hpgc_evaluate(const field *self, const int32_t *labels, const char *costs,
                          scalar *energy)
{
    costing given = {self, labels, (char *)costs};
    piece_sums nodes, edges;
    int64_t edge_space[AXES];
    hpgc_edge_space(self, edge_space);
    TRY(hpgc_for_pieces(self->call, "energy", self->size, sum_nodes, &given, &nodes));
    TRY(hpgc_for_pieces(self->call, "energy", edge_space, sum_edges, &given, &edges));
    add_amount(&nodes.cost, edges.cost);
    *energy = (scalar)(int64_t)nodes.cost.whole + nodes.cost.real +
              (self->label_costs ? sum_label_costs(self, labels) : 0);
    return HPGC_OK;
}

hpgc_energy hpgc_public_energy(const field *self, scalar energy)
{
    if (energy > self->finite_most)
        return (hpgc_energy){self->real ? 0 : HPGC_INFINITE, INFINITY};
    return (hpgc_energy){self->real ? 0 : (int64_t)energy, (double)energy};
}
