/* The least memory that a search takes, known from the model's shape before any cost is read. */
#include "energy/optimiser.h"

double hpgc_least_for_search(const field *shape, hpgc_method method)
{
    const double nodes = (double)shape->nodes, edges = (double)shape->edges, labels = shape->labels;
    const double cost = shape->real ? sizeof(double) : sizeof(int32_t);
    const bool one_plane = method == HPGC_METHOD_EXPANSION && shape->model->fill_unary;
    const double costs = cost * (nodes * (one_plane ? 1 : labels) + edges),
                 ends = shape->neighbours ? 0 : 2 * edges * sizeof(int64_t),
                 assignments = 3 * nodes * (sizeof(int32_t) + cost),
                 held = costs + ends + assignments;
    const double planes = shape->neighbours && !shape->real ? 1 : 3; /* see moves_graph.c */
    const double graph = nodes * (1 + cost) + planes * edges * cost,
                 residuals = 2 * (nodes + edges) * sizeof(int16_t);
    switch (method) {
    case HPGC_METHOD_AUTO:
    case HPGC_METHOD_EXPANSION:
    case HPGC_METHOD_SWAP:
    case HPGC_METHOD_DESCENT:
        return labels > 1 ? held + graph + residuals : held;
    case HPGC_METHOD_BP:
    case HPGC_METHOD_TRWS:
        return held + labels * (shape->neighbours == 4 ? 3 * nodes * sizeof(int32_t)
                                                       : (nodes + edges) * sizeof(double));
    case HPGC_METHOD_SCANLINE:
        return held + labels * 3 * nodes * sizeof(int32_t);
    default:
        return held;
    }
}
