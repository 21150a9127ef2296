/* More than two classes: a Potts model, by expansion. */
#include "energy/optimiser.h"
#include "runtime/status.h"
#include "vision/segment_cut.h"

typedef struct class_costs {
    const cut_terms *terms;
    const segmentation *task;
    int labels;
    uint8_t classes[HPGC_MAX_CLASSES]; /* for each label of the model */
    int16_t *planes;                   /* likewise */
} class_costs;

int hpgc_list_known_classes(const segmentation *task, uint8_t classes[HPGC_MAX_CLASSES])
{
    int count = 0;
    for (int class = 0; class < task->classes; class ++)
        if (task->seeded[class + 1] || task->asked.probabilities.data)
            classes[count++] = (uint8_t) class;
    return count;
}

static void costs_of(const class_costs *self, span row, int class, const float *flux,
                     float costs[1][STRIP_LENGTH])
{
    hpgc_regional_costs(self->terms->model, row, class, 1, costs);
    for (int64_t i = 0; class && i < row.length; i++)
        costs[0][i] -= self->terms->flux * flux[i];
}

static void write_costs(void *context, span row, piece_sums *sums)
{
    const class_costs *self = context;
    const segmentation *task = self->task;
    const uint8_t *seeds = task->seeds + index_of(view_of(task)->size, row.at);
    float costs[1][STRIP_LENGTH], least[STRIP_LENGTH], flux[STRIP_LENGTH] = {0};
    (void)sums;
    if (self->terms->flux != 0)
        hpgc_flux_into(&self->terms->edges, row, flux);
    for (int64_t i = 0; i < row.length; i++)
        least[i] = INFINITY;
    for (int label = 0; label < self->labels; label++) {
        costs_of(self, row, self->classes[label], flux, costs);
        for (int64_t i = 0; i < row.length; i++)
            least[i] = costs[0][i] < least[i] ? costs[0][i] : least[i];
    }
    int16_t *out = self->planes + index_within(&task->area, row.at);
    for (int label = 0; label < self->labels; label++, out += volume_of(&task->area)) {
        const int class = self->classes[label];
        costs_of(self, row, class, flux, costs);
        for (int64_t i = 0; i < row.length; i++) {
            const float soft = self->terms->unit * (costs[0][i] - least[i]) + 0.5F;
            const int hard = seeds[i] == class + 1 ? 0 : FORCED;
            out[i] = (int16_t)(seeds[i] ? hard : soft < FORCED ? (int)soft : FORCED);
        }
    }
}

static hpgc_status expand(const class_costs *self, const hpgc_model *model, segmentation *task)
{
    optimiser work;
    kept_flows none = {0};
    hpgc_status status =
        hpgc_optimiser_open(&work, model, &(hpgc_search){HPGC_METHOD_EXPANSION}, task->call);
    work.flows = &none;
    if (status == HPGC_OK)
        status = hpgc_optimise(&work);
    if (status == HPGC_OK) {
        const int32_t *found = work.now.labels;
        FOR_EACH_ROW (row, &task->area) {
            uint8_t *labels = task->labels + index_of(view_of(task)->size, row.at);
            for (int64_t i = 0; i < row.length; i++)
                labels[i] = self->classes[*found++];
        }
        task->result.energy = (double)work.energy / self->terms->unit;
        task->result.exact =
            self->labels <= 2 && task->call->options.scheduler != HPGC_SCHEDULER_PARTITIONED;
        task->result.cuts += work.result.cuts;
    }
    hpgc_optimiser_close(&work);
    return status;
}

static hpgc_status label_area(class_costs *self, segmentation *task)
{
    const int64_t nodes = volume_of(&task->area);
    hpgc_array weights[MAX_FORWARD];
    ptrdiff_t strides[AXES + 1], stride = sizeof *self->planes;
    const hpgc_model model = {.labels = self->labels,
                              .lattice = hpgc_lattice_within(self->terms, &task->area),
                              .unary = {self->planes, HPGC_INT16, strides},
                              .weights = weights};
    for (int axis = model.lattice.dimensions - 1; axis >= 0; stride *= model.lattice.shape[axis--])
        strides[axis] = stride;
    strides[model.lattice.dimensions] = stride;
    capacities edges = {task->area};
    for (int d = 0; d < model.lattice.neighbours / 2; d++) {
        edges.arcs[d] = self->planes + (self->labels + d) * nodes;
        weights[d] = (hpgc_array){edges.arcs[d], HPGC_INT16};
    }
    TRY(hpgc_write_capacities(task->call, self->terms, &edges));
    TRY(hpgc_for_rows(task->call, "costs", &task->area, write_costs, self, NULL));
    return expand(self, &model, task);
}

hpgc_status hpgc_cut_classes(const cut_terms *terms, segmentation *task)
{
    class_costs self = {terms, task};
    self.labels = hpgc_list_known_classes(task, self.classes);
    TRY(ALLOCATE(task->call->account,
                 (self.labels + terms->edges.neighbours / 2) * volume_of(&task->area),
                 self.planes));
    const hpgc_status status = label_area(&self, task);
    hpgc_release(self.planes);
    return status;
}
