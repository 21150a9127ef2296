#include "vision/regional.h"

#include "runtime/status.h"

/* A probability of 0 counts as this, so that only seeds are certain. */
static const float LEAST_PROBABILITY = 1e-9F;

static hpgc_status learn_histograms(regional *model, const segmentation *task)
{
    const box whole = whole_of(view_of(task));
    int64_t *counts;
    TRY(ALLOCATE(task->call->account,
                 model->classes * hpgc_histogram_bins(model->source.view.channels), counts));
    hpgc_status status = hpgc_count_seeds(task->call, &model->source, task->seeds, &whole, counts);
    if (status == HPGC_OK)
        status = hpgc_weigh_histograms(task->call, model, counts);
    hpgc_release(counts);
    return status;
}

static hpgc_status learn_textons(regional *model, const segmentation *task)
{
    TRY(ALLOCATE(task->call->account, view_of(task)->pixels, model->textons));
    TRY(hpgc_find_textons(task->call, &task->edges.picture, model->textons));
    model->source = (shading){.greatest = UINT8_MAX};
    TRY(hpgc_image_like(view_of(task), &(hpgc_array){model->textons, HPGC_UINT8}, "the textons",
                        &model->source.view));
    return learn_histograms(model, task);
}

static hpgc_status learn_mixtures(regional *model, const segmentation *task)
{
    colour_sample *sample;
    TRY(ALLOCATE(task->call->account, model->classes, model->mixtures));
    TRY(ALLOCATE(task->call->account, 1, sample));
    hpgc_status status = HPGC_OK;
    for (int k = 0; k < model->classes && status == HPGC_OK; k++) {
        const selection seeded = {whole_of(view_of(task)), task->seeds, (uint8_t)(k + 1)};
        sample->count = 0;
        if (task->seeded[k + 1])
            status = hpgc_sample_colours(task->call, &model->source, &seeded, SAMPLE_ROOM, sample);
        hpgc_mixture_fit(&model->mixtures[k], sample, components_of(task));
    }
    hpgc_release(sample);
    return status;
}

static hpgc_status view_probabilities(regional *model, const segmentation *task)
{
    const hpgc_array *given = &task->asked.probabilities;
    const int classes = task->asked.classes;
    shading *source = &model->source;
    image *view = &source->view;
    if (task->classes > greater(classes, 2))
        return FAIL(HPGC_INVALID, "there is a seed of %d, but probabilities for only %d classes",
                    task->classes, (int)greater(classes, 2));
    TRY(hpgc_image_like(view_of(task), given, "the array of probabilities", view));
    if (classes) {
        view->channels = classes;
        view->channel_stride =
            given->strides ? given->strides[view->dimensions] : view->first.stride[X];
        for (int axis = 0; !given->strides && axis < AXES; axis++)
            view->first.stride[axis] *= classes;
    }
    TRY(hpgc_image_range(task->call, view, &source->least, &source->greatest));
    if (source->least < 0 || source->greatest > 1)
        return FAIL(HPGC_INVALID, "the probabilities run from %g to %g, not within 0 to 1",
                    source->least, source->greatest);
    return HPGC_OK;
}

hpgc_status hpgc_regional_learn(regional *model, const segmentation *task)
{
    *model = (regional){task->asked.regional, task->classes, task->edges.picture};
    if (task->asked.probabilities.data) {
        model->kind = HPGC_REGIONAL_PROBABILITIES;
        return view_probabilities(model, task);
    }
    TRY(hpgc_require_seeds(task));
    switch (model->kind) {
    case HPGC_REGIONAL_NONE:
        return HPGC_OK;
    case HPGC_REGIONAL_MIXTURES:
        return learn_mixtures(model, task);
    case HPGC_REGIONAL_TEXTONS:
        return learn_textons(model, task);
    default:
        model->kind = HPGC_REGIONAL_HISTOGRAMS;
        return learn_histograms(model, task);
    }
}

void hpgc_regional_release(regional *model)
{
    hpgc_release(model->bin_costs);
    hpgc_release(model->mixtures);
    hpgc_release(model->textons);
}

static void probability_costs(const image *view, span row, int class, float *costs)
{
    const bool complement = view->channels == 1 && class == 0;
    hpgc_image_read(view, view->channels == 1 ? 0 : class, index_of(view->size, row.at), row.length,
                    costs);
    for (int64_t i = 0; i < row.length; i++)
        costs[i] = -logf(fmaxf(complement ? 1 - costs[i] : costs[i], LEAST_PROBABILITY));
}

static void mixture_costs(const regional *model, span row, int first, int count,
                          float costs[][STRIP_LENGTH])
{
    colour_sample colours;
    hpgc_sample_row(&model->source, row, &colours);
    for (int k = 0; k < count; k++)
        hpgc_mixture_costs(&model->mixtures[first + k], &colours, costs[k], NULL);
}

void hpgc_regional_costs(const regional *model, span row, int first, int count,
                         float costs[][STRIP_LENGTH])
{
    if (model->bin_costs)
        hpgc_histogram_costs(model, row, first, count, costs);
    else if (model->mixtures)
        mixture_costs(model, row, first, count, costs);
    else if (model->kind == HPGC_REGIONAL_PROBABILITIES)
        for (int k = 0; k < count; k++)
            probability_costs(&model->source.view, row, first + k, costs[k]);
    else
        memset(costs, 0, (size_t)count * sizeof *costs);
}
