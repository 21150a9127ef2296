/* hpgc stereo */
#include "cli/stereo.h"

#include <math.h>

#include "cli/model.h"
#include "runtime/status.h"

static const char *preset_name(unsigned preset)
{
    static const char *const names[] = {"accurate", "fast", "classic", "sad"};
    return preset < COUNT_OF(names) ? names[preset] : NULL;
}

static const char *cost_name(unsigned cost)
{
    static const char *const names[] = {"preset",     "absolute", "squared",  "bt",
                                        "bt-squared", "census",   "ad-census"};
    return cost < COUNT_OF(names) ? names[cost] : NULL;
}

static const char *smoothness_name(unsigned smoothness)
{
    static const char *const names[] = {"preset", "none", "potts", "linear"};
    return smoothness < COUNT_OF(names) ? names[smoothness] : NULL;
}

static const char *occlusions_name(unsigned occlusions)
{
    static const char *const names[] = {"preset", "ignore", "fill", "mark"};
    return occlusions < COUNT_OF(names) ? names[occlusions] : NULL;
}

static hpgc_status parse_toggle(const setting *self, const char *text, void *field)
{
    bool wanted;
    TRY(parse_switch(self, text, &wanted));
    *(hpgc_toggle *)field = wanted ? HPGC_TOGGLE_YES : HPGC_TOGGLE_NO;
    return HPGC_OK;
}

static hpgc_status parse_point(const setting *self, const char *text, void *field)
{
    if (read_numbers(text, field, 2) != 2)
        return FAIL(HPGC_INVALID, "%s must be X,Y, not '%s'", self->name, text);
    return HPGC_OK;
}

#define AT(field) offsetof(stereo_settings, field)

static const setting MATCHING_OPTIONS[] = {
    {"disparities", 'd', "N", parse_count, AT(matching.disparities), "how many to try; required"},
    {"min-disparity", 0, "N", parse_integer, AT(matching.min_disparity), "the first of them (0)"},
    {"preset", 'p', "NAME", parse_choice, AT(matching.preset),
     "accurate (default), fast, classic, or sad: block matching", preset_name},
    {"cost", 0, "NAME", parse_choice, AT(matching.cost),
     "absolute, squared, bt, bt-squared, census or ad-census", cost_name},
    {"cost-limit", 0, "N", parse_count, AT(matching.cost_limit), "the most that a pixel can cost"},
    {"window", 0, "N", parse_count, AT(matching.window),
     "sum costs over NxN, in place of edge-aware means"},
    {"smoothness", 0, "NAME", parse_choice, AT(matching.smoothness), "none, potts or linear",
     smoothness_name},
    {"lambda", 0, "W", parse_count, AT(matching.weight), "its weight, in units of the cost"},
    {"truncation", 0, "T", parse_count, AT(matching.truncation), "where linear stops rising (6)"},
    {"contrast", 0, "YES|NO", parse_toggle, AT(matching.contrast),
     "weigh it less across edges in the picture"},
    {"occlusions", 0, "HOW", parse_choice, AT(matching.occlusions),
     "fill or mark what fails a left-right check, or ignore", occlusions_name},
    {"median", 0, "YES|NO", parse_toggle, AT(matching.median), "a weighted median at jumps"},
    {"subpixel", 0, "YES|NO", parse_toggle, AT(matching.subpixel), "find fractions of a pixel"},
    {NULL},
};

static const setting FILE_OPTIONS[] = {
    {"preview", 0, "FILE", parse_output, AT(paths[PREVIEW_FILE]), "write disparities as colours"},
    {"occluded", 0, "FILE", parse_output, AT(paths[OCCLUDED_FILE]),
     "write a mask of what failed the check"},
    {"depth", 0, "FILE", parse_output, AT(paths[DEPTH_FILE]), "write focal x baseline / disparity"},
    {"cloud", 0, "FILE", parse_output, AT(paths[CLOUD_FILE]), "write coloured points as .ply"},
    {"focal", 0, "F", parse_positive, AT(rig.focal), "the focal length, in pixels"},
    {"baseline", 0, "B", parse_positive, AT(rig.baseline), "between the cameras, in depth's unit"},
    {"offset", 0, "D", parse_real, AT(rig.offset), "add to disparities for depth (doffs)"},
    {"centre", 0, "X,Y", parse_point, AT(rig.centre), "the left principal point (the middle)"},
    {"truth", 0, "FILE", parse_input, AT(paths[TRUTH_FILE]),
     "report the percentages of bad pixels: nonocc, all, disc"},
    {"truth-scale", 0, "S", parse_positive, AT(truth_scale),
     "divide its values by S (1; 256 for a 16-bit .png)"},
    {"threshold", 0, "T", parse_positive, AT(threshold), "a pixel is bad if wrong by more (1)"},
    {"masks", 0, "FOLDER", parse_input, AT(masks),
     "has nonocc.png, all.png and disc.png (made from the truth)"},
    {"errors", 0, "FILE", parse_output, AT(paths[ERRORS_FILE]), "write the map of bad pixels"},
    {"frames", 0, "N", parse_count, AT(frames), "match N frames, whose paths have a %d or %04d"},
    {"first-frame", 0, "N", parse_whole, AT(first_frame), "the number of the first (0)"},
    {NULL},
};

