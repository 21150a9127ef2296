/* NRRD with its data attached, through Teem. Its first axis is the fastest. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <teem/nrrd.h>

#include "formats/gzip.h"
#include "formats/picture_format.h"
#include "formats/words.h"
#include "runtime/status.h"

/* By hpgc_type. */
static const int TYPES[] = {nrrdTypeChar,  nrrdTypeUChar, nrrdTypeShort, nrrdTypeUShort,
                            nrrdTypeInt,   nrrdTypeUInt,  nrrdTypeLLong, nrrdTypeULLong,
                            nrrdTypeFloat, nrrdTypeDouble};

/* Teem copies fields and numbers into buffers of a fixed size. */
enum { LONGEST_FIELD = 400 };

/* No data expands more. A bzip2 block of 46 MB of zeros takes 32 bytes. */
enum { DEFLATE_RATIO = 1032, BZIP2_RATIO = 1500000 };

static bool is_nrrd(const input *file)
{
    return hpgc_input_starts_with(file, "NRRD000");
}

static bool starts_with(const char *line, const char *end, const char *name)
{
    return (size_t)(end - line) >= strlen(name) && strncasecmp(line, name, strlen(name)) == 0;
}

/* Refuses what would make Teem open other files or overrun a buffer, and finds the data. */
static hpgc_status check_header(const input *file, const char **data)
{
    const char *line = file->bytes, *const end = line + file->size;
    for (const char *stop; line < end && *line != '\n' && *line != '\r'; line = stop) {
        for (stop = line; stop < end && *stop != '\n' && *stop != '\r';)
            stop++;
        const char *colon = memchr(line, ':', (size_t)(stop - line));
        const bool free_text = *line == '#' || starts_with(line, stop, "content: ") ||
                               (colon && starts_with(colon, stop, ":="));
        if (starts_with(line, stop, "data file:") || starts_with(line, stop, "datafile:"))
            return FAIL(HPGC_INVALID, "the NRRD's data is in another file; save it as one .nrrd");
        if (memchr(line, 0, (size_t)(stop - line)) || (stop - line > LONGEST_FIELD && !free_text))
            return FAIL(HPGC_INVALID, "the NRRD is damaged: a field is too long or is not text");
        stop += starts_with(stop, end, "\r\n") ? 2 : stop < end;
    }
    if (line == end)
        return FAIL(HPGC_INVALID, "the NRRD is cut short");
    *data = line + 1 + starts_with(line, end, "\r\n");
    return HPGC_OK;
}

static hpgc_status check_data(const picture *opened, const NrrdIoState *state, const char *data)
{
    const char *const end = opened->file.bytes + opened->file.size;
    const size_t size = (size_t)(end - data);
    if (state->encoding->isCompression && (state->byteSkip || state->lineSkip))
        return FAIL(HPGC_INVALID,
                    "the NRRD skips part of its compressed data, which is not supported");
    if (state->encoding == nrrdEncodingBzip2)
        return hpgc_check_samples_fit(opened, BZIP2_RATIO * size);
    if (state->encoding != nrrdEncodingAscii)
        return hpgc_check_samples_fit(opened,
                                      state->encoding->isCompression ? DEFLATE_RATIO * size : size);
    for (int length = 0; data < end; data++) {
        length = is_space(*data) ? 0 : length + 1;
        if (length > LONGEST_FIELD)
            return FAIL(HPGC_INVALID, "the NRRD is damaged: a number is too long");
    }
    return hpgc_check_samples_fit(opened, size * hpgc_type_size(opened->samples.type));
}

static hpgc_status parse(const input *file, Nrrd *nrrd, NrrdIoState *state)
{
    FILE *stream = fmemopen(file->bytes, file->size, "r");
    if (!stream)
        return FAIL(HPGC_NO_MEMORY, "out of memory");
    const bool failed = nrrdRead(nrrd, stream, state);
    fclose(stream);
    if (!failed)
        return HPGC_OK;
    /* The last line has the cause, as "[nrrd] function: cause". */
    char *lines = biffGetDone(NRRD);
    const char *cause = "";
    for (const char *at = lines; at && (at = strstr(at, "[nrrd] ")); at++)
        cause = at + strcspn(at, ":");
    hpgc_set_message("the NRRD is damaged%.*s", (int)strcspn(cause, "\n"), cause);
    free(lines);
    return HPGC_INVALID;
}

/* The axis that is not in space, or `dim` if there is none. */
static unsigned channel_axis(const Nrrd *nrrd)
{
    for (unsigned axis = 0; axis < nrrd->dim; axis++) {
        const NrrdAxisInfo *about = &nrrd->axis[axis];
        if (nrrd->spaceDim
                ? isnan(about->spaceDirection[0]) && !isnan(nrrd->axis[!axis].spaceDirection[0])
                : about->kind != nrrdKindUnknown && !nrrdKindIsDomain(about->kind))
            return axis;
    }
    return nrrd->dim == 4 ? 3 : nrrd->dim;
}

