/* Excesses are shifted into the kept residual graph, as in Kohli and Torr's dynamic cuts (2007). */
#include "runtime/status.h"
#include "vision/segment_cut.h"

hpgc_status hpgc_cutter_open(cutter *self, run *call, const cut_terms *terms, const box *part)
{
    *self = (cutter){{*part}};
    const hpgc_lattice lattice = hpgc_lattice_within(terms, part);
    TRY(hpgc_grid_problem_init(&self->graph, &lattice, &call->options));
    TRY(hpgc_allocate_capacities(call->account, terms, &self->planes));
    TRY(ALLOCATE(call->account, volume_of(part), self->sides));
    hpgc_array arcs[MAX_NEIGHBOURS];
    const hpgc_grid grid = hpgc_grid_of_capacities(terms, &self->planes, 0, arcs);
    self->graph.base.kept = true;
    TRY(hpgc_grid_problem_view(&self->graph, &grid));
    return hpgc_write_capacities(call, terms, &self->planes);
}

void hpgc_cutter_close(cutter *self)
{
    hpgc_release(self->graph.base.solver);
    hpgc_release(self->planes.excess);
    hpgc_release(self->sides);
}

void hpgc_cutter_set(cutter *self, span row, const int16_t *excess)
{
    problem *graph = &self->graph.base;
    int16_t *given = self->planes.excess + index_within(&self->planes.part, row.at);
    FOR_EACH_AXIS (axis)
        row.at[axis] -= self->planes.part.low[axis];
    for (int64_t i = 0; i < row.length; i++, row.at[X]++) {
        if (self->live && excess[i] != given[i]) {
            const int64_t deeper = lesser(given[i], 0) - lesser(excess[i], 0);
            graph->solver->class->shift(graph->solver, row.at, PLANE_EXCESS, excess[i] - given[i]);
            graph->found.deficit += deeper;
            graph->found.paid.whole -= deeper;
        }
        given[i] = excess[i];
    }
}

hpgc_status hpgc_cutter_renew(cutter *self, run *call, const cut_terms *terms)
{
    capacities fresh = {self->planes.part};
    TRY(ALLOCATE(call->account, volume_of(&fresh.part), fresh.excess));
    hpgc_status status = hpgc_write_capacities(call, terms, &fresh);
    FOR_EACH_ROW (row, &fresh.part) {
        if (status != HPGC_OK)
            break;
        hpgc_cutter_set(self, row, fresh.excess + index_within(&fresh.part, row.at));
        status = hpgc_run_poll(call);
    }
    hpgc_release(fresh.excess);
    return status;
}

static hpgc_status find_cut(cutter *self, run *call, hpgc_cut *cut)
{
    problem *graph = &self->graph.base;
    bool accepted = false;
    if (self->live)
        TRY(graph->solver->class->solve_again(graph->solver, call));
    if (self->live && !graph->solver->gave_up) {
        piece_sums sums;
        TRY(hpgc_read_cut(graph, call, self->sides, &sums));
        TRY(hpgc_accept_cut(graph, call, sums, &accepted, cut));
    }
    return accepted ? HPGC_OK : hpgc_solve_problem(graph, call, self->sides, cut);
}

hpgc_status hpgc_cutter_solve(cutter *self, const cut_terms *terms, segmentation *task)
{
    run *call = task->call;
    const box *part = &self->planes.part;
    hpgc_cut cut;
    const hpgc_status status = find_cut(self, call, &cut);
    self->live = status == HPGC_OK && cut.exact;
    TRY(status);
    FOR_EACH_ROW (row, part)
        memcpy(task->labels + index_of(view_of(task)->size, row.at),
               self->sides + index_within(part, row.at), (size_t)row.length);
    task->result.energy = cut.routed_flow / terms->unit;
    task->result.exact = cut.exact;
    task->result.cuts++;
    return HPGC_OK;
}
