/*
 * Boundary terms, a row at a time.
 *
 * By the Cauchy-Crofton formula a curve's length is half the measure of the lines that cross it. A
 * direction's edges stand for all the lines that are nearer to it than to any other, so an edge of
 * length |e| that speaks for an angle A weighs A / (2 |e|), or A / (pi |e|) in a volume (Boykov and
 * Kolmogorov 2003).
 */
#include "vision/boundary.h"

#include "runtime/status.h"

enum { CONTRAST_BITS = 40, LOW_BITS = 24 };

void hpgc_read_shades(const shading *picture, int channel, span row, float *shades)
{
    const shading own = *picture; /* a copy, which stores cannot alias */
    hpgc_image_read(&picture->view, channel, index_of(picture->view.size, row.at), row.length,
                    shades);
    for (int64_t i = 0; i < row.length; i++)
        shades[i] = shade_of(&own, shades[i]);
}

/*
 * Directions that differ only in sign are of one kind, which has a bit for each axis they move on.
 */
static double distance_of(int kind, const double spacing[AXES])
{
    double squared = 0;
    FOR_EACH_AXIS (axis)
        squared += (kind >> axis & 1) * spacing[axis] * spacing[axis];
    return sqrt(squared);
}

/* The angle that each kind owns in the positive octant, from rays through the faces of a cube. */
static void share_octant(int neighbours, const double spacing[AXES], double angles[1 << AXES])
{
    enum { SIDE = 24 };
    const int dimensions = dimensions_of(neighbours), rays = dimensions == 2 ? SIDE : SIDE * SIDE;
    for (int ray = 0; ray < dimensions * rays; ray++) {
        const int face = ray / rays, row = ray % rays / SIDE;
        const double u = (ray % SIDE + 0.5) / SIDE, v = dimensions == 3 ? (row + 0.5) / SIDE : 0;
        double towards[AXES] = {0}, best = 0;
        towards[(face + 2) % dimensions] = v;
        towards[(face + 1) % dimensions] = u;
        towards[face] = 1;
        int nearest = 0;
        for (int kind = 1; kind < 1 << dimensions; kind++) {
            double along = 0;
            FOR_EACH_AXIS (axis)
                along += (kind >> axis & 1) * spacing[axis] * towards[axis];
            along /= distance_of(kind, spacing);
            if (along > best && (neighbours > 2 * dimensions || !(kind & (kind - 1)))) {
                best = along;
                nearest = kind;
            }
        }
        const double squared = 1 + u * u + v * v;
        angles[nearest] += 1 / (rays * squared * (dimensions == 3 ? sqrt(squared) : 1));
    }
}

boundary hpgc_boundary_of(const shading *picture, int neighbours)
{
    const int dimensions = dimensions_of(neighbours), half = neighbours / 2;
    const double *given = picture->view.spacing;
    const double unit = dimensions == 2 ? sqrt(given[X]) * sqrt(given[Y])
                                        : cbrt(given[X]) * cbrt(given[Y]) * cbrt(given[Z]);
    const double spacing[AXES] = {given[X] / unit, given[Y] / unit, given[Z] / unit};
    double angles[1 << AXES] = {0};
    share_octant(neighbours, spacing, angles);
    boundary edges = {*picture, neighbours};
    for (int d = 0; d < half; d++) {
        int kind = 0, octants = 1 << dimensions;
        FOR_EACH_AXIS (axis) {
            const int moves = step_of(neighbours, half + d, axis) != 0;
            kind |= moves << axis;
            octants >>= moves;
        }
        const double distance = distance_of(kind, spacing);
        edges.distances[d] = (float)distance;
        edges.lengths[d] =
            (float)(octants * angles[kind] / distance / (dimensions == 2 ? 2 : M_PI));
    }
    return edges;
}

/* Some row with a pixel more at each end. Those that the picture lacks repeat their neighbours. */
typedef struct wide_row {
    span row;
    float shades[STRIP_LENGTH + 2];
} wide_row;

/* The neighbours of a row in direction k, or NULL. Reads them unless `kept` has them. */
static const float *shades_beside(const boundary *edges, int channel, span row, int k,
                                  wide_row *kept)
{
    const int64_t *size = edges->picture.view.size;
    for (int axis = Y; axis < AXES; axis++) {
        row.at[axis] += step_of(edges->neighbours, k, axis);
        if (row.at[axis] < 0 || row.at[axis] == size[axis])
            return NULL;
    }
    if (memcmp(&row, &kept->row, sizeof row) != 0) {
        const int before = row.at[X] > 0, after = row.at[X] + row.length < size[X];
        const span wide = {{row.at[X] - before, row.at[Y], row.at[Z]}, row.length + before + after};
        hpgc_read_shades(&edges->picture, channel, wide, kept->shades + !before);
        kept->shades[0] = kept->shades[!before];
        kept->shades[row.length + 1] = kept->shades[row.length + after];
        kept->row = row;
    }
    return kept->shades + 1 + step_of(edges->neighbours, k, X);
}

