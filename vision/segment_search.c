#include "vision/segment_search.h"

#include "runtime/status.h"

static hpgc_status write_arcs(run *call, const cut_terms *terms, int32_t *arcs)
{
    const image *view = &terms->edges.picture.view;
    const int half = terms->edges.neighbours / 2;
    capacities planes = {whole_of(view)};
    TRY(ALLOCATE(call->account, half * view->pixels, planes.arcs[0]));
    for (int d = 1; d < half; d++)
        planes.arcs[d] = planes.arcs[d - 1] + view->pixels;
    const hpgc_status status = hpgc_write_capacities(call, terms, &planes);
    for (int64_t i = 0; i < half * view->pixels; i++)
        arcs[i] = planes.arcs[0][i];
    hpgc_release(planes.arcs[0]);
    return status;
}

hpgc_status hpgc_search_prior(segmentation *task, const cut_terms *terms, hpgc_tree tree,
                              hpgc_searched *found)
{
    int32_t *arcs;
    *found = (hpgc_searched){0};
    TRY(ALLOCATE(task->call->account, task->lattice.neighbours / 2 * view_of(task)->pixels, arcs));
    tree.lattice = task->lattice;
    tree.arcs = arcs;
    tree.concurrent = true;
    tree.time_limit = task->asked.time_limit;
    hpgc_status status = write_arcs(task->call, terms, arcs);
    if (status == HPGC_OK)
        status = hpgc_search_tree(task->call, &tree, task->labels, found);
    hpgc_release(arcs);
    task->result.energy = (double)found->energy / terms->unit;
    task->result.gap = (double)found->gap / terms->unit;
    task->result.exact = found->exact;
    task->result.cuts += found->cuts;
    task->result.hypotheses = found->hypotheses;
    task->result.hypothesis = found->best.first;
    return status;
}
