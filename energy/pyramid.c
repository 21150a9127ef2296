/*
 * Hierarchical exhaustive search, a known approximation that is kept for comparison. It finds the
 * two best patterns of every 4x4 block, taken alone; makes the block one binary node that chooses
 * between them, with the pairwise costs summed along its borders; and repeats until one node is
 * left.
 */
#include "energy/optimiser.h"
#include "runtime/status.h"

enum { SIDE = 4, CELLS = SIDE * SIDE, RIGHT = 0, DOWN = 1 };

typedef struct cell {
    double unary[2];
    double pairwise[2][2][2]; /* to the right and down, by own label and theirs; 0 at the border */
    uint16_t patterns[2];     /* of the block below, for each of its labels */
    uint8_t label;
} cell;

typedef struct level {
    int64_t width, height;
    cell *cells;
} level;

static cell *cell_at(const level *grid, int64_t x, int64_t y)
{
    static const cell OUTSIDE = {{0, INFINITY}}; /* it never takes label 1 */
    return x < grid->width && y < grid->height ? &grid->cells[y * grid->width + x]
                                               : (cell *)&OUTSIDE;
}

static int bit_of(unsigned pattern, int x, int y)
{
    return (int)(pattern >> (y * SIDE + x) & 1);
}

typedef struct coarsening {
    const level *fine, *coarse;
} coarsening;

/*
 * For one row of a block: the cost of each of its patterns, and of each beneath each of the row
 * above.
 */
typedef struct row_costs {
    double given[1 << SIDE][1 << SIDE];
} row_costs;

static void cost_row(const level *fine, int64_t left, int64_t y, row_costs *out)
{
    for (unsigned above = 0; above < 1U << SIDE; above++)
        for (unsigned own = 0; own < 1U << SIDE; own++) {
            double sum = 0;
            for (int x = 0; x < SIDE; x++) {
                const cell *here = cell_at(fine, left + x, y);
                const int label = bit_of(own, x, 0);
                sum += here->unary[label];
                sum += x + 1 < SIDE ? here->pairwise[RIGHT][label][bit_of(own, x + 1, 0)] : 0;
                sum +=
                    y % SIDE
                        ? cell_at(fine, left + x, y - 1)->pairwise[DOWN][bit_of(above, x, 0)][label]
                        : 0;
            }
            out->given[above][own] = sum;
        }
}

static void search_block(void *context, int32_t block, int worker)
{
    const coarsening *levels = context;
    cell *node = &levels->coarse->cells[block];
    const int64_t left = block % levels->coarse->width * SIDE,
                  top = block / levels->coarse->width * SIDE;
    row_costs rows[SIDE];
    (void)worker;
    for (int y = 0; y < SIDE; y++)
        cost_row(levels->fine, left, top + y, &rows[y]);
    node->unary[0] = node->unary[1] = INFINITY;
    for (unsigned pattern = 0; pattern < 1U << CELLS; pattern++) {
        const unsigned a = pattern & 15, b = pattern >> 4 & 15, c = pattern >> 8 & 15,
                       d = pattern >> 12;
        const double cost =
            rows[0].given[0][a] + rows[1].given[a][b] + rows[2].given[b][c] + rows[3].given[c][d];
        if (cost >= node->unary[1])
            continue;
        const int rank = cost >= node->unary[0];
        node->unary[1] = node->unary[rank];
        node->patterns[1] = node->patterns[rank];
        node->unary[rank] = cost;
        node->patterns[rank] = (uint16_t)pattern;
    }
}

static void join_blocks(const level *fine, const level *coarse, int64_t x, int64_t y)
{
    cell *node = cell_at(coarse, x, y);
    const cell *right = cell_at(coarse, x + 1, y), *below = cell_at(coarse, x, y + 1);
    for (int own = 0; own < 2; own++)
        for (int theirs = 0; theirs < 2; theirs++)
            for (int i = 0; i < SIDE; i++) {
                const unsigned pattern = node->patterns[own];
                node->pairwise[RIGHT][own][theirs] +=
                    cell_at(fine, x * SIDE + SIDE - 1, y * SIDE + i)
                        ->pairwise[RIGHT][bit_of(pattern, SIDE - 1, i)]
                                  [bit_of(right->patterns[theirs], 0, i)];
                node->pairwise[DOWN][own][theirs] +=
                    cell_at(fine, x * SIDE + i, y * SIDE + SIDE - 1)
                        ->pairwise[DOWN][bit_of(pattern, i, SIDE - 1)]
                                  [bit_of(below->patterns[theirs], i, 0)];
            }
}

static level level_above(const level *fine)
{
    return (level){divide_up(fine->width, SIDE), divide_up(fine->height, SIDE),
                   fine->cells + fine->width * fine->height};
}

/* Labels the cells of the first level. The others follow it in memory. */
static hpgc_status solve_levels(run *call, level first)
{
    level levels[CELLS + 1] = {first};
    int top = 0;
    do {
        const level *fine = &levels[top], *coarse = &levels[++top];
        levels[top] = level_above(fine);
        TRY(hpgc_run_job(call, &(job){"blocks", search_block, &(coarsening){fine, coarse},
                                      (int32_t)(coarse->width * coarse->height)}));
        for (int64_t y = 0; y < coarse->height; y++) {
            TRY(hpgc_run_poll(call));
            for (int64_t x = 0; x < coarse->width; x++)
                join_blocks(fine, coarse, x, y);
        }
    } while (levels[top].width * levels[top].height > 1);
    for (const level *fine = &levels[top - 1]; top > 0; top--, fine -= top > 0)
        for (int64_t i = 0; i < fine->width * fine->height; i++) {
            const int64_t x = i % fine->width, y = i / fine->width;
            const cell *block = cell_at(fine + 1, x / SIDE, y / SIDE);
            fine->cells[i].label =
                (uint8_t)bit_of(block->patterns[block->label], (int)(x % SIDE), (int)(y % SIDE));
        }
    return HPGC_OK;
}

hpgc_status hpgc_pyramid(optimiser *self)
{
    const field *costs = &self->costs;
    if (costs->labels != 2 || costs->neighbours != 4 || costs->label_costs ||
        costs->nodes > INT32_MAX)
        return FAIL(HPGC_INVALID,
                    "the pyramid takes two labels with no label costs, on a 4-neighbour grid");
    level first = {costs->size[X], costs->size[Y]};
    TRY(ALLOCATE(self->call->account, costs->nodes * 3 / 2 + 2 * (int64_t)CELLS, first.cells));
    for (int64_t v = 0; v < costs->nodes && poll_at(costs, v) == HPGC_OK; v++)
        for (int own = 0; own < 2; own++) {
            first.cells[v].unary[own] = (double)unary_of(costs, v, own);
            for (int i = 0; i < 4; i++)
                first.cells[v].pairwise[i / 2][own][i % 2] =
                    (double)pairwise_of(costs, i / 2 * costs->nodes + v, own, i % 2);
        }
    const hpgc_status status = solve_levels(self->call, first);
    for (int64_t v = 0; v < costs->nodes && status == HPGC_OK; v++)
        self->now.labels[v] = first.cells[v].label;
    hpgc_release(first.cells);
    TRY(status);
    TRY(hpgc_refresh(self));
    hpgc_end_cycle(self);
    return HPGC_OK;
}
