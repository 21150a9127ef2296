/*
 * Textons (Malik et al. 2001). The filter bank is the local mean of the brightness, and the local
 * energy of its differences in several directions and at two scales. A mixture clusters the
 * responses, and a pixel's texton is its component.
 */
#include "runtime/status.h"
#include "vision/regional.h"

enum { RADIUS = 3, TEXTONS = HPGC_MAX_COMPONENTS, APART = 256 / TEXTONS };

/* The first stands for no difference at all, and those along z are for volumes. */
static const int FILTERS[][AXES] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {1, 1, 0}, {-1, 1, 0},
                                    {3, 0, 0}, {0, 3, 0}, {0, 0, 1}, {0, 0, 3}};

typedef struct filtering {
    const shading *picture;
    const float *from;
    float *to;
    int which; /* filter, or axis */
    shading responses;
    mixture clusters;
    colour_sample sample;
    uint8_t *textons;
} filtering;

static void brighten_row(void *context, span row, piece_sums *sums)
{
    const filtering *self = context;
    const image *view = &self->picture->view;
    float shades[STRIP_LENGTH], *to = self->to + index_of(view->size, row.at);
    (void)sums;
    for (int channel = 0; channel < view->channels; channel++) {
        hpgc_read_shades(self->picture, channel, row, shades);
        for (int64_t i = 0; i < row.length; i++)
            to[i] += shades[i] / (float)view->channels;
    }
}

/* The row that lies `step` away. Past a side of the picture, that side goes on. */
static void read_shifted(const filtering *self, span row, const int step[AXES], float *values)
{
    const int64_t *size = self->picture->view.size, x = row.at[X] + step[X];
    const int64_t start[AXES] = {0, clamp(row.at[Y] + step[Y], 0, size[Y] - 1),
                                 clamp(row.at[Z] + step[Z], 0, size[Z] - 1)};
    const float *from = self->from + index_of(size, start);
    if (x >= 0 && x + row.length <= size[X])
        memcpy(values, from + x, (size_t)row.length * sizeof *values);
    else
        for (int64_t i = 0; i < row.length; i++)
            values[i] = from[clamp(x + i, 0, size[X] - 1)];
}

static void filter_row(void *context, span row, piece_sums *sums)
{
    const filtering *self = context;
    const int64_t first = index_of(self->picture->view.size, row.at);
    float *to = self->to + first;
    (void)sums;
    read_shifted(self, row, FILTERS[self->which], to);
    for (int64_t i = 0; self->which && i < row.length; i++)
        to[i] = fabsf(to[i] - self->from[first + i]);
}

static void blur_row(void *context, span row, piece_sums *sums)
{
    const filtering *self = context;
    float values[STRIP_LENGTH], *to = self->to + index_of(self->picture->view.size, row.at);
    int step[AXES] = {0};
    (void)sums;
    memset(to, 0, (size_t)row.length * sizeof *to);
    for (step[self->which] = -RADIUS; step[self->which] <= RADIUS; step[self->which]++) {
        read_shifted(self, row, step, values);
        for (int64_t i = 0; i < row.length; i++)
            to[i] += values[i] * (1.0F / (2 * RADIUS + 1));
    }
}

static void cluster_row(void *context, span row, piece_sums *sums)
{
    const filtering *self = context;
    colour_sample responses;
    float costs[STRIP_LENGTH];
    int32_t owners[STRIP_LENGTH];
    uint8_t *textons = self->textons + index_of(self->picture->view.size, row.at);
    (void)sums;
    hpgc_sample_row(&self->responses, row, &responses);
    hpgc_mixture_costs(&self->clusters, &responses, costs, owners);
    for (int64_t i = 0; i < row.length; i++)
        textons[i] = (uint8_t)(owners[i] * APART + APART / 2);
}

/* `planes` has room for each filter's responses, and for two more. */
static hpgc_status cluster_responses(run *call, filtering *self, int filters, float *planes)
{
    const image *view = &self->picture->view;
    const box whole = whole_of(view);
    float *brightness = self->to = planes + filters * view->pixels;
    TRY(hpgc_for_rows(call, "textons", &whole, brighten_row, self, NULL));
    for (int filter = 0; filter < filters; filter++) {
        float *turns[2] = {planes + filter * view->pixels, brightness + view->pixels};
        for (int left = view->dimensions; left >= 0; left--) {
            const bool first = left == view->dimensions;
            self->from = first ? brightness : self->to;
            self->to = turns[left % 2];
            self->which = first ? filter : left;
            TRY(hpgc_for_rows(call, "textons", &whole, first ? filter_row : blur_row, self, NULL));
        }
    }
    image *responses = &self->responses.view;
    TRY(hpgc_image_like(view, &(hpgc_array){planes, HPGC_FLOAT32}, "the responses", responses));
    responses->channels = filters;
    responses->channel_stride = view->pixels * (ptrdiff_t)sizeof *planes;
    self->responses.greatest = 1;
    TRY(hpgc_sample_colours(call, &self->responses, &(selection){whole}, SAMPLE_ROOM,
                            &self->sample));
    hpgc_mixture_fit(&self->clusters, &self->sample, TEXTONS);
    return hpgc_for_rows(call, "textons", &whole, cluster_row, self, NULL);
}

static int filters_in(int dimensions)
{
    return (int)COUNT_OF(FILTERS) - (dimensions == 2 ? 2 : 0);
}

int hpgc_texton_planes(int dimensions)
{
    return filters_in(dimensions) + 2;
}

hpgc_status hpgc_find_textons(run *call, const shading *picture, uint8_t *textons)
{
    const int dimensions = picture->view.dimensions;
    filtering *self;
    float *planes = NULL;
    TRY(ALLOCATE(call->account, 1, self));
    self->picture = picture;
    self->textons = textons;
    hpgc_status status =
        ALLOCATE(call->account, hpgc_texton_planes(dimensions) * picture->view.pixels, planes);
    if (status == HPGC_OK)
        status = cluster_responses(call, self, filters_in(dimensions), planes);
    hpgc_release(planes);
    hpgc_release(self);
    return status;
}
