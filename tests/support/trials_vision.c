/* The calls that take pictures. */
#include "runtime/status.h"
#include "tests/support/trials.h"

/* A variant of a segmentation is a method, with any of these. */
enum { METHODS = 15, TEXTONS = 1 << 4, BAND = 1 << 5, CLASSES = 1 << 6 };

static hpgc_segmenter segmenter_for(const stage *on, int variant)
{
    hpgc_segmenter asked = {(hpgc_segment_method)(variant & METHODS),
                            variant & CLASSES ? on->given->classes : on->given->seeds,
                            .shapes = on->shapes};
    if (variant & TEXTONS)
        asked.regional = HPGC_REGIONAL_TEXTONS;
    if (variant & BAND) {
        asked.regional = HPGC_REGIONAL_MIXTURES;
        asked.band = 2;
    }
    if (asked.method == HPGC_SEGMENT_GRABCUT)
        asked.rounds = 2;
    return asked;
}

static hpgc_status segment(stage *on, int variant)
{
    const hpgc_segmenter asked = segmenter_for(on, variant);
    return hpgc_segment(&on->given->picture, &asked, &on->options, on->output,
                        &on->result.segmented);
}

static hpgc_status create_shapes(stage *on, int variant)
{
    (void)variant;
    const hpgc_shape_range range = {1, 1, -1, true};
    return hpgc_shapes_create(&on->given->silhouette, 1, &range, &on->options, &on->shapes);
}

static hpgc_status chances(stage *on, int variant)
{
    const hpgc_segmenter asked = segmenter_for(on, variant | CLASSES);
    return hpgc_segment_chances(&on->given->picture, &asked, &on->options, 3, on->output);
}

static hpgc_status create_scribbler(stage *on, int variant)
{
    const hpgc_segmenter asked = segmenter_for(on, variant);
    return hpgc_scribbler_create(&on->given->picture, &asked, &on->options, &on->scribbler);
}

static hpgc_status solve_scribbler(stage *on, int variant)
{
    (void)variant;
    return hpgc_scribbler_solve(on->scribbler, &on->options, on->output, &on->result.segmented);
}

static hpgc_status painted(stage *on, int variant)
{
    TRY(create_scribbler(on, variant));
    TRY(solve_scribbler(on, variant));
    for (int64_t v = on->given->pixels / 3; v < on->given->pixels / 2; v += 3)
        TRY(hpgc_scribbler_paint(on->scribbler, &v, 1, HPGC_OBJECT));
    return HPGC_OK;
}

static hpgc_status denoise(stage *on, int prior)
{
    const hpgc_denoiser asked = {HPGC_NOISE_GAUSSIAN, 25, .prior = (hpgc_prior)prior,
                                 .levels = prior ? 4 : 0, .cycles = prior > HPGC_PRIOR_QUADRATIC};
    return hpgc_denoise(&on->given->grey, &asked, &on->options, on->output, &on->result.denoised);
}

static hpgc_status inpaint(stage *on, int variant)
{
    (void)variant;
    return hpgc_denoise(&on->given->picture,
                        &(hpgc_denoiser){.levels = 8, .known = on->given->noise}, &on->options,
                        on->output, &on->result.denoised);
}

/* One gauge measures a mask, and more measure costs. */
static hpgc_status distance(stage *on, int count)
{
    static const hpgc_gauge GAUGES[] = {
        {.truncation = 90}, {HPGC_METRIC_L1, 3}, {HPGC_METRIC_BOX, .offset = 9, .radius = 4}};
    const hpgc_image *given = count > 1 ? &on->given->grey : &on->given->silhouette;
    const hpgc_samples samples = {2, given->shape, given->values, .costs = count > 1};
    int64_t *nearest = on->output;
    hpgc_distances found = {nearest + on->given->pixels, HPGC_FLOAT32, nearest};
    return hpgc_distance(&samples, GAUGES, count, &on->options, &found);
}

static hpgc_status match(stage *on, int score)
{
    return hpgc_match(&on->given->picture, &on->given->patch, &(hpgc_matcher){(hpgc_score)score},
                      &on->options, on->output, &on->result.matched);
}

static const hpgc_part LIMBS[] = {{"upper", NULL, 4, 2},
                                  {"lower", "upper", 3, 1, {2, 0}, {-1, 0}, 0, 1, 1, 1}};
static const hpgc_figure ARM = {LIMBS, 2, true};

static hpgc_status pose(stage *on, int variant)
{
    (void)variant;
    const hpgc_posing posing = {{on->given->side > 128 ? 0 : 2, 4, 2}, .refine = 1};
    return hpgc_pose(&on->given->silhouette, &ARM, &posing, &on->options, on->output,
                     &on->result.posed);
}

