/*
 * NIfTI 1 and 2 in a single file. libnifti2 converts the headers. It prints when one is bad, so
 * they are checked first. NIfTI's axes i, j and k are X, Y and Z, and any later ones are channels.
 */
#include <nifti2_io.h>

#include "formats/deflate.h"
#include "formats/picture_format.h"
#include "runtime/number.h"
#include "runtime/status.h"

/* By hpgc_type. */
static const int DATATYPES[] = {DT_INT8,   DT_UINT8, DT_INT16,  DT_UINT16,  DT_INT32,
                                DT_UINT32, DT_INT64, DT_UINT64, DT_FLOAT32, DT_FLOAT64};

enum { MOST_AXES = 7, EXTENSION_FLAGS = 4, LARGEST_OFFSET = 32 << 20 };

typedef union header {
    nifti_1_header one;
    nifti_2_header two;
    char bytes[sizeof(nifti_2_header) + EXTENSION_FLAGS];
} header;

/* 0 if it is not NIfTI. */
static int version_of(const input *file)
{
    if (file->size >= sizeof(nifti_2_header) &&
        memcmp(file->bytes + offsetof(nifti_2_header, magic), "n+2", 4) == 0)
        return 2;
    return file->size >= sizeof(nifti_1_header) &&
           memcmp(file->bytes + offsetof(nifti_1_header, magic), "n+1", 4) == 0;
}

static bool is_nifti(const input *file)
{
    return version_of(file) != 0;
}

static int colours_in(int datatype)
{
    return datatype == DT_RGB24 ? 3 : datatype == DT_RGBA32 ? 4 : 0;
}

static hpgc_status choose_type(int datatype, hpgc_type *type)
{
    for (*type = 0; *type < COUNT_OF(DATATYPES); ++*type)
        if (DATATYPES[*type] == (colours_in(datatype) ? DT_UINT8 : datatype))
            return HPGC_OK;
    return FAIL(HPGC_INVALID, "the NIfTI's data type (%d) is not an integer, a float or RGB",
                datatype);
}

static hpgc_status check_header(const header *raw, bool two, hpgc_type *type)
{
    const int64_t axes = two ? raw->two.dim[0] : raw->one.dim[0];
    const double offset = two ? (double)raw->two.vox_offset : raw->one.vox_offset;
    const int size = two ? sizeof raw->two : sizeof raw->one;
    if (raw->one.sizeof_hdr != size || axes < 1 || axes > MOST_AXES ||
        !(offset >= 0 && offset <= LARGEST_OFFSET))
        return FAIL(HPGC_INVALID, "the NIfTI header is damaged");
    double voxels = 1;
    for (int axis = 1; axis <= axes; axis++) {
        const int64_t side = two ? raw->two.dim[axis] : raw->one.dim[axis];
        if (side < 1)
            return FAIL(HPGC_INVALID, "the NIfTI header is damaged: axis %d is empty", axis);
        voxels *= (double)side;
    }
    if (voxels > 0x1p56)
        return FAIL(HPGC_TOO_LARGE, "the NIfTI header's size is too large");
    return choose_type(two ? raw->two.datatype : raw->one.datatype, type);
}

static bool is_scaled(const nifti_image *scan)
{
    return !colours_in(scan->datatype) && scan->scl_slope != 0 &&
           (scan->scl_slope != 1 || scan->scl_inter != 0);
}

/* Single precision where that is exact, as for a CT scan's offset. */
static hpgc_type scaled_type(const nifti_image *scan)
{
    const bool exact = scan->nbyper <= 2 && scan->scl_slope == 1 &&
                       scan->scl_inter == trunc(scan->scl_inter) && fabs(scan->scl_inter) < 1 << 23;
    return exact ? HPGC_FLOAT32 : HPGC_FLOAT64;
}

static hpgc_status shape_as(picture *opened, hpgc_type type)
{
    const nifti_image *scan = opened->nifti;
    const int64_t width = scan->nx, height = scan->ndim > 1 ? scan->ny : 1,
                  depth = scan->ndim > 2 ? scan->nz : 1,
                  volumes = scan->nvox / (width * height * depth);
    const int colours = colours_in(scan->datatype);
    if (colours && volumes > 1)
        return FAIL(HPGC_INVALID, "the NIfTI is a series of colour volumes, not one");
    TRY(hpgc_shape_picture(opened, type, depth, height, width, colours ? colours : volumes));
    if (!colours)
        separate_channels(&opened->samples);
    opened->has_alpha = colours == 4;
    opened->image.dimensions = depth > 1 || (scan->ndim > 2 && volumes == 1) ? 3 : 2;
    return HPGC_OK;
}

