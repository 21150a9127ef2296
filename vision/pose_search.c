/*
 * The best placement of a tree of parts, in time linear in the number of placements.
 *
 * A part's belief is its cost plus the least that its subtree can add. Going from the leaves up, it
 * tells its parent the least of belief + springs for each of the parent's placements. That is
 * quadratic as it stands, but the springs depend only on where the two parts put the joint. Within
 * a sheet the joint is a fixed offset from the centre, so the beliefs are shifted to their joints,
 * min-convolved with a parabola along each of the four axes, and shifted back to the parent's
 * centres. No argmin is kept: on the way down one placement of the parent is left, and a single
 * scan of the child's beliefs answers it.
 */
#include <inttypes.h>
#include <string.h>

#include "runtime/status.h"
#include "vision/pose.h"
#include "vision/transform.h"

static const double MAX_PLACEMENTS = 0x1p32, MAX_SIDE = 0x1p20;

enum { JOINT_AXES = 4 };

typedef struct offset {
    int64_t rows, columns;
} offset;

/* A part's springs in steps of the lattice. */
typedef struct joint {
    poser *search;
    int part, parent;
    double position, angle, scale;
    int64_t rest;
} joint;

typedef struct candidate {
    double energy;
    int64_t placement;
} candidate;

static joint joint_of(poser *self, int part)
{
    const hpgc_part *own = &self->tree->parts[part];
    const hpgc_pose_grid *grid = &self->space.grid;
    const int parent = self->tree->parent[part];
    const double rest = !self->mirrored ? own->angle : (parent == NO_PART ? 180 : 0) - own->angle;
    return (joint){self,
                   part,
                   parent,
                   own->position_spring * pow(grid->step / middle_scale(grid), 2),
                   own->angle_spring * pow(2 * M_PI / grid->angles, 2),
                   own->scale_spring * pow(log_scale_step(grid), 2),
                   llround(fmod(rest, 360) / 360 * grid->angles) + grid->angles};
}

/* From a part's centre to one of its points. */
static offset offset_of(const poser *self, const double point[2], int64_t sheet)
{
    const hpgc_pose_grid *grid = &self->space.grid;
    const double cells = scale_of(grid, sheet) / grid->step, radians = radians_of(grid, sheet);
    const double along = cells * point[0], across = cells * (self->mirrored ? -point[1] : point[1]);
    return (offset){llround(along * sin(radians) + across * cos(radians)),
                    llround(along * cos(radians) - across * sin(radians))};
}

/* The child's sheet that is at rest with one of the parent's. */
static int64_t resting_sheet(const joint *self, int64_t sheet)
{
    const int angles = self->search->space.grid.angles;
    return sheet - sheet % angles + (sheet + self->rest) % angles;
}

static offset joints_size(const poser *self)
{
    return (offset){self->space.rows + 2 * self->margin, self->space.columns + 2 * self->margin};
}

/* The min-convolution of the joints with a part's springs. */
static transform springs_of(const joint *link, transform_axis axes[JOINT_AXES])
{
    const poser *search = link->search;
    const offset size = joints_size(search);
    axes[0] = (transform_axis){search->space.grid.scales, ENVELOPE_PARABOLA, link->scale};
    axes[1] = (transform_axis){search->space.grid.angles, ENVELOPE_PARABOLA, link->angle, true};
    axes[2] = (transform_axis){size.rows, ENVELOPE_PARABOLA, link->position};
    axes[3] = (transform_axis){size.columns, ENVELOPE_PARABOLA, link->position};
    return (transform){JOINT_AXES, axes, HPGC_FLOAT32, search->joints, .space = search->envelopes};
}

static void lay_out(poser *self, arena *from)
{
    const offset size = joints_size(self);
    const int64_t sheets = sheets_in(&self->space);
    CARVE(from, self->tree->count * sheets * positions_in(&self->space), self->beliefs);
    CARVE(from, sheets * size.rows * size.columns, self->joints);
    CARVE(from, self->tree->count, self->chosen);
    const transform widest = springs_of(&(joint){self}, (transform_axis[JOINT_AXES]){{0}});
    CARVE(from, (int64_t)hpgc_transform_bytes(self->call, &widest), self->envelopes);
}

