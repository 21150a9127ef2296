/* The presets, and the checks of what a caller may change in them. */
#include "vision/stereo.h"

static const hpgc_matching PRESETS[] = {
    [HPGC_STEREO_ACCURATE] = {.cost = HPGC_COST_AD_CENSUS,
                              .smoothness = HPGC_SMOOTHNESS_LINEAR,
                              .contrast = HPGC_TOGGLE_YES,
                              .search.cycles = 1,
                              .occlusions = HPGC_OCCLUSIONS_FILL,
                              .median = HPGC_TOGGLE_YES,
                              .subpixel = HPGC_TOGGLE_YES},
    [HPGC_STEREO_FAST] = {.cost = HPGC_COST_AD_CENSUS,
                          .smoothness = HPGC_SMOOTHNESS_NONE,
                          .contrast = HPGC_TOGGLE_YES,
                          .search.cycles = 1,
                          .occlusions = HPGC_OCCLUSIONS_FILL,
                          .median = HPGC_TOGGLE_YES,
                          .subpixel = HPGC_TOGGLE_YES},
    [HPGC_STEREO_CLASSIC] = {.cost = HPGC_COST_BT_SQUARED,
                             .window = 1,
                             .smoothness = HPGC_SMOOTHNESS_POTTS,
                             .contrast = HPGC_TOGGLE_NO,
                             .occlusions = HPGC_OCCLUSIONS_IGNORE,
                             .median = HPGC_TOGGLE_NO,
                             .subpixel = HPGC_TOGGLE_NO},
    [HPGC_STEREO_SAD] = {.cost = HPGC_COST_ABSOLUTE,
                         .window = 9,
                         .smoothness = HPGC_SMOOTHNESS_NONE,
                         .contrast = HPGC_TOGGLE_NO,
                         .occlusions = HPGC_OCCLUSIONS_IGNORE,
                         .median = HPGC_TOGGLE_NO,
                         .subpixel = HPGC_TOGGLE_NO},
};

/*
 * Each cost's own limit, the weight that suits it when pixels are matched singly, and the mean from
 * which a window is plainly no match.
 */
static const struct {
    int limit, weight, wrong;
} COSTS[] = {
    [HPGC_COST_ABSOLUTE] = {MAX_PIXEL_COST, 20, 200},
    [HPGC_COST_SQUARED] = {1000, 250, 400},
    [HPGC_COST_BT] = {MAX_PIXEL_COST, 5, 64},
    [HPGC_COST_BT_SQUARED] = {MAX_PIXEL_COST, 40, 400},
    [HPGC_COST_CENSUS] = {MAX_PIXEL_COST, 8, 32},
    [HPGC_COST_AD_CENSUS] = {MAX_PIXEL_COST, 400, 2240},
};

enum { TRUNCATION = 6, MAX_SHIFT = 1 << 20, MAX_WEIGHT = 1 << 24 };

static hpgc_status check_fields(const hpgc_matching *asked)
{
    const struct {
        const char *name;
        int value, least, most;
    } fields[] = {
        {"disparities", asked->disparities, 1, HPGC_MAX_LABELS},
        {"the least disparity", asked->min_disparity, -MAX_SHIFT, MAX_SHIFT},
        {"the preset", (int)asked->preset, 0, HPGC_STEREO_SAD},
        {"the cost", (int)asked->cost, 0, HPGC_COST_AD_CENSUS},
        {"the cost limit", asked->cost_limit, 0, MAX_PIXEL_COST},
        {"the window", asked->window, 0, HPGC_MAX_WINDOW},
        {"the smoothness", (int)asked->smoothness, 0, HPGC_SMOOTHNESS_LINEAR},
        {"the weight", asked->weight, 0, MAX_WEIGHT},
        {"the truncation", asked->truncation, 0, HPGC_MAX_LABELS},
        {"contrast", (int)asked->contrast, 0, HPGC_TOGGLE_YES},
        {"occlusions", (int)asked->occlusions, 0, HPGC_OCCLUSIONS_MARK},
        {"median", (int)asked->median, 0, HPGC_TOGGLE_YES},
        {"subpixel", (int)asked->subpixel, 0, HPGC_TOGGLE_YES},
    };
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (fields[i].value < fields[i].least || fields[i].value > fields[i].most)
            return FAIL(HPGC_INVALID, "%s must be from %d to %d, not %d", fields[i].name,
                        fields[i].least, fields[i].most, fields[i].value);
    if (asked->window && asked->window % 2 == 0)
        return FAIL(HPGC_INVALID, "the window must be odd, not %d", asked->window);
    return HPGC_OK;
}

INLINE int or_else(int asked, int usual)
{
    return asked ? asked : usual;
}

hpgc_status hpgc_plan_matching(const hpgc_matching *asked, hpgc_matching *plan)
{
    if (!asked)
        return FAIL(HPGC_INVALID, "the matching is NULL, but must give the count of disparities");
    TRY(check_fields(asked));
    const hpgc_matching *preset = &PRESETS[asked->preset];
    const bool implied = preset->smoothness == HPGC_SMOOTHNESS_NONE &&
                         (asked->search.method || asked->weight || asked->truncation);
    *plan = *asked;
    plan->cost = or_else(asked->cost, preset->cost);
    plan->window = or_else(asked->window, preset->window);
    plan->cost_limit = (int)lesser(or_else(asked->cost_limit, COSTS[plan->cost].limit),
                                   MAX_PIXEL_COST / scale_of(plan));
    plan->smoothness =
        or_else(asked->smoothness, implied ? HPGC_SMOOTHNESS_LINEAR : preset->smoothness);
    /* Noise grows with the side of a window in a sum, and all but vanishes from a mean. */
    const int weight = COSTS[plan->cost].weight;
    plan->weight =
        or_else(asked->weight, plan->window ? weight * plan->window : weight * scale_of(plan) / 4);
    plan->truncation = or_else(asked->truncation, TRUNCATION);
    plan->contrast = or_else(asked->contrast, preset->contrast);
    plan->search.method = or_else(asked->search.method, HPGC_METHOD_EXPANSION);
    if (plan->search.method == HPGC_METHOD_EXPANSION)
        plan->search.cycles = or_else(asked->search.cycles, preset->search.cycles);
    plan->occlusions = or_else(asked->occlusions, preset->occlusions);
    plan->median = or_else(asked->median, preset->median);
    plan->subpixel = or_else(asked->subpixel, preset->subpixel);
    return HPGC_OK;
}

int hpgc_coarsen_plan(hpgc_matching *plan)
{
    const int64_t wrong =
        lesser(COSTS[plan->cost].wrong, plan->cost_limit) * plan->window * plan->window;
    int shift = 0;
    while (wrong >> shift > INT16_MAX)
        shift++;
    plan->weight = (int)greater((plan->weight + (1 << shift >> 1)) >> shift, 1);
    return shift;
}
