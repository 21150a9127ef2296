/* Figures: the built-in ones, and the checks that make a list of parts a tree. */
#include <string.h>
#include <strings.h>

#include "runtime/status.h"
#include "vision/pose.h"

/* The build writes this from the files in figures/. */
#include <figures.h>

/* Sizes and springs stay within this, so that their products fit a float. */
static const double MOST = 1e12;

const hpgc_figure *hpgc_figure_named(const char *name)
{
    for (size_t i = 0; name && i < COUNT_OF(FIGURES); i++)
        if (strcasecmp(name, FIGURES[i].name) == 0)
            return &FIGURES[i].figure;
    return NULL;
}

static hpgc_status check_numbers(const hpgc_part *part)
{
    const struct {
        const char *name;
        double value, least;
    } numbers[] = {
        {"length", part->length, 1 / MOST},      {"width", part->width, 1 / MOST},
        {"anchor", part->anchor[0], -MOST},      {"anchor", part->anchor[1], -MOST},
        {"pivot", part->pivot[0], -MOST},        {"pivot", part->pivot[1], -MOST},
        {"angle", part->angle, -MOST},           {"position_spring", part->position_spring, 0},
        {"angle_spring", part->angle_spring, 0}, {"scale_spring", part->scale_spring, 0},
    };
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        const double value = numbers[i].value, least = numbers[i].least;
        if (!(value >= least && value <= MOST))
            return FAIL(HPGC_INVALID, "the %s of part '%s' is %s (%g); it must be from %g to %g",
                        numbers[i].name, part->name,
                        isnan(value)              ? "NaN"
                        : value < 0 && least >= 0 ? "negative"
                                                  : "out of range",
                        value, least, MOST);
    }
    return HPGC_OK;
}

static int find_part(const skeleton *tree, const char *name)
{
    for (int i = 0; i < tree->count; i++)
        if (strcmp(tree->parts[i].name, name) == 0)
            return i;
    return NO_PART;
}

static hpgc_status link_parts(skeleton *tree)
{
    for (int i = 0; i < tree->count; i++)
        if (!tree->parts[i].name || !*tree->parts[i].name)
            return FAIL(HPGC_INVALID, "part %d has no name", i + 1);
    for (int i = 0; i < tree->count; i++) {
        const hpgc_part *part = &tree->parts[i];
        if (find_part(tree, part->name) != i)
            return FAIL(HPGC_INVALID, "two parts are called '%s'", part->name);
        TRY(check_numbers(part));
        tree->parent[i] = (int16_t)(part->parent ? find_part(tree, part->parent) : NO_PART);
        if (part->parent && tree->parent[i] == NO_PART)
            return FAIL(HPGC_INVALID, "the parent of '%s' is an unknown part, '%s'", part->name,
                        part->parent);
    }
    return HPGC_OK;
}

static hpgc_status order_parts(skeleton *tree)
{
    int root = NO_PART;
    for (int i = 0; i < tree->count; i++) {
        int top = i;
        for (int steps = 0; tree->parent[top] != NO_PART; top = tree->parent[top], steps++) {
            if (steps == tree->count)
                return FAIL(HPGC_INVALID, "the parts form a cycle: '%s' is its own ancestor",
                            tree->parts[top].name);
        }
        if (root != NO_PART && top != root)
            return FAIL(HPGC_INVALID,
                        "neither '%s' nor '%s' has a parent, but a figure is one tree",
                        tree->parts[root].name, tree->parts[top].name);
        root = top;
    }
    int16_t waiting[HPGC_MAX_PARTS] = {(int16_t)root};
    for (int rank = 0, depth = 1; depth; rank++) {
        const int part = tree->order[rank] = waiting[--depth];
        for (int child = tree->count - 1; child >= 0; child--)
            if (tree->parent[child] == part)
                waiting[depth++] = (int16_t)child;
        for (int above = part; above != NO_PART; above = tree->parent[above])
            tree->extent[above]++;
    }
    return HPGC_OK;
}

hpgc_status hpgc_skeleton_of(const hpgc_figure *figure, skeleton *tree)
{
    if (!figure || !figure->parts || figure->count < 1)
        return FAIL(HPGC_INVALID, "the figure has no parts");
    if (figure->count > HPGC_MAX_PARTS)
        return FAIL(HPGC_TOO_LARGE, "the figure has %d parts, and the most is %d", figure->count,
                    HPGC_MAX_PARTS);
    *tree = (skeleton){figure->parts, figure->count};
    TRY(link_parts(tree));
    return order_parts(tree);
}

hpgc_status hpgc_check_figure(const hpgc_figure *figure)
{
    skeleton tree;
    return hpgc_skeleton_of(figure, &tree);
}
