#include "formats/labels.h"

#include <png.h>
#include <stdlib.h>

#include "formats/npy.h"
#include "runtime/number.h"
#include "runtime/status.h"

/* The tensor comes first, so that this is the content that hpgc_write_npy takes too. */
typedef struct label_file {
    tensor labels;
    int count;
    uint8_t *row; /* for a picture */
} label_file;

static int label_at(const tensor *labels, int64_t i)
{
    return (int)number_at(false, &(hpgc_array){labels->data, labels->type}, i).whole;
}

/* One line for each row; a single row is written as a column. */
static hpgc_status write_table(FILE *stream, const tensor *labels, char separator)
{
    const int64_t width = labels->rank > 1 ? labels->shape[labels->rank - 1] : 1;
    for (int64_t i = 0, count = elements_in(labels); i < count; i++) {
        const int label = label_at(labels, i);
        if (label < 10)
            putc_unlocked('0' + label, stream);
        else
            fprintf(stream, "%d", label);
        putc_unlocked((i + 1) % width ? separator : '\n', stream);
    }
    return HPGC_OK;
}

static hpgc_status write_text(FILE *stream, const void *labels)
{
    return write_table(stream, labels, ' ');
}

static hpgc_status write_csv(FILE *stream, const void *labels)
{
    return write_table(stream, labels, ',');
}

static void on_png_error(png_structp png, png_const_charp message)
{
    hpgc_set_message("%s", message);
    png_longjmp(png, 1);
}

static void on_png_warning(png_structp png, png_const_charp message)
{
    (void)png;
    (void)message;
}

static void encode_png(png_structp png, png_infop info, const label_file *file)
{
    const tensor *labels = &file->labels;
    png_set_IHDR(png, info, (png_uint_32)lesser(labels->shape[1], UINT32_MAX),
                 (png_uint_32)lesser(labels->shape[0], UINT32_MAX), 8, PNG_COLOR_TYPE_GRAY,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png, info);
    for (int64_t y = 0, width = labels->shape[1]; y < labels->shape[0]; y++) {
        for (int64_t x = 0; x < width; x++)
            file->row[x] =
                (uint8_t)(label_at(labels, y * width + x) * 255 / greater(file->count - 1, 1));
        png_write_row(png, file->row);
    }
    png_write_end(png, NULL);
}

static hpgc_status try_png(png_structp png, png_infop info, FILE *stream, const label_file *file)
{
    if (setjmp(png_jmpbuf(png)))
        return HPGC_IO;
    png_init_io(png, stream);
    encode_png(png, info, file);
    return HPGC_OK;
}

/* From black for label 0 to white for the last. */
static hpgc_status write_png(FILE *stream, const void *content)
{
    label_file file = *(const label_file *)content;
    file.row = malloc((size_t)file.labels.shape[1]);
    png_structp png =
        png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, on_png_error, on_png_warning);
    png_infop info = png_create_info_struct(png);
    const hpgc_status status = info && file.row ? try_png(png, info, stream, &file)
                                                : FAIL(HPGC_NO_MEMORY, "out of memory");
    png_destroy_write_struct(&png, &info);
    free(file.row);
    return status;
}

static const struct format {
    const char *extension;
    writer *write;
    int only_rank;
} FORMATS[] = {
    {".npy", hpgc_write_npy},
    {".txt", write_text},
    {".csv", write_csv},
    {".png", write_png, 2},
};

static hpgc_status find_format(const char *path, int rank, const struct format **found)
{
    for (*found = FORMATS; *found < FORMATS + COUNT_OF(FORMATS); ++*found) {
        if (!hpgc_has_extension(path, (*found)->extension))
            continue;
        if ((*found)->only_rank && (*found)->only_rank != rank)
            return FAIL(HPGC_INVALID, "cannot write %s: only a 2D grid's labels make a picture",
                        path);
        return HPGC_OK;
    }
    return FAIL(HPGC_INVALID, "cannot write %s: labels go in .npy, .txt, .csv or .png", path);
}

hpgc_status hpgc_check_labels_path(const char *path, int rank)
{
    const struct format *format;
    return find_format(path, rank, &format);
}

hpgc_status hpgc_write_labels(const char *path, const tensor *labels, int count)
{
    const struct format *format;
    TRY(find_format(path, labels->rank, &format));
    return hpgc_write_file(path, format->write, &(label_file){*labels, count});
}
