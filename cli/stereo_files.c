/* The files of one frame of `hpgc stereo`. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/stereo.h"
#include "formats/output.h"
#include "formats/ply.h"
#include "vision/stereo.h"

const char *const REGION_NAMES[] = {"nonocc", "all", "disc"};

enum { PNG_SCALE = 256 }; /* KITTI's: 16 bits, with 0 for unknown */

/* Puts the number in place of a %d or %04d. False if there is none. */
static bool number_path(const char *pattern, int64_t frame, char path[PATH_MAX])
{
    for (const char *mark = strchr(pattern, '%'); mark; mark = strchr(mark + 1, '%')) {
        const size_t digits = strspn(mark + 1, "0123456789");
        if (digits <= 2 && mark[1 + digits] == 'd') {
            snprintf(path, PATH_MAX, "%.*s%0*lld%s", (int)(mark - pattern), pattern,
                     (int)strtol(mark + 1, NULL, 10), (long long)frame, mark + digits + 2);
            return true;
        }
    }
    return false;
}

static hpgc_status name_files(const stereo_settings *given, int index, stereo_frame *frame)
{
    for (int file = 0; file < STEREO_FILES; file++) {
        const bool mask = file >= MASK_FILES && file < STEREO_INPUTS;
        const char *pattern = file <= RIGHT_FILE       ? given->common.operands[file]
                              : file == DISPARITY_FILE ? given->common.output
                              : mask                   ? given->masks
                                                       : given->paths[file];
        char *path = frame->paths[file];
        if (!pattern)
            continue;
        if (strlen(pattern) > PATH_MAX - 128)
            return FAIL(HPGC_INVALID, "a path is too long: %.60s...", pattern);
        if (!given->frames || !number_path(pattern, (int64_t)given->first_frame + index, path)) {
            if (given->frames > 1 && (file <= RIGHT_FILE || file >= STEREO_INPUTS))
                return FAIL(HPGC_INVALID, "%s needs a %%d or %%04d for the frame's number",
                            pattern);
            snprintf(path, PATH_MAX, "%s", pattern);
        }
        if (mask)
            snprintf(path + strlen(path), 16, "/%s.png", REGION_NAMES[file - MASK_FILES]);
    }
    return HPGC_OK;
}

/* Counts the inputs of all frames, and lists them unless `inputs` is NULL. */
static hpgc_status list_inputs(const stereo_settings *given, file_identity *inputs, size_t *count)
{
    stereo_frame frame = {given};
    *count = 0;
    for (int index = 0; index < greater(given->frames, 1); index++) {
        TRY(name_files(given, index, &frame));
        for (int file = 0; file < STEREO_INPUTS; file++) {
            const char *path = frame.paths[file];
            if (*path && !identify_file(path, inputs ? &inputs[*count] : &(file_identity){0}))
                return FAIL(HPGC_IO, "%s: %s", path, strerror(errno));
            *count += *path != '\0';
        }
    }
    return HPGC_OK;
}

static hpgc_status spare_inputs(const stereo_settings *given, file_identity *inputs)
{
    stereo_frame frame = {given};
    file_identity output;
    size_t count;
    TRY(list_inputs(given, inputs, &count));
    qsort(inputs, count, sizeof *inputs, compare_files);
    for (int index = 0; index < greater(given->frames, 1); index++) {
        TRY(name_files(given, index, &frame));
        for (int file = STEREO_INPUTS; file < STEREO_FILES; file++)
            if (identify_file(frame.paths[file], &output) &&
                bsearch(&output, inputs, count, sizeof *inputs, compare_files))
                return refuse_as_input(frame.paths[file]);
    }
    return HPGC_OK;
}

hpgc_status check_frames(const stereo_settings *given)
{
    size_t count;
    TRY(list_inputs(given, NULL, &count));
    file_identity *inputs = calloc(count + 1, sizeof *inputs);
    const hpgc_status status =
        inputs ? spare_inputs(given, inputs) : FAIL(HPGC_NO_MEMORY, "out of memory");
    free(inputs);
    return status;
}

static hpgc_image picture_of(const stereo_frame *frame, const void *data, hpgc_type type,
                             int channels)
{
    const int64_t *shape = frame->inputs[LEFT_FILE].image.shape;
    return (hpgc_image){2, {shape[0], shape[1]}, channels, {data, type}};
}

/* What an output holds, with `spare` as its data. */
static hpgc_image output_of(const stereo_frame *frame, enum stereo_file file)
{
    const bool whole = file == DISPARITY_FILE && hpgc_has_extension(frame->paths[file], ".png");
    const bool real = file == DISPARITY_FILE || file == DEPTH_FILE;
    return picture_of(frame, frame->spare,
                      whole  ? HPGC_UINT16
                      : real ? HPGC_FLOAT32
                             : HPGC_UINT8,
                      file == PREVIEW_FILE ? 3 : 1);
}

static hpgc_status check_output(const stereo_frame *frame, enum stereo_file file)
{
    const char *path = frame->paths[file];
    const hpgc_matching *matching = &frame->given->matching;
    const hpgc_image output = output_of(frame, file);
    if (output.values.type == HPGC_UINT16 &&
        (matching->min_disparity < 0 ||
         matching->disparities > PNG_SCALE - matching->min_disparity))
        return FAIL(HPGC_INVALID, "%s can hold disparities from 0 to 255 only; use .pfm or .npy",
                    path);
    if (file != CLOUD_FILE)
        return hpgc_check_picture_path(path, &output);
    return hpgc_has_extension(path, ".ply") ? HPGC_OK
                                            : FAIL(HPGC_INVALID, "%s must end in .ply", path);
}