/* Fills in `nifti`, and the shape of the samples as they are stored. */
static hpgc_status read_header(picture *opened, const input *file, bool *swapped)
{
    const bool two = version_of(file) == 2;
    const int size = two ? sizeof(nifti_2_header) : sizeof(nifti_1_header);
    header raw;
    memcpy(&raw, file->bytes, (size_t)size);
    *swapped = raw.one.sizeof_hdr != size;
    if (*swapped)
        swap_nifti_header(&raw, 1 + two);
    hpgc_type type;
    TRY(check_header(&raw, two, &type));
    nifti_set_debug_level(0);
    nifti_image *scan =
        two ? nifti_convert_n2hdr2nim(raw.two, NULL) : nifti_convert_n1hdr2nim(raw.one, NULL);
    opened->nifti = scan;
    if (!scan)
        return FAIL(HPGC_NO_MEMORY, "out of memory");
    scan->nifti_type = two ? NIFTI_FTYPE_NIFTI2_1 : NIFTI_FTYPE_NIFTI1_1;
    scan->iname_offset = greater(scan->iname_offset, size + EXTENSION_FLAGS);
    if (is_scaled(scan))
        TRY(shape_as(opened, scaled_type(scan))); /* for its limits */
    return shape_as(opened, type);
}

static hpgc_status measure_nifti(picture *opened, const input *start, size_t *size)
{
    bool swapped;
    TRY(read_header(opened, start, &swapped));
    *size = (size_t)((nifti_image *)opened->nifti)->iname_offset + bytes_in(&opened->samples);
    return HPGC_OK;
}

static hpgc_status apply_scale(picture *opened)
{
    const nifti_image *scan = opened->nifti;
    const ptrdiff_t size = scan->nbyper;
    const hpgc_array stored = {opened->samples.data, opened->samples.type, &size};
    const hpgc_type type = scaled_type(scan);
    TRY(shape_as(opened, type));
    TRY(hpgc_allocate_picture(opened));
    for (int64_t i = 0; i < scan->nvox; i++) {
        const double value = number_at(true, &stored, i).real * scan->scl_slope + scan->scl_inter;
        if (type == HPGC_FLOAT32)
            ((float *)opened->decoded)[i] = (float)value;
        else
            ((double *)opened->decoded)[i] = value;
    }
    return HPGC_OK;
}

static hpgc_status read_nifti(picture *opened)
{
    bool swapped;
    TRY(read_header(opened, &opened->file, &swapped));
    const nifti_image *scan = opened->nifti;
    TRY(hpgc_view_samples(opened, (size_t)scan->iname_offset, swapped));
    for (int axis = 0, axes = opened->image.dimensions; axis < axes; axis++)
        opened->image.spacing[axis] = usable_spacing(scan->pixdim[axes - axis]);
    opened->placed = scan->sform_code > 0 || scan->qform_code > 0;
    memcpy(opened->affine, scan->sform_code > 0 ? scan->sto_xyz.m : scan->qto_xyz.m,
           sizeof opened->affine);
    return is_scaled(scan) ? apply_scale(opened) : HPGC_OK;
}

static nifti_image geometry_of(const hpgc_image *image, const picture *like)
{
    if (like && like->nifti)
        return *(const nifti_image *)like->nifti;
    nifti_image scan = {.nifti_type = NIFTI_FTYPE_NIFTI1_1, .dt = 1, .du = 1, .dv = 1, .dw = 1};
    const hpgc_image *spaced = like ? &like->image : image;
    double *steps[] = {&scan.dx, &scan.dy, &scan.dz};
    for (int axis = 0; axis < 3; axis++) {
        const double step =
            axis < spaced->dimensions ? spaced->spacing[spaced->dimensions - 1 - axis] : 0;
        *steps[axis] = step > 0 ? step : 1;
    }
    if (like && like->placed) {
        scan.xyz_units = NIFTI_UNITS_MM;
        scan.qform_code = scan.sform_code = NIFTI_XFORM_SCANNER_ANAT;
        memcpy(scan.sto_xyz.m, like->affine, sizeof like->affine);
        nifti_dmat44_to_quatern(scan.sto_xyz, &scan.quatern_b, &scan.quatern_c, &scan.quatern_d,
                                &scan.qoffset_x, &scan.qoffset_y, &scan.qoffset_z, &scan.dx,
                                &scan.dy, &scan.dz, &scan.qfac);
    }
    return scan;
}