static void place(picture *opened, const Nrrd *nrrd, const NrrdAxisInfo *const axes[3], int count)
{
    const bool posterior = nrrd->space == nrrdSpaceLeftPosteriorSuperior,
               left = posterior || nrrd->space == nrrdSpaceLeftAnteriorSuperior;
    const double signs[] = {left ? -1 : 1, posterior ? -1 : 1, 1};
    opened->placed = count == 3 && nrrd->spaceDim == 3;
    for (int column = 0; column < count; column++) {
        const double *direction = axes[column]->spaceDirection;
        const double length = nrrd->spaceDim ? nrrdSpaceVecNorm(nrrd->spaceDim, direction) : NAN;
        opened->image.spacing[count - 1 - column] =
            usable_spacing(isnan(length) ? axes[column]->spacing : length);
        opened->placed &= usable_spacing(length) > 0;
        for (int row = 0; row < 3; row++)
            opened->affine[row][column] = signs[row] * direction[row];
    }
    for (int row = 0; row < 3; row++)
        opened->affine[row][3] =
            isnan(nrrd->spaceOrigin[row]) ? 0 : signs[row] * nrrd->spaceOrigin[row];
}

static hpgc_status shape_like(picture *opened, const Nrrd *nrrd)
{
    const unsigned channels = channel_axis(nrrd);
    const int count = (int)nrrd->dim - (channels < nrrd->dim);
    if (count < 2 || count > 3)
        return FAIL(HPGC_INVALID,
                    "a picture or volume has 2 or 3 axes in space, but the NRRD has %d", count);
    hpgc_type type = 0;
    while (TYPES[type] != nrrd->type)
        if (++type == COUNT_OF(TYPES))
            return FAIL(HPGC_INVALID, "the NRRD holds blocks, not numbers");

    const NrrdAxisInfo *spatial[3] = {0};
    int64_t shape[PICTURE_AXES] = {1, 1, 1, 1};
    size_t strides[PICTURE_AXES] = {0}, stride = hpgc_type_size(type);
    for (unsigned axis = 0, found = 0; axis < nrrd->dim; stride *= nrrd->axis[axis++].size) {
        const unsigned ours = axis == channels ? CHANNEL_AXIS : X_AXIS - found;
        shape[ours] = (int64_t)nrrd->axis[axis].size;
        strides[ours] = stride;
        if (axis != channels)
            spatial[found++] = &nrrd->axis[axis];
    }
    TRY(hpgc_shape_picture(opened, type, shape[0], shape[1], shape[2], shape[3]));
    for (int axis = 0; axis < PICTURE_AXES; axis++)
        opened->samples.strides[axis] = (ptrdiff_t)strides[axis];
    opened->has_alpha = shape[CHANNEL_AXIS] == 4 && nrrd->axis[channels].kind == nrrdKindRGBAColor;
    opened->image.dimensions = count;
    place(opened, nrrd, spatial, count);
    return HPGC_OK;
}

/* Teem's own gzip reader leaks when the data is damaged. */
static hpgc_status unpack(picture *opened, const char *data, bool swapped)
{
    const size_t size = bytes_in(&opened->samples);
    const hpgc_status status =
        hpgc_gunzip_within(&opened->file, (size_t)(data - opened->file.bytes), size, size);
    if (status == HPGC_TOO_LARGE)
        return FAIL(HPGC_INVALID, "the NRRD is damaged: it has more data than its sizes allow");
    TRY(status);
    return hpgc_view_samples(opened, 0, swapped);
}

/* The header alone comes first, since Teem would allocate whatever it declares. */
static hpgc_status decode(picture *opened, Nrrd *nrrd, NrrdIoState *state)
{
    const char *data;
    TRY(check_header(&opened->file, &data));
    nrrdStateVerboseIO = 0;
    state->skipData = AIR_TRUE;
    TRY(parse(&opened->file, nrrd, state));
    TRY(shape_like(opened, nrrd));
    TRY(check_data(opened, state, data));
    if (state->encoding == nrrdEncodingGzip)
        return unpack(opened, data, state->endian != airMyEndian());
    TRY(parse(&opened->file, nrrd, NULL));
    hpgc_input_close(&opened->file);
    opened->file = (input){nrrd->data, bytes_in(&opened->samples)};
    nrrd->data = NULL;
    return hpgc_view_samples(opened, 0, false);
}

static hpgc_status read_nrrd(picture *opened)
{
    Nrrd *nrrd = nrrdNew();
    NrrdIoState *state = nrrdIoStateNew();
    const hpgc_status status =
        nrrd && state ? decode(opened, nrrd, state) : FAIL(HPGC_NO_MEMORY, "out of memory");
    if (state)
        nrrdIoStateNix(state);
    nrrdNuke(nrrd);
    return status;
}

const picture_format hpgc_nrrd_format = {"NRRD", is_nrrd, read_nrrd};
