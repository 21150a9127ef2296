/*
 * A mixture starts as one cluster. The cluster with the most variance along its principal axis is
 * split there until there are enough (Orchard and Bouman 1991). As in GrabCut a colour belongs to
 * one component alone, so a cost is a few multiplications and a minimum, with no exponential.
 */
#include "vision/mixture.h"

enum { MOST = HPGC_MAX_CHANNELS, BATCH = 32 };

/* Added to each variance, which keeps the costs of flat colour finite. */
static const double VARIANCE_FLOOR = 2e-5;

typedef struct cluster {
    int count;
    double mean[MOST], covariance[MOST][MOST];
} cluster;

INLINE void add_moments(const colour_sample *sample, int channels, const int32_t *owners,
                        cluster *clusters)
{
    for (int i = 0; i < sample->count; i++) {
        cluster *own = &clusters[owners[i]];
        own->count++;
        for (int r = 0; r < channels; r++) {
            const double shade = sample->shades[r][i];
            own->mean[r] += shade;
            for (int c = 0; c <= r; c++)
                own->covariance[r][c] += shade * sample->shades[c][i];
        }
    }
}

static void measure(const colour_sample *sample, const int32_t *owners, int count,
                    cluster *clusters)
{
    memset(clusters, 0, (size_t)count * sizeof *clusters);
    if (sample->channels == 3)
        add_moments(sample, 3, owners, clusters);
    else
        add_moments(sample, sample->channels, owners, clusters);
    for (cluster *own = clusters; own < clusters + count; own++)
        for (int r = 0; own->count && r < sample->channels; r++) {
            own->mean[r] /= own->count;
            for (int c = 0; c <= r; c++)
                own->covariance[c][r] = own->covariance[r][c] =
                    own->covariance[r][c] / own->count - own->mean[r] * own->mean[c];
        }
}

/* By power iteration, from the channel that varies most. Returns the variance along it. */
static double principal_axis(const cluster *own, int channels, double axis[MOST])
{
    int widest = 0;
    for (int c = 0; c < channels; c++)
        widest = own->covariance[c][c] > own->covariance[widest][widest] ? c : widest;
    for (int c = 0; c < channels; c++)
        axis[c] = c == widest;
    double variance = 1;
    for (int step = 0; step < 12 && variance > 0; step++) {
        double next[MOST] = {0}, squared = 0;
        for (int r = 0; r < channels; r++) {
            for (int c = 0; c < channels; c++)
                next[r] += own->covariance[r][c] * axis[c];
            squared += next[r] * next[r];
        }
        variance = sqrt(squared);
        for (int c = 0; variance > 0 && c < channels; c++)
            axis[c] = next[c] / variance;
    }
    return variance;
}

/* Gives half of one cluster the number `count`, unless all are flat. */
static bool split(const colour_sample *sample, const cluster *clusters, int count, int32_t *owners)
{
    double axis[MOST], most = VARIANCE_FLOOR / 4;
    int chosen = -1;
    for (int k = 0; k < count; k++) {
        const double variance = principal_axis(&clusters[k], sample->channels, axis);
        if (variance > most) {
            most = variance;
            chosen = k;
        }
    }
    if (chosen < 0)
        return false;
    principal_axis(&clusters[chosen], sample->channels, axis);
    for (int i = 0; i < sample->count; i++) {
        double along = 0;
        for (int c = 0; c < sample->channels; c++)
            along += axis[c] * (sample->shades[c][i] - clusters[chosen].mean[c]);
        owners[i] = owners[i] == chosen && along > 0 ? count : owners[i];
    }
    return true;
}

/* The whitening is the inverse of the Cholesky factor of twice the covariance. */
static gaussian gaussian_of(const cluster *own, const colour_sample *sample)
{
    double factor[MOST][MOST], inverse[MOST][MOST];
    double constant = log((double)sample->count / own->count);
    gaussian made = {0};
    for (int r = 0; r < sample->channels; r++) {
        for (int c = 0; c <= r; c++) {
            double rest = 2 * (own->covariance[r][c] + (r == c ? VARIANCE_FLOOR : 0));
            for (int k = 0; k < c; k++)
                rest -= factor[r][k] * factor[c][k];
            factor[r][c] = r == c ? sqrt(rest) : rest / factor[c][c];
        }
        for (int c = 0; c <= r; c++) {
            double rest = r == c;
            for (int k = c; k < r; k++)
                rest -= factor[r][k] * inverse[k][c];
            inverse[r][c] = rest / factor[r][r];
            made.whitening[r][c] = (float)inverse[r][c];
        }
        made.mean[r] = (float)own->mean[r];
        constant += log(factor[r][r] * sqrt(M_PI));
    }
    made.constant = (float)constant;
    return made;
}