/* One pass over the frames. */
typedef struct sequence {
    hpgc_stereo_stream *stream; /* NULL for a single pair */
    stereo_frame frame;
    hpgc_stereo_result latest, sum;
    double seconds, percent[HPGC_REGIONS];
} sequence;

static hpgc_status match(void *context, const hpgc_options *options)
{
    sequence *self = context;
    const stereo_frame *frame = &self->frame;
    const hpgc_image *left = &frame->inputs[LEFT_FILE].image,
                     *right = &frame->inputs[RIGHT_FILE].image;
    if (self->stream)
        return hpgc_stereo_stream_next(self->stream, left, right, &frame->given->matching, options,
                                       frame->disparity, frame->occluded, &self->latest);
    return hpgc_stereo(left, right, &frame->given->matching, options, frame->disparity,
                       frame->occluded, &self->latest);
}

static hpgc_status run_frame(const stereo_settings *given, int index, bool writes, sequence *self)
{
    settings once = given->common;
    hpgc_stereo_errors errors = {0};
    double seconds;
    once.repeat = 1;
    TRY(open_frame(given, index, &self->frame));
    TRY(time_repeats(&once, match, self, &seconds));
    if (writes)
        TRY(finish_frame(&self->frame, &errors));
    self->seconds += seconds;
    self->sum.energy += self->latest.energy;
    self->sum.bound += self->latest.bound;
    self->sum.gap += self->latest.gap;
    self->sum.occluded += self->latest.occluded;
    self->sum.cuts += self->latest.cuts;
    for (int region = 0; region < HPGC_REGIONS; region++)
        self->percent[region] += errors.percent[region] / (double)greater(given->frames, 1);
    return HPGC_OK;
}

static hpgc_status run_sequence(const stereo_settings *given, bool writes, sequence *self)
{
    hpgc_status status = HPGC_OK;
    *self = (sequence){NULL};
    if (given->frames > 1)
        TRY(hpgc_stereo_stream_create(&given->common.run, &self->stream));
    for (int index = 0; index < greater(given->frames, 1) && status == HPGC_OK; index++) {
        status = run_frame(given, index, writes, self);
        close_frame(&self->frame);
    }
    hpgc_stereo_stream_free(self->stream);
    return status;
}

static hpgc_status check_settings(const settings *chosen)
{
    const stereo_settings *given = (const stereo_settings *)chosen;
    const char *const *paths = given->paths;
    if ((paths[DEPTH_FILE] || paths[CLOUD_FILE]) && given->rig.focal * given->rig.baseline == 0)
        return FAIL(HPGC_INVALID, "--depth and --cloud need --focal and --baseline");
    if ((paths[ERRORS_FILE] || given->masks) && !paths[TRUTH_FILE])
        return FAIL(HPGC_INVALID, "--errors and --masks need --truth");
    if (!given->matching.disparities)
        return FAIL(HPGC_INVALID,
                    "give --disparities: more than the nearest thing's shift in pixels");
    return HPGC_OK;
}

static hpgc_status run_stereo(const settings *chosen, json_t *report)
{
    const stereo_settings *given = (const stereo_settings *)chosen;
    sequence self;
    double seconds = INFINITY;
    int rounds = chosen->repeat;
    TRY(check_frames(given));
    do {
        TRY(run_sequence(given, rounds <= 1, &self));
        seconds = fmin(seconds, self.seconds);
    } while (--rounds > 0);

    json_object_set_new(report, "preset", json_string(preset_name(given->matching.preset)));
    json_object_set_new(report, "energy", json_integer(self.sum.energy));
    report_gap(report, self.sum.bound, self.sum.gap);
    json_object_set_new(report, "occluded", json_integer(self.sum.occluded));
    for (int region = 0; given->paths[TRUTH_FILE] && region < HPGC_REGIONS; region++)
        json_object_set_new(report, REGION_NAMES[region], json_real(self.percent[region]));
    if (given->frames)
        json_object_set_new(report, "frames", json_integer(given->frames));
    json_object_set_new(report, "cuts", json_integer(self.sum.cuts));
    json_object_set_new(report, "peak_bytes", json_integer((json_int_t)self.latest.peak_bytes));
    json_object_set_new(report, "threads", json_integer(self.latest.threads));
    json_object_set_new(report, "seconds", json_real(seconds));
    return HPGC_OK;
}

const command STEREO_COMMAND = {
    "stereo",
    {"left", "right"},
    "Find disparities and depths from two pictures",
    "The pictures are rectified: left pixel (x, y) shows what right pixel (x - d, y) does.\n"
    "Options that are left out take the preset's values. The method is expansion, of\n"
    "which accurate makes one cycle unless --cycles asks for more.\n\n"
    "-o writes d in pixels as .pfm, .npy or .tif, or 256 d as a 16-bit .png.\n\n"
    "Example: hpgc stereo left.png right.png --disparities 64 -o d.pfm --preview d.png",
    {{MATCHING_OPTIONS},
     {FILE_OPTIONS},
     {SEARCH_OPTIONS, AT(matching.search)},
     {SCHEDULER_OPTIONS},
     {RUNTIME_OPTIONS}},
    sizeof(stereo_settings),
    run_stereo,
    print_members,
    .check = check_settings,
};