void hpgc_edge_contrasts(const boundary *edges, span row, edge_rows *contrasts)
{
    const int half = edges->neighbours / 2;
    const image *view = &edges->picture.view;
    wide_row own, other;
    for (int d = 0; d < half; d++)
        memset(contrasts->along[d], 0, (size_t)row.length * sizeof(float));
    for (int channel = 0; channel < view->channels; channel++) {
        own.row = other.row = (span){0};
        for (int d = 0; d < half; d++) { /* the first is along the row itself */
            const float *heads = shades_beside(edges, channel, row, half + d, d ? &other : &own);
            const float *tails = own.shades + 1;
            float *restrict sums = contrasts->along[d];
            for (int64_t i = 0; heads && i < row.length; i++)
                sums[i] += (heads[i] - tails[i]) * (heads[i] - tails[i]);
            for (int64_t i = 0; !heads && i < row.length; i++)
                sums[i] = -1;
        }
    }
    for (int d = 0; d < half; d++) {
        const int step = step_of(edges->neighbours, half + d, X);
        if (step < 0 && row.at[X] == 0)
            contrasts->along[d][0] = -1;
        if (step > 0 && row.at[X] + row.length == view->size[X])
            contrasts->along[d][row.length - 1] = -1;
    }
}

void hpgc_edge_affinities(const boundary *edges, span row, edge_rows *affinities)
{
    const float rate = edges->beta / 64;
    hpgc_edge_contrasts(edges, row, affinities);
    for (int d = 0; d < edges->neighbours / 2; d++)
        for (int64_t i = 0; i < row.length; i++) { /* (1 - x / 64)^64, kept clear of subnormals */
            const float contrast = affinities->along[d][i];
            float power = 1 - rate * contrast;
            power = power > 0.5F ? power : 0.5F;
            power = contrast < 0 ? 0 : power;
            UNROLLED
            for (int squarings = 0; squarings < 6; squarings++)
                power *= power;
            affinities->along[d][i] = power;
        }
}

static void sum_row(void *context, span row, piece_sums *sums)
{
    const boundary *edges = context;
    edge_rows contrasts;
    hpgc_edge_contrasts(edges, row, &contrasts);
    for (int d = 0; d < edges->neighbours / 2; d++) {
        int64_t sum = 0, count = 0;
        for (int64_t i = 0; i < row.length; i++) {
            const float contrast = contrasts.along[d][i];
            sum += (int64_t)((contrast > 0 ? contrast : 0) * (INT64_C(1) << CONTRAST_BITS));
            count += contrast >= 0;
        }
        sums->cost.whole += sum;
        sums->count += count;
    }
}

hpgc_status hpgc_sum_contrasts(run *call, const shading *picture, const box *part,
                               contrast_sums *sums)
{
    boundary edges = {*picture, 2 * picture->view.dimensions};
    piece_sums found;
    TRY(hpgc_for_rows(call, "contrast", part, sum_row, &edges, &found));
    sums->edges += found.count;
    sums->contrast[0] += (int64_t)(found.cost.whole & ((1 << LOW_BITS) - 1));
    sums->contrast[1] += (int64_t)(found.cost.whole >> LOW_BITS);
    return HPGC_OK;
}

float hpgc_beta_of(const contrast_sums *sums)
{
    const total sum = sums->contrast[0] + ((total)sums->contrast[1] << LOW_BITS);
    return sum ? (float)((double)sums->edges / ldexp((double)sum, 1 - CONTRAST_BITS)) : 0;
}

/* A difference of over two sigmas counts no more than that, so that faint edges count too. */
void hpgc_flux_into(const boundary *edges, span row, float *flux)
{
    const int half = edges->neighbours / 2, channels = edges->picture.view.channels;
    const float gain = edges->beta > 0 ? sqrtf(edges->beta * (float)channels / 2) : 1;
    float own[STRIP_LENGTH];
    wide_row other;
    memset(flux, 0, (size_t)row.length * sizeof *flux);
    for (int channel = 0; channel < channels; channel++) {
        hpgc_read_shades(&edges->picture, channel, row, own);
        other.row = (span){0};
        for (int k = 0; k < 2 * half; k++) {
            const float *heads = shades_beside(edges, channel, row, k, &other);
            const float weight =
                edges->lengths[k < half ? half - 1 - k : k - half] / (float)channels;
            for (int64_t i = 0; heads && i < row.length; i++) {
                const float fall = gain * (own[i] - heads[i]);
                flux[i] += weight * (fall > 1 ? 1 : fall < -1 ? -1 : fall);
            }
        }
    }
}

typedef struct row_pass {
    const box *part;
    row_function *visit;
    void *context;
} row_pass;

static void visit_rows(void *context, const box *piece, piece_sums *sums)
{
    const row_pass *self = context;
    FOR_EACH_ROW (row, piece) {
        span placed = row;
        FOR_EACH_AXIS (axis)
            placed.at[axis] += self->part->low[axis];
        self->visit(self->context, placed, sums);
    }
}

hpgc_status hpgc_for_rows(run *call, const char *name, const box *part, row_function *visit,
                          void *context, piece_sums *sums)
{
    int64_t size[AXES];
    FOR_EACH_AXIS (axis)
        size[axis] = part->high[axis] - part->low[axis];
    return hpgc_for_pieces(call, name, size, visit_rows, &(row_pass){part, visit, context}, sums);
}