static void estimate(mixture *model, const colour_sample *sample, const cluster *clusters,
                     int count)
{
    model->channels = sample->channels;
    model->count = 0;
    for (int k = 0; k < count; k++)
        if (clusters[k].count)
            model->components[model->count++] = gaussian_of(&clusters[k], sample);
}

void hpgc_mixture_refit(mixture *model, const colour_sample *sample)
{
    cluster clusters[HPGC_MAX_COMPONENTS];
    int32_t owners[SAMPLE_ROOM];
    float costs[SAMPLE_ROOM];
    if (!sample->count)
        return;
    hpgc_mixture_costs(model, sample, costs, owners);
    measure(sample, owners, model->count, clusters);
    estimate(model, sample, clusters, model->count);
}

void hpgc_mixture_fit(mixture *model, const colour_sample *sample, int components)
{
    cluster clusters[HPGC_MAX_COMPONENTS];
    int32_t owners[SAMPLE_ROOM] = {0};
    if (!sample->count)
        return;
    int count = 0;
    do
        measure(sample, owners, ++count, clusters);
    while (count < components && split(sample, clusters, count, owners));
    estimate(model, sample, clusters, count);
    for (int step = 0; step < 2; step++)
        hpgc_mixture_refit(model, sample);
}

/* A batch of colours goes through each step together, which vectorises for any count of channels.
 */
INLINE void costs_under(const gaussian *own, int channels, const colour_sample *sample, int first,
                        int count, float costs[BATCH])
{
    float apart[MOST][BATCH];
    for (int i = 0; i < count; i++)
        costs[i] = own->constant;
    for (int r = 0; r < channels; r++) {
        float white[BATCH];
        for (int i = 0; i < count; i++)
            apart[r][i] = sample->shades[r][first + i] - own->mean[r];
        for (int i = 0; i < count; i++)
            white[i] = own->whitening[r][0] * apart[0][i];
        for (int c = 1; c <= r; c++)
            for (int i = 0; i < count; i++)
                white[i] += own->whitening[r][c] * apart[c][i];
        for (int i = 0; i < count; i++)
            costs[i] += white[i] * white[i];
    }
}

INLINE void lower_batch(const gaussian *own, int k, int channels, const colour_sample *sample,
                        int first, int count, float *restrict costs, int32_t *restrict owners)
{
    float rivals[BATCH];
    costs_under(own, channels, sample, first, count, rivals);
    for (int i = 0, v = first; i < count; i++, v++) {
        if (owners)
            owners[v] += (k - owners[v]) & -(rivals[i] < costs[v]);
        costs[v] = rivals[i] < costs[v] ? rivals[i] : costs[v];
    }
}

INLINE void lower_costs(const mixture *model, int channels, const colour_sample *sample,
                        float *restrict costs, int32_t *restrict owners)
{
    const int count = sample->count, batched = count / BATCH * BATCH;
    for (int k = 0; k < model->count; k++) {
        const gaussian own = model->components[k];
        for (int first = 0; first < batched; first += BATCH)
            lower_batch(&own, k, channels, sample, first, BATCH, costs, owners);
        for (int first = batched; first < count; first++)
            lower_batch(&own, k, channels, sample, first, 1, costs, owners);
    }
}

/* The usual counts of channels are spelled out so that they unroll. */
void hpgc_mixture_costs(const mixture *model, const colour_sample *sample, float *costs,
                        int32_t *owners)
{
    for (int i = 0; i < sample->count; i++)
        costs[i] = INFINITY;
    if (owners)
        memset(owners, 0, (size_t)sample->count * sizeof *owners);
    if (sample->channels == 3 && owners)
        lower_costs(model, 3, sample, costs, owners);
    else if (sample->channels == 3)
        lower_costs(model, 3, sample, costs, NULL);
    else if (sample->channels == 1 && !owners)
        lower_costs(model, 1, sample, costs, NULL);
    else
        lower_costs(model, sample->channels, sample, costs, owners);
}