hpgc_status open_frame(const stereo_settings *given, int index, stereo_frame *frame)
{
    *frame = (stereo_frame){given};
    TRY(name_files(given, index, frame));
    for (int file = 0; file < STEREO_INPUTS; file++) {
        if (!*frame->paths[file])
            continue;
        TRY(hpgc_picture_open(frame->paths[file], &frame->inputs[file]));
        if (hpgc_check_same_geometry(&frame->inputs[LEFT_FILE], &frame->inputs[file]) != HPGC_OK)
            return FAIL(HPGC_INVALID, "%s and %s: %s", frame->paths[LEFT_FILE], frame->paths[file],
                        hpgc_error_message());
    }
    for (int file = STEREO_INPUTS; file < STEREO_FILES; file++)
        if (*frame->paths[file])
            TRY(check_output(frame, file));
    const int64_t *shape = frame->inputs[LEFT_FILE].image.shape;
    frame->pixels = shape[0] * shape[1];
    frame->disparity = calloc((size_t)frame->pixels, 5 * sizeof(float) + 1);
    if (!frame->disparity)
        return FAIL(HPGC_NO_MEMORY, "out of memory for the disparities");
    frame->spare = frame->disparity + frame->pixels;
    frame->occluded = (uint8_t *)(frame->spare + 4 * frame->pixels);
    return HPGC_OK;
}

void close_frame(stereo_frame *frame)
{
    for (int file = 0; file < STEREO_INPUTS; file++)
        hpgc_picture_close(&frame->inputs[file]);
    free(frame->disparity);
}

static hpgc_status write_spare(const stereo_frame *frame, enum stereo_file file)
{
    const hpgc_image output = output_of(frame, file);
    return *frame->paths[file] ? hpgc_write_picture(frame->paths[file], &output, NULL) : HPGC_OK;
}

static hpgc_status write_disparities(const stereo_frame *frame)
{
    uint16_t *whole = (uint16_t *)frame->spare;
    if (output_of(frame, DISPARITY_FILE).values.type == HPGC_FLOAT32)
        memcpy(frame->spare, frame->disparity, (size_t)frame->pixels * sizeof(float));
    else
        for (int64_t i = 0; i < frame->pixels; i++)
            whole[i] = isnan(frame->disparity[i])
                           ? 0
                           : (uint16_t)greater(1, lroundf(PNG_SCALE * frame->disparity[i]));
    return write_spare(frame, DISPARITY_FILE);
}

static hpgc_status write_cloud(const stereo_frame *frame, const hpgc_image *map)
{
    uint8_t *colours = (uint8_t *)(frame->spare + 3 * frame->pixels);
    TRY(hpgc_stereo_depth(map, &frame->given->rig, NULL, frame->spare));
    TRY(hpgc_colours_of(&frame->inputs[LEFT_FILE].image, colours));
    return hpgc_write_ply(frame->paths[CLOUD_FILE],
                          &(point_cloud){frame->pixels, frame->spare, colours});
}

static hpgc_status score(const stereo_frame *frame, const hpgc_image *map,
                         hpgc_stereo_errors *errors)
{
    const stereo_settings *given = frame->given;
    hpgc_stereo_truth truth = {frame->inputs[TRUTH_FILE].image, given->truth_scale,
                               given->threshold};
    if (truth.scale == 0 && truth.disparity.values.type == HPGC_UINT16 &&
        hpgc_has_extension(frame->paths[TRUTH_FILE], ".png"))
        truth.scale = PNG_SCALE;
    for (int region = 0; region < HPGC_REGIONS; region++)
        truth.masks[region] = frame->inputs[MASK_FILES + region].image;
    TRY(hpgc_stereo_score(map, &truth, NULL, (uint8_t *)frame->spare, errors));
    if (!errors->pixels[HPGC_ALL])
        return FAIL(HPGC_INVALID, "%s leaves no pixel to score", frame->paths[TRUTH_FILE]);
    return write_spare(frame, ERRORS_FILE);
}

hpgc_status finish_frame(const stereo_frame *frame, hpgc_stereo_errors *errors)
{
    const hpgc_matching *matching = &frame->given->matching;
    const hpgc_image map = picture_of(frame, frame->disparity, HPGC_FLOAT32, 1);
    uint8_t *bytes = (uint8_t *)frame->spare;
    if (*frame->paths[TRUTH_FILE])
        TRY(score(frame, &map, errors));
    TRY(write_disparities(frame));
    for (int64_t i = 0; i < frame->pixels; i++)
        bytes[i] = frame->occluded[i] ? UINT8_MAX : 0;
    TRY(write_spare(frame, OCCLUDED_FILE));
    if (*frame->paths[PREVIEW_FILE])
        TRY(hpgc_stereo_preview(&map, matching->min_disparity,
                                matching->min_disparity + matching->disparities - 1, bytes));
    TRY(write_spare(frame, PREVIEW_FILE));
    if (*frame->paths[DEPTH_FILE])
        TRY(hpgc_stereo_depth(&map, &frame->given->rig, frame->spare, NULL));
    TRY(write_spare(frame, DEPTH_FILE));
    return *frame->paths[CLOUD_FILE] ? write_cloud(frame, &map) : HPGC_OK;
}