static hpgc_status pose_from_costs(stage *on, int variant)
{
    (void)variant;
    return hpgc_pose_from_costs(&on->given->noise, on->given->side, on->given->side, &ARM,
                                &(hpgc_pose_grid){.angles = 2}, &on->options, on->output,
                                &on->result.posed);
}

static hpgc_status draw_pose(stage *on, int variant)
{
    (void)variant;
    const double half = (double)on->given->side / 2;
    return hpgc_draw_pose(&on->given->picture, &(hpgc_placement){half, half, 30, 1, half, 4}, 1,
                          &on->options, on->output);
}

static hpgc_status stereo(stage *on, int preset)
{
    const scene *given = on->given;
    const hpgc_matching asked = {4, .preset = (hpgc_stereo_preset)preset, .search.cycles = 1};
    uint8_t *occluded = (uint8_t *)on->output + given->pixels * sizeof(float);
    return on->stream
               ? hpgc_stereo_stream_next(on->stream, &given->picture, &given->shifted, &asked,
                                         &on->options, on->output, occluded, &on->result.stereo)
               : hpgc_stereo(&given->picture, &given->shifted, &asked, &on->options, on->output,
                             occluded, &on->result.stereo);
}

static hpgc_status create_stream(stage *on, int preset)
{
    (void)preset;
    return hpgc_stereo_stream_create(&on->options, &on->stream);
}

static hpgc_status first_pair(stage *on, int preset)
{
    TRY(create_stream(on, preset));
    return hpgc_stereo_stream_next(on->stream, &on->given->shifted, &on->given->picture,
                                   &(hpgc_matching){4, .search.cycles = 1}, &on->options,
                                   on->output, NULL, NULL);
}

static hpgc_status score(stage *on, int variant)
{
    (void)variant;
    hpgc_stereo_errors *errors = on->output;
    return hpgc_stereo_score(&on->given->silhouette, &(hpgc_stereo_truth){on->given->grey, 16},
                             &on->options, (uint8_t *)(errors + 1), errors);
}

const trial VISION_TRIALS[] = {
    {"segment cut", segment, HPGC_SEGMENT_CUT},
    {"segment textons", segment, HPGC_SEGMENT_CUT | TEXTONS},
    {"segment band", segment, HPGC_SEGMENT_CUT | BAND},
    {"segment classes", segment, HPGC_SEGMENT_CUT | CLASSES},
    {"segment grabcut", segment, HPGC_SEGMENT_GRABCUT},
    {"segment random walker", segment, HPGC_SEGMENT_RANDOM_WALKER},
    {"segment shortest path", segment, HPGC_SEGMENT_SHORTEST_PATH},
    {"segment watershed", segment, HPGC_SEGMENT_WATERSHED},
    {"segment power watershed", segment, HPGC_SEGMENT_POWER_WATERSHED},
    {"segment chan-vese", segment, HPGC_SEGMENT_CHAN_VESE, .answers_early = true},
    {"segment colour search", segment, HPGC_SEGMENT_COLOUR_SEARCH, .answers_early = true},
    {"shapes_create", create_shapes},
    {"segment shape", segment, HPGC_SEGMENT_SHAPE, create_shapes, true},
    {"segment_chances", chances, HPGC_SEGMENT_RANDOM_WALKER},
    {"segment_chances power watershed", chances, HPGC_SEGMENT_POWER_WATERSHED},
    {"scribbler_create", create_scribbler, HPGC_SEGMENT_CUT},
    {"scribbler_create grabcut", create_scribbler, HPGC_SEGMENT_GRABCUT},
    {"scribbler_solve", solve_scribbler, HPGC_SEGMENT_CUT, create_scribbler},
    {"scribbler_solve again", solve_scribbler, HPGC_SEGMENT_GRABCUT, painted},
    {"denoise tv", denoise, HPGC_PRIOR_TV},
    {"denoise quadratic", denoise, HPGC_PRIOR_QUADRATIC},
    {"denoise truncated", denoise, HPGC_PRIOR_TRUNCATED_LINEAR},
    {"denoise holes", inpaint},
    {"distance mask", distance, 1},
    {"distance costs", distance, 3},
    {"match chamfer", match, HPGC_SCORE_CHAMFER},
    {"match hausdorff", match, HPGC_SCORE_HAUSDORFF},
    {"pose", pose},
    {"pose_from_costs", pose_from_costs},
    {"draw_pose", draw_pose},
    {"stereo accurate", stereo, HPGC_STEREO_ACCURATE},
    {"stereo classic", stereo, HPGC_STEREO_CLASSIC},
    {"stereo sad", stereo, HPGC_STEREO_SAD},
    {"stereo_stream_create", create_stream},
    {"stereo_stream_next", stereo, HPGC_STEREO_ACCURATE, first_pair},
    {"stereo_score", score},
    {NULL},
};
