/* A histogram is joint over up to three channels. Further ones are taken to be independent. */
#include "runtime/status.h"
#include "vision/regional.h"

enum { JOINT = 3, MOST_BINS = 4096 };

/* The share of each class that may have any colour, which bounds the cost of an unseen one. */
static const double STRAYS = 0.2;

typedef struct binning {
    int groups, joint, bits, bins; /* the last three for each group */
} binning;

static binning binning_of(int channels)
{
    const int joint = (int)lesser(channels, JOINT), bits = joint == 1 ? 8 : joint == 2 ? 6 : 4;
    return (binning){(int)divide_up(channels, JOINT), joint, bits, 1 << joint * bits};
}

int hpgc_histogram_bins(int channels)
{
    const binning rule = binning_of(channels);
    return rule.groups * rule.bins;
}

static void find_bins(const shading *picture, int group, span row, int32_t *bins)
{
    const binning rule = binning_of(picture->view.channels);
    const float side = (float)(1 << rule.bits);
    float shades[STRIP_LENGTH];
    for (int64_t i = 0; i < row.length; i++)
        bins[i] = group * rule.bins;
    for (int c = 0; c < rule.joint && group * JOINT + c < picture->view.channels; c++) {
        hpgc_read_shades(picture, group * JOINT + c, row, shades);
        for (int64_t i = 0; i < row.length; i++) {
            const float place = shades[i] * side;
            bins[i] += (int32_t)(place < side - 1 ? place : side - 1) << c * rule.bits;
        }
    }
}

hpgc_status hpgc_count_seeds(run *call, const shading *picture, const uint8_t *seeds,
                             const box *part, int64_t *counts)
{
    static const uint8_t UNMARKED[STRIP_LENGTH] = {0};
    const binning rule = binning_of(picture->view.channels);
    int32_t bins[STRIP_LENGTH];
    FOR_EACH_ROW (whole, part) {
        for (span row = whole; row.at[X] < part->high[X]; row.at[X] += STRIP_LENGTH) {
            const uint8_t *own = seeds + index_of(picture->view.size, row.at);
            row.length = lesser(STRIP_LENGTH, part->high[X] - row.at[X]);
            if (memcmp(own, UNMARKED, (size_t)row.length) == 0)
                continue;
            for (int group = 0; group < rule.groups; group++) {
                find_bins(picture, group, row, bins);
                for (int64_t i = 0; i < row.length; i++)
                    if (own[i])
                        counts[(own[i] - 1) * rule.groups * rule.bins + bins[i]]++;
            }
            TRY(hpgc_run_poll(call));
        }
    }
    return HPGC_OK;
}

/* Each bin gives a share to its neighbours along one channel. */
static void blur(double *mass, binning rule, int channel)
{
    const int shift = channel * rule.bits, last = (1 << rule.bits) - 1;
    const double given = rule.joint == JOINT ? 0.125 : 0.25;
    double before[MOST_BINS];
    memcpy(before, mass, (size_t)rule.bins * sizeof *mass);
    for (int bin = 0; bin < rule.bins; bin++)
        if ((bin >> shift & last) < last) {
            const double moved = given * (before[bin] - before[bin + (1 << shift)]);
            mass[bin] -= moved;
            mass[bin + (1 << shift)] += moved;
        }
}

hpgc_status hpgc_weigh_histograms(run *call, regional *model, const int64_t *counts)
{
    const binning rule = binning_of(model->source.view.channels);
    const int histograms = model->classes * rule.groups, blurs = rule.joint == 1 ? 7 : rule.joint;
    TRY(ALLOCATE(call->account, histograms * rule.bins, model->bin_costs));
    float *costs = model->bin_costs;
    for (int h = 0; h < histograms; h++, counts += rule.bins, costs += rule.bins) {
        double mass[MOST_BINS], sum = 0;
        for (int bin = 0; bin < rule.bins; bin++)
            sum += mass[bin] = (double)counts[bin];
        for (int pass = 0; pass < blurs; pass++)
            blur(mass, rule, pass % rule.joint);
        for (int bin = 0; bin < rule.bins; bin++)
            costs[bin] = (float)-log((1 - STRAYS) * mass[bin] / fmax(sum, 1) + STRAYS / rule.bins);
        TRY(hpgc_run_poll(call));
    }
    return HPGC_OK;
}

void hpgc_histogram_costs(const regional *model, span row, int first, int count,
                          float costs[][STRIP_LENGTH])
{
    const binning rule = binning_of(model->source.view.channels);
    int32_t bins[STRIP_LENGTH];
    for (int group = 0; group < rule.groups; group++) {
        find_bins(&model->source, group, row, bins);
        for (int k = 0; k < count; k++) {
            const float *table =
                model->bin_costs + (ptrdiff_t)(first + k) * rule.groups * rule.bins;
            for (int64_t i = 0; i < row.length; i++)
                costs[k][i] = (group ? costs[k][i] : 0) + table[bins[i]];
        }
    }
}
