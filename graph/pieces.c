#include "graph/pieces.h"

#include "runtime/status.h"
#include "schedulers/solver.h"

enum {
    PIECE_NODES = 8192, /* at 26 neighbours, about the second cache */
    MOST_TASKS = 256,   /* so that their sums fit on the stack */
};

typedef struct pass {
    run *call;
    const int64_t *size;
    int64_t extent[AXES], parts[AXES], pieces, tasks;
    piece_function *visit;
    void *context;
    piece_sums *sums;
} pass;

static void run_task(void *context, int32_t task, int worker)
{
    const pass *self = context;
    piece_sums sums = {0};
    const int64_t end = share(self->pieces, task + 1, self->tasks);
    for (int64_t index = share(self->pieces, task, self->tasks); index < end; index++) {
        const span place = span_of_node(self->parts, index);
        box piece;
        FOR_EACH_AXIS (axis) {
            piece.low[axis] = place.at[axis] * self->extent[axis];
            piece.high[axis] = lesser(piece.low[axis] + self->extent[axis], self->size[axis]);
        }
        self->visit(self->context, &piece, &sums);
        if (hpgc_run_cancelled(self->call, worker))
            break;
    }
    self->sums[task] = sums;
}

hpgc_status hpgc_for_pieces(run *call, const char *name, const int64_t size[AXES],
                            piece_function *visit, void *context, piece_sums *sums)
{
    piece_sums parts[MOST_TASKS];
    pass self = {call, size, .pieces = 1, .visit = visit, .context = context, .sums = parts};
    int64_t nodes = 1;
    FOR_EACH_AXIS (axis) {
        const int64_t later = axis == Y ? clamp(size[Z], 1, SOLVER_ALIGNMENT) : 1;
        const int64_t wanted = axis == X ? STRIP_LENGTH : PIECE_NODES / nodes / later;
        self.extent[axis] = greater(1, wanted / SOLVER_ALIGNMENT) * SOLVER_ALIGNMENT;
        self.parts[axis] = divide_up(size[axis], self.extent[axis]);
        self.pieces *= self.parts[axis];
        nodes *= clamp(size[axis], 1, self.extent[axis]);
    }
    self.tasks = lesser(self.pieces, MOST_TASKS);
    TRY(hpgc_run_job(call, &(job){name, run_task, &self, (int32_t)self.tasks}));
    if (!sums)
        return HPGC_OK;
    *sums = (piece_sums){0};
    for (int64_t task = 0; task < self.tasks; task++)
        add_piece_sums(sums, parts[task]);
    return HPGC_OK;
}
