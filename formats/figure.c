#include "formats/figure.h"

#include <stdlib.h>

#include "formats/input.h"
#include "runtime/status.h"

static hpgc_status read_part(json_t *object, size_t index, hpgc_part *part)
{
    json_error_t error;
    if (json_is_null(json_object_get(object, "parent")))
        json_object_del(object, "parent");
    if (json_unpack_ex(
            object, &error, JSON_STRICT, "{s:s, s?s, s:F, s:F, s?[FF], s?[FF], s?F, s?F, s?F, s?F}",
            "name", &part->name, "parent", &part->parent, "length", &part->length, "width",
            &part->width, "anchor", &part->anchor[0], &part->anchor[1], "pivot", &part->pivot[0],
            &part->pivot[1], "angle", &part->angle, "position_spring", &part->position_spring,
            "angle_spring", &part->angle_spring, "scale_spring", &part->scale_spring) != 0)
        return FAIL(HPGC_INVALID, "part %zu ('%s'): %s", index + 1, part->name ? part->name : "",
                    error.text);
    return HPGC_OK;
}

static hpgc_status read_figure(const input *file, figure_file *opened)
{
    const char *text = text_of_input(file);
    json_error_t error;
    json_t *parts;
    int either_way = false;
    opened->document =
        json_loadb(text, file->size - (size_t)(text - file->bytes), JSON_REJECT_DUPLICATES, &error);
    if (!opened->document)
        return FAIL(HPGC_INVALID, "line %d is not JSON in UTF-8: %s", error.line, error.text);
    if (json_unpack_ex(opened->document, &error, JSON_STRICT, "{s:o, s?b}", "parts", &parts,
                       "either_way", &either_way) != 0)
        return FAIL(HPGC_INVALID, "%s", error.text);
    if (!json_is_array(parts))
        return FAIL(HPGC_INVALID, "'parts' is not a list");
    const size_t count = json_array_size(parts);
    if (!(opened->parts = calloc(count + 1, sizeof *opened->parts)))
        return FAIL(HPGC_NO_MEMORY, "out of memory for the parts");
    for (size_t i = 0; i < count; i++)
        TRY(read_part(json_array_get(parts, i), i, &opened->parts[i]));
    opened->figure = (hpgc_figure){opened->parts, (int)count, either_way};
    return hpgc_check_figure(&opened->figure);
}

hpgc_status hpgc_figure_open(const char *path, figure_file *opened)
{
    input file = {0};
    *opened = (figure_file){0};
    hpgc_status status = hpgc_input_open(path, &file);
    if (status == HPGC_OK)
        status = read_figure(&file, opened);
    hpgc_input_close(&file);
    return status == HPGC_OK ? status : FAIL(status, "%s: %s", path, hpgc_error_message());
}

void hpgc_figure_close(figure_file *opened)
{
    json_decref(opened->document);
    free(opened->parts);
}