hpgc_status hpgc_poser_plan(poser *self)
{
    const lattice *space = &self->space;
    double reach = 0;
    for (int i = 0; i < self->tree->count; i++) {
        const hpgc_part *part = &self->tree->parts[i];
        if (part->parent)
            reach = fmax(reach, fmax(hypot(part->anchor[0], part->anchor[1]),
                                     hypot(part->pivot[0], part->pivot[1])));
    }
    reach = ceil(reach * space->grid.largest / space->grid.step);
    const int64_t room = space->confined ? (lesser(space->rows, space->columns) - 1) / 2 : 0;
    const double margin = fmax(0, reach - (double)room);
    const double rows = (double)space->rows + 2 * margin;
    const double columns = (double)space->columns + 2 * margin;
    if (fmax(reach, fmax(rows, columns)) > MAX_SIDE ||
        rows * columns * (double)sheets_in(space) > MAX_PLACEMENTS)
        return FAIL(HPGC_TOO_LARGE,
                    "the grid is too fine: joints lie %g steps from centres, on %gx%g positions "
                    "at %" PRId64 " scales and angles",
                    reach, columns, rows, sheets_in(space));
    self->margin = (int64_t)margin;
    return HPGC_OK;
}

hpgc_status hpgc_poser_open(poser *self, size_t more)
{
    arena sizing = {0};
    lay_out(self, &sizing);
    memory *account = self->call->account;
    TRY(hpgc_check_room(account, (double)(hpgc_footprint(account, sizing.bytes) + more)));
    TRY(hpgc_allocate(account, sizing.bytes, 1, &self->block));
    lay_out(self, &(arena){self->block});
    return HPGC_OK;
}

/* Where one row of centres puts its joints: columns `first` to `end` land from `joints` on. */
typedef struct landing {
    float *joints;
    int64_t first, end;
} landing;

static landing land(const poser *self, int64_t sheet, int64_t row, offset shift)
{
    const offset size = joints_size(self);
    const int64_t y = row + self->margin + shift.rows, x = self->margin + shift.columns;
    const int64_t first = greater(0, -x), end = lesser(self->space.columns, size.columns - x);
    if (y < 0 || y >= size.rows || first >= end)
        return (landing){self->joints, 0, 0};
    return (landing){self->joints + (sheet * size.rows + y) * size.columns + x + first, first, end};
}

static void forbid(float *values, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        values[i] = INFINITY;
}

static void shift_to_joints(void *context, int64_t sheet, int64_t end, int worker)
{
    const joint *self = context;
    const poser *search = self->search;
    const offset size = joints_size(search);
    (void)worker;
    for (; sheet < end; sheet++) {
        const offset shift = offset_of(search, search->tree->parts[self->part].pivot, sheet);
        const float *beliefs = beliefs_of(search, self->part, sheet);
        forbid(search->joints + sheet * size.rows * size.columns, size.rows * size.columns);
        for (int64_t row = 0; row < search->space.rows; row++, beliefs += search->space.columns) {
            const landing to = land(search, sheet, row, shift);
            memcpy(to.joints, beliefs + to.first, (size_t)(to.end - to.first) * sizeof(float));
        }
    }
}

static void add_to_parent(void *context, int64_t sheet, int64_t end, int worker)
{
    const joint *self = context;
    const poser *search = self->search;
    (void)worker;
    for (; sheet < end; sheet++) {
        const offset shift = offset_of(search, search->tree->parts[self->part].anchor, sheet);
        const int64_t source = resting_sheet(self, sheet);
        float *beliefs = beliefs_of(search, self->parent, sheet);
        for (int64_t row = 0; row < search->space.rows; row++, beliefs += search->space.columns) {
            const landing from = land(search, source, row, shift);
            forbid(beliefs, from.first);
            for (int64_t i = from.first; i < from.end; i++)
                beliefs[i] += from.joints[i - from.first];
            forbid(beliefs + from.end, search->space.columns - from.end);
        }
    }
}

static hpgc_status tell_parent(poser *self, int part)
{
    joint link = joint_of(self, part);
    const int64_t sheets = sheets_in(&self->space);
    const transform springs = springs_of(&link, (transform_axis[JOINT_AXES]){{0}});
    TRY(hpgc_run_ranges(self->call, "joints", sheets, 1, shift_to_joints, &link));
    TRY(hpgc_transform(self->call, &springs));
    return hpgc_run_ranges(self->call, "messages", sheets, 1, add_to_parent, &link);
}

typedef struct choice {
    joint link;
    int64_t sheet;   /* at which the part would be at rest */
    offset anchor;   /* on the lattice */
    candidate *best; /* for each worker */
} choice;

static bool is_better(candidate a, candidate b)
{
    return a.energy < b.energy || (a.energy == b.energy && a.placement < b.placement);
}

