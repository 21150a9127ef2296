#include "vision/segment_terms.h"

#include "runtime/status.h"

/* A grey says less than a colour, and a body has more surface for its size than a figure. */
static double usual_smoothness(const boundary *edges, const regional *model)
{
    const image *view = &edges->picture.view;
    if (model->kind == HPGC_REGIONAL_PROBABILITIES)
        return 5;
    if (view->dimensions == 3 || edges->beta == 0)
        return 10;
    return (view->channels == 1 ? 100 : 200) / (model->kind == HPGC_REGIONAL_MIXTURES ? 2.0 : 1);
}

cut_terms hpgc_terms_of(const boundary *edges, const uint8_t *seeds, const regional *model,
                        const hpgc_segmenter *asked)
{
    const double smoothness =
        asked->smoothness > 0 ? asked->smoothness : usual_smoothness(edges, model);
    double around = 0;
    for (int d = 0; d < edges->neighbours / 2; d++)
        around += 2 * edges->lengths[d];
    cut_terms terms = {*edges,
                       seeds,
                       model,
                       smoothness,
                       (float)(ALL_ARCS / around / smoothness),
                       .flux = (float)asked->flux};
    for (int d = 0; d < edges->neighbours / 2; d++)
        terms.arcs[d] = (float)(ALL_ARCS / around * edges->lengths[d]);
    return terms;
}

void hpgc_excess_row(const cut_terms *terms, span row, int16_t *excess)
{
    const uint8_t *seeds = terms->seeds + index_of(terms->edges.picture.view.size, row.at);
    const float unit = terms->unit;
    float costs[2][STRIP_LENGTH], flux[STRIP_LENGTH];
    hpgc_regional_costs(terms->model, row, 0, 2, costs);
    if (terms->lean)
        terms->lean(terms->context, row, costs[1]);
    if (terms->flux != 0) {
        hpgc_flux_into(&terms->edges, row, flux);
        for (int64_t i = 0; i < row.length; i++)
            costs[1][i] -= terms->flux * flux[i];
    }
    for (int64_t i = 0; i < row.length; i++) {
        float soft = unit * (costs[1][i] - costs[0][i]);
        soft = soft < FORCED ? soft : FORCED;
        soft = soft > -FORCED ? soft : -FORCED;
        excess[i] = (int16_t)((int32_t)(soft + (FORCED + 0.5F)) - FORCED);
    }
    for (int64_t i = 0; i < row.length; i++)
        excess[i] = seeded_excess(seeds[i], excess[i]);
}

typedef struct writing {
    const cut_terms *terms;
    const capacities *planes;
} writing;

static void write_row(void *context, span row, piece_sums *sums)
{
    const writing *self = context;
    const int64_t first = index_within(&self->planes->part, row.at);
    edge_rows affinities;
    (void)sums;
    if (self->planes->excess)
        hpgc_excess_row(self->terms, row, self->planes->excess + first);
    if (!self->planes->arcs[0])
        return;
    hpgc_edge_affinities(&self->terms->edges, row, &affinities);
    for (int d = 0; d < self->terms->edges.neighbours / 2; d++) {
        const float most = self->terms->arcs[d];
        int16_t *arcs = self->planes->arcs[d] + first;
        for (int64_t i = 0; i < row.length; i++)
            arcs[i] = (int16_t)arc_of(most, affinities.along[d][i]);
    }
}

hpgc_status hpgc_write_capacities(run *call, const cut_terms *terms, const capacities *planes)
{
    return hpgc_for_rows(call, "capacities", &planes->part, write_row, &(writing){terms, planes},
                         NULL);
}

hpgc_lattice hpgc_lattice_within(const cut_terms *terms, const box *part)
{
    const int dimensions = terms->edges.picture.view.dimensions;
    hpgc_lattice lattice = {dimensions, .neighbours = terms->edges.neighbours};
    for (int axis = 0; axis < dimensions; axis++)
        lattice.shape[dimensions - 1 - axis] = part->high[axis] - part->low[axis];
    return lattice;
}

hpgc_status hpgc_allocate_capacities(memory *account, const cut_terms *terms, capacities *planes)
{
    const int half = terms->edges.neighbours / 2;
    const int64_t nodes = volume_of(&planes->part);
    TRY(ALLOCATE(account, (1 + half) * nodes, planes->excess));
    for (int d = 0; d < half; d++)
        planes->arcs[d] = planes->excess + (1 + d) * nodes;
    return HPGC_OK;
}

hpgc_grid hpgc_grid_of_capacities(const cut_terms *terms, const capacities *planes, int64_t first,
                                  hpgc_array *arcs)
{
    const box *part = &planes->part;
    const int neighbours = terms->edges.neighbours, half = neighbours / 2;
    const int64_t size[AXES] = {part->high[X] - part->low[X], part->high[Y] - part->low[Y],
                                part->high[Z] - part->low[Z]};
    for (int d = 0; d < half; d++) { /* an arc back is read from the edge of the node it leads to */
        const int16_t *forth = planes->arcs[d] + first;
        const int64_t stride = clamp(stride_of(size, neighbours, half + d), 0, volume_of(part));
        arcs[half + d] = (hpgc_array){forth, HPGC_INT16};
        arcs[half - 1 - d] = (hpgc_array){forth - stride, HPGC_INT16};
    }
    return (hpgc_grid){hpgc_lattice_within(terms, part),
                       {planes->excess + first, HPGC_INT16},
                       .arcs = arcs,
                       .clip = true};
}