/* Returns the header's size. */
static size_t make_header(const picture_content *content, bool colour, header *raw)
{
    const int64_t *shape = content->samples.shape, channels = shape[CHANNEL_AXIS];
    nifti_image scan = geometry_of(content->image, content->like);
    scan.nx = shape[X_AXIS];
    scan.ny = shape[Y_AXIS];
    scan.nz = shape[Z_AXIS];
    scan.nt = colour ? 1 : channels;
    scan.nu = scan.nv = scan.nw = 1;
    scan.ndim = scan.nt > 1 ? 4 : content->image->dimensions;
    scan.datatype = !colour         ? DATATYPES[content->samples.type]
                    : channels == 3 ? DT_RGB24
                                    : DT_RGBA32;
    nifti_datatype_sizes(scan.datatype, &scan.nbyper, &scan.swapsize);
    scan.scl_slope = 1;
    scan.scl_inter = scan.cal_min = scan.cal_max = 0;
    scan.intent_code = NIFTI_INTENT_NONE;
    scan.intent_name[0] = scan.descrip[0] = scan.aux_file[0] = '\0';

    const bool two = scan.nifti_type == NIFTI_FTYPE_NIFTI2_1 ||
                     greater(greater(scan.nx, scan.ny), greater(scan.nz, scan.nt)) > INT16_MAX;
    scan.iname_offset = (two ? sizeof raw->two : sizeof raw->one) + EXTENSION_FLAGS;
    memset(raw, 0, sizeof *raw);
    if (two) {
        nifti_convert_nim2n2hdr(&scan, &raw->two);
        memcpy(raw->two.magic, "n+2\0\r\n\032\n", sizeof raw->two.magic);
    } else {
        nifti_convert_nim2n1hdr(&scan, &raw->one);
    }
    return (size_t)scan.iname_offset;
}

static void write_packed(void *stream, const uint8_t *bytes, size_t count)
{
    fwrite(bytes, 1, count, stream);
}

static hpgc_status write_gzip(FILE *stream, const header *raw, size_t header_size, const char *body,
                              size_t body_size)
{
    packer *packing = hpgc_new_packer(true, write_packed, stream);
    if (!packing)
        return FAIL(HPGC_NO_MEMORY, "out of memory");
    hpgc_deflate(packing, raw, header_size, false);
    hpgc_deflate(packing, body, body_size, true);
    free(packing);
    return HPGC_OK;
}

static hpgc_status write_nifti(FILE *stream, const void *given)
{
    const picture_content *content = given;
    const tensor *samples = &content->samples;
    const int64_t channels = samples->shape[CHANNEL_AXIS], voxels = elements_in(samples) / channels;
    const nifti_image *model = content->like ? content->like->nifti : NULL;
    const bool colour = samples->type == HPGC_UINT8 && (channels == 3 || channels == 4) &&
                        (model ? colours_in(model->datatype) : content->image->dimensions == 2);
    header raw;
    const size_t size = make_header(content, colour, &raw);

    const tensor series = {samples->data,
                           samples->type,
                           2,
                           {channels, voxels},
                           {samples->strides[CHANNEL_AXIS], samples->strides[X_AXIS]}};
    const bool ready = colour || channels == 1;
    char *packed = ready ? NULL : hpgc_pack_tensor(&series);
    const char *body = ready ? samples->data : packed;
    if (!body)
        return FAIL(HPGC_NO_MEMORY, "out of memory");
    hpgc_status status = HPGC_OK;
    if (hpgc_has_extension(content->path, ".gz")) {
        status = write_gzip(stream, &raw, size, body, bytes_in(samples));
    } else {
        fwrite(&raw, 1, size, stream);
        fwrite(body, 1, bytes_in(samples), stream);
    }
    free(packed);
    return status;
}

const picture_format hpgc_nifti_format = {
    "NIfTI", is_nifti, read_nifti, measure_nifti, {".nii", ".nii.gz"}, write_nifti, .volumes = true,
};