static void scan_sheet(const choice *self, int64_t sheet, candidate *best)
{
    const joint *link = &self->link;
    const poser *search = link->search;
    const lattice *space = &search->space;
    const int angles = space->grid.angles;
    const bool root = link->parent == NO_PART;
    const int64_t turn = imaxabs(sheet % angles - self->sheet % angles);
    const int64_t bend = lesser(turn, angles - turn);
    const int64_t growth = root ? 0 : sheet / angles - self->sheet / angles;
    const double strain =
        link->angle * (double)(bend * bend) + link->scale * (double)(growth * growth);
    const double spring = root ? 0 : link->position;
    const offset shift =
        root ? (offset){0} : offset_of(search, search->tree->parts[link->part].pivot, sheet);
    const float *beliefs = beliefs_of(search, link->part, sheet);
    for (int64_t row = 0; row < space->rows; row++, beliefs += space->columns) {
        const landing within = land(search, sheet, row, shift);
        const int64_t dy = row + shift.rows - self->anchor.rows;
        const double base = strain + spring * (double)(dy * dy);
        const float bar = (float)(best->energy - base);
        int promising = 0;
        for (int64_t i = within.first; i < within.end; i++)
            promising |= beliefs[i] <= bar;
        for (int64_t i = within.first; promising && i < within.end; i++) {
            const int64_t dx = i + shift.columns - self->anchor.columns;
            const candidate next = {base + spring * (double)(dx * dx) + beliefs[i],
                                    (sheet * space->rows + row) * space->columns + i};
            if (is_better(next, *best))
                *best = next;
        }
    }
}

static void scan_sheets(void *context, int64_t sheet, int64_t end, int worker)
{
    const choice *self = context;
    candidate best = self->best[worker];
    for (; sheet < end; sheet++)
        scan_sheet(self, sheet, &best);
    self->best[worker] = best;
}

static hpgc_status choose(poser *self, int part, double *energy)
{
    const lattice *space = &self->space;
    choice scan = {joint_of(self, part)};
    const int64_t above = scan.link.parent == NO_PART ? 0 : self->chosen[scan.link.parent];
    const int64_t sheet = above / positions_in(space);
    scan.sheet = resting_sheet(&scan.link, sheet);
    if (scan.link.parent != NO_PART)
        scan.anchor = offset_of(self, self->tree->parts[part].anchor, sheet);
    scan.anchor.rows += above / space->columns % space->rows;
    scan.anchor.columns += above % space->columns;

    candidate best = {INFINITY, 0};
    TRY(ALLOCATE(self->call->account, self->call->workers, scan.best));
    for (int worker = 0; worker < self->call->workers; worker++)
        scan.best[worker] = best;
    const hpgc_status status =
        hpgc_run_ranges(self->call, "choice", sheets_in(space), 1, scan_sheets, &scan);
    for (int worker = 0; worker < self->call->workers; worker++)
        best = is_better(scan.best[worker], best) ? scan.best[worker] : best;
    hpgc_release(scan.best);
    TRY(status);
    if (isinf(best.energy))
        return FAIL(HPGC_INFEASIBLE, "the figure has no pose of finite energy on this grid");
    self->chosen[part] = best.placement;
    *energy = best.energy;
    return HPGC_OK;
}

hpgc_status hpgc_place_subtree(poser *self, int rank, double *energy)
{
    const int16_t *order = self->tree->order + rank;
    const int count = self->tree->extent[order[0]];
    for (int i = count - 1; i > 0; i--) {
        hpgc_run_report(self->call, "posing", 1 - (double)i / count);
        TRY(tell_parent(self, order[i]));
    }
    for (int i = 0; i < count; i++)
        TRY(choose(self, order[i], i ? &(double){0} : energy));
    return HPGC_OK;
}

void hpgc_list_placements(const poser *self, hpgc_placement *placements)
{
    const lattice *space = &self->space;
    const hpgc_pose_grid *grid = &space->grid;
    for (int i = 0; i < self->tree->count; i++) {
        const int64_t at = self->chosen[i], sheet = at / positions_in(space);
        const double scale = scale_of(grid, sheet);
        placements[i] =
            (hpgc_placement){space->left + grid->step * (double)(at % space->columns),
                             space->top + grid->step * (double)(at / space->columns % space->rows),
                             360.0 * (double)(sheet % grid->angles) / grid->angles,
                             scale,
                             scale * self->tree->parts[i].length,
                             scale * self->tree->parts[i].width};
    }
}
