#include "formats/report_charts.h"

#include <math.h>

#include "formats/report_tables.h"

enum { WIDTH = 960, LEFT = 70, PLOT = 840, TOP = 12, FOOT = 40 };

static void open_chart(FILE *stream, int height, const char *label)
{
    fprintf(stream, "<svg viewBox='0 0 %d %d' role='img' aria-label='%s'>\n", WIDTH, height, label);
}

static void put_label(FILE *stream, double x, double y, const char *anchor, const char *text)
{
    fprintf(stream, "<text x='%.1f' y='%.1f' text-anchor='%s'>%s</text>\n", x, y, anchor, text);
}

static void put_key(FILE *stream, int colour, const char *name)
{
    fprintf(stream, "<span><i class='c%d'></i>%s</span>\n", colour % CHART_COLOURS, name);
}

static void close_with_kinds(FILE *stream)
{
    fputs("</svg>\n<p class='key'>", stream);
    for (hpgc_operation kind = 0; kind < HPGC_OPERATIONS; kind++)
        put_key(stream, (int)kind, hpgc_operation_name(kind));
    fputs("</p>\n", stream);
}

/* One, two or five times a power of ten, which goes into `length` from two to five times. */
static double tick_step(double length)
{
    if (!(length > 0))
        return 1;
    const double power = pow(10, floor(log10(length / 2))), ratio = length / 2 / power;
    return power * (ratio >= 5 ? 5 : ratio >= 2 ? 2 : 1);
}

static void draw_bar(FILE *stream, int y, const char *name, const hpgc_operations *own, double all)
{
    enum { HEIGHT = 24, ROOM_FOR_TEXT = 40 };
    double x = LEFT;
    put_label(stream, LEFT - 8, y + 16, "end", name);
    for (hpgc_operation kind = 0; kind < HPGC_OPERATIONS; kind++) {
        const double part = (double)own->of[kind] / all, width = PLOT * part;
        const figure_text count = hpgc_format_number((double)own->of[kind], AS_COUNT);
        fprintf(stream,
                "<rect class='c%u' x='%.1f' y='%d' width='%.1f' height='%d'>"
                "<title>%s, %s: %s</title></rect>\n",
                kind, x, y, width, HEIGHT, name, hpgc_operation_name(kind), count.text);
        if (width >= ROOM_FOR_TEXT)
            fprintf(stream, "<text class='inside' x='%.1f' y='%d'>%.0f%%</text>\n", x + width / 2,
                    y + 16, 100 * part);
        x += width;
    }
    const figure_text sum = hpgc_format_number((x - LEFT) / PLOT, AS_PERCENT);
    put_label(stream, x + 6, y + 16, "start", sum.text);
}

void hpgc_draw_operations(FILE *stream, const hpgc_counts *counts)
{
    enum { PITCH = 30 };
    const double all = (double)greater(1, hpgc_operations_total(&counts->operations));
    open_chart(stream, 2 * TOP + PITCH * (1 + HPGC_STAGES), "Operations by stage and kind");
    draw_bar(stream, TOP, "all", &counts->operations, all);
    for (hpgc_stage stage = 0; stage < HPGC_STAGES; stage++)
        draw_bar(stream, 2 * TOP + PITCH * (1 + (int)stage), hpgc_stage_name(stage),
                 &counts->stages[stage], all);
    close_with_kinds(stream);
}

/* The mean of up to `group` moves, from `first` on. */
static hpgc_operations mean_move(const hpgc_profile *profile, int first, int group)
{
    const int count = (int)lesser(group, profile->move_count - first);
    hpgc_operations mean = {{0}};
    for (int kind = 0; kind < HPGC_OPERATIONS; kind++) {
        for (int i = first; i < first + count; i++)
            mean.of[kind] += profile->moves[i].operations.of[kind];
        mean.of[kind] /= greater(count, 1);
    }
    return mean;
}

void hpgc_draw_moves(FILE *stream, const hpgc_profile *profile)
{
    enum { HEIGHT = 200, MOST_COLUMNS = 168, WIDEST = 40, LABEL_WIDTH = 60 };
    const int moves = profile->move_count, group = (int)divide_up(moves, MOST_COLUMNS);
    const double pitch = fmin((double)PLOT / (double)divide_up(moves, group), WIDEST);
    double most = 1, labelled = -LABEL_WIDTH;
    for (int i = 0; i < moves; i += group) {
        const hpgc_operations own = mean_move(profile, i, group);
        most = fmax(most, (double)hpgc_operations_total(&own));
    }
    open_chart(stream, HEIGHT + FOOT, "Operations in each move");
    for (int tick = 0; tick * tick_step(most) <= most; tick++) {
        const double count = tick * tick_step(most), y = TOP + HEIGHT * (1 - count / most);
        fprintf(stream, "<path class='rule' d='M%d %.1fh%d'/>", LEFT, y, PLOT);
        put_label(stream, LEFT - 4, y + 4, "end", hpgc_format_number(count, AS_ROUGH).text);
    }
    for (int i = 0, cycle = 0; i < moves; i += group) {
        const hpgc_operations own = mean_move(profile, i, group);
        const double x = LEFT + pitch * i / group;
        double y = TOP + HEIGHT;
        for (int kind = 0; kind < HPGC_OPERATIONS; kind++) {
            const double height = HEIGHT * (double)own.of[kind] / most;
            y -= height;
            fprintf(stream, "<rect class='c%d' x='%.1f' y='%.1f' width='%.1f' height='%.1f'/>\n",
                    kind, x, y, 0.85 * pitch, height);
        }
        if (profile->moves[i].cycle != cycle && x >= labelled + LABEL_WIDTH) {
            labelled = x;
            fprintf(stream, "<text x='%.1f' y='%d'>cycle %d</text>\n", x, TOP + HEIGHT + 20,
                    profile->moves[i].cycle);
        }
        cycle = profile->moves[i].cycle;
    }
    close_with_kinds(stream);
}

enum { CURVES = 2, CURVES_HEIGHT = 280 };

/* Both axes are logarithmic, and their ends are powers of two. */
typedef struct plot {
    FILE *stream;
    const hpgc_profile *profile;
    bool in_operations;
    int right, low, high;
} plot;

static double speedup_of(const plot *self, const hpgc_scaling *row, int curve)
{
    const hpgc_counts *counts = &self->profile->counts;
    if (!self->in_operations)
        return curve ? row->over_serial : row->speedup;
    const int64_t whole =
        curve ? counts->serial_operations : hpgc_operations_total(&counts->operations);
    return (double)greater(1, whole) / (double)greater(1, row->path_operations);
}

static double across(const plot *self, double octave)
{
    return LEFT + PLOT * octave / self->right;
}

static double down(const plot *self, double octave)
{
    return TOP + CURVES_HEIGHT * (self->high - octave) / (self->high - self->low);
}

static void draw_axes(const plot *self)
{
    for (int octave = self->low; octave <= self->high; octave++) {
        fprintf(self->stream,
                "<path class='rule' d='M%d %.1fh%d'/>"
                "<text x='%d' y='%.1f' text-anchor='end'>%gx</text>\n",
                LEFT, down(self, octave), PLOT, LEFT - 12, down(self, octave) + 4, exp2(octave));
    }
    for (int octave = 0; octave <= self->right; octave++)
        fprintf(self->stream, "<text x='%.1f' y='%d' text-anchor='middle'>%d PE%s</text>\n",
                across(self, octave), TOP + CURVES_HEIGHT + 24, 1 << octave, octave ? "s" : "");
    const int end = (int)lesser(self->right, self->high);
    fprintf(self->stream, "<path class='ideal' d='M%d %.1fL%.1f %.1f'/>\n", LEFT, down(self, 0),
            across(self, end), down(self, end));
}

/* The row with the fewest PEs above so many, or NULL. */
static const hpgc_scaling *row_after(const hpgc_profile *profile, int pes)
{
    const hpgc_scaling *found = NULL;
    for (int i = 0; i < profile->scaling_count; i++)
        if (profile->scaling[i].pes > pes && (!found || profile->scaling[i].pes < found->pes))
            found = &profile->scaling[i];
    return found;
}

static void draw_curve(const plot *self, int curve)
{
    for (const hpgc_scaling *row = row_after(self->profile, 0), *next; row; row = next) {
        const double speedup = speedup_of(self, row, curve);
        const double x = across(self, log2(row->pes)), y = down(self, log2(speedup));
        next = row_after(self->profile, row->pes);
        if (next)
            fprintf(self->stream, "<path class='curve c%d%s' d='M%.1f %.1fL%.1f %.1f'/>\n", curve,
                    next->modelled || self->in_operations ? " modelled" : "", x, y,
                    across(self, log2(next->pes)), down(self, log2(speedup_of(self, next, curve))));
        const char *origin = row->modelled || self->in_operations ? "modelled" : "measured";
        fprintf(self->stream,
                "<circle class='c%d %s' cx='%.1f' cy='%.1f' r='4.5'>"
                "<title>%.2fx on %d, %s</title></circle>\n",
                curve, origin, x, y, speedup, row->pes, origin);
    }
}

void hpgc_draw_speedups(FILE *stream, const hpgc_profile *profile, bool in_operations)
{
    plot self = {stream, profile, in_operations, 1, 0, 1};
    for (int i = 0; i < profile->scaling_count; i++)
        for (int curve = 0; curve < CURVES; curve++) {
            const double octave = log2(speedup_of(&self, &profile->scaling[i], curve));
            self.right = (int)fmax(self.right, ceil(log2(profile->scaling[i].pes)));
            self.low = (int)fmin(self.low, floor(octave + 0.05));
            self.high = (int)fmax(self.high, ceil(octave));
        }
    open_chart(stream, TOP + CURVES_HEIGHT + FOOT, "Speed-up against PEs");
    draw_axes(&self);
    for (int curve = 0; curve < CURVES; curve++)
        draw_curve(&self, curve);
    fputs("</svg>\n<p class='key'>", stream);
    put_key(stream, 0, "over one PE");
    put_key(stream, 1, "over the serial scheduler");
    fprintf(stream, "%s<span>&#9675; modelled</span><span>&#8943; ideal</span></p>\n",
            in_operations ? "" : "<span>&#9679; measured</span>");
}

enum { MOST_LANES = 64, MOST_DRAWN_TASKS = 2000, SHADES = 4 };

typedef struct lanes {
    FILE *stream;
    const hpgc_timeline *line;
    int workers; /* in each */
    int pitch;
    double scale;
} lanes;

static figure_text format_length(const hpgc_timeline *line, double length)
{
    return hpgc_format_number(length, line->unit == HPGC_WEIGHT_TIME ? AS_SECONDS : AS_ROUGH);
}

static void draw_tasks(const lanes *self, const hpgc_phase *phases)
{
    for (int64_t i = 0; i < self->line->span_count; i++) {
        const hpgc_span *task = &self->line->spans[i];
        const figure_text length = format_length(self->line, task->end - task->start);
        fprintf(self->stream,
                "<rect class='task c%d' x='%.2f' y='%d' width='%.2f' height='%d'>"
                "<title>%s: %s</title></rect>\n",
                task->phase % CHART_COLOURS, LEFT + self->scale * task->start,
                TOP + self->pitch * task->worker, self->scale * (task->end - task->start),
                self->pitch - 1, phases[task->phase].name, length.text);
    }
}

/* A column of a lane takes the colour that it has most of, and is as high as it is busy. */
typedef struct column_look {
    int colour, shade;
} column_look;

static column_look look_of(const float busy[CHART_COLOURS], int workers)
{
    column_look look = {0};
    double sum = 0;
    for (int colour = 0; colour < CHART_COLOURS; colour++) {
        sum += busy[colour];
        look.colour = busy[colour] > busy[look.colour] ? colour : look.colour;
    }
    look.shade = (int)lround(SHADES * sum / workers);
    return look;
}

static void draw_crowded_lane(const lanes *self, int lane)
{
    float busy[PLOT][CHART_COLOURS] = {{0}};
    for (int64_t i = 0; i < self->line->span_count; i++) {
        const hpgc_span *task = &self->line->spans[i];
        if (task->worker / self->workers != lane)
            continue;
        const double start = self->scale * task->start, end = fmin(self->scale * task->end, PLOT);
        for (int x = (int)start; x < end; x++)
            busy[x][task->phase % CHART_COLOURS] += (float)(fmin(end, x + 1) - fmax(start, x));
    }
    column_look looks[PLOT];
    for (int x = 0; x < PLOT; x++)
        looks[x] = look_of(busy[x], self->workers);
    for (int colour = 0; colour < CHART_COLOURS; colour++) {
        fprintf(self->stream, "<path class='c%d' transform='translate(%d %d)scale(1 %g)' d='M0 0",
                colour, LEFT, TOP + self->pitch * (lane + 1) - 1, (1.0 - self->pitch) / SHADES);
        for (int x = 0, end = 0; x < PLOT; x = end) {
            while (end < PLOT && looks[end].colour == looks[x].colour &&
                   looks[end].shade == looks[x].shade)
                end++;
            if (looks[x].colour == colour && looks[x].shade)
                fprintf(self->stream, "M%d 0V%dH%dV0", x, looks[x].shade, end);
        }
        fputs("'/>\n", self->stream);
    }
}

void hpgc_draw_timeline(FILE *stream, const hpgc_profile *profile, const hpgc_timeline *line)
{
    enum { USUAL_HEIGHT = 384, LABEL_HEIGHT = 16 };
    const int workers = (int)divide_up(line->pes, MOST_LANES);
    const int count = (int)divide_up(line->pes, workers);
    const lanes self = {stream, line, workers, (int)lesser(USUAL_HEIGHT / count, 28),
                        line->length > 0 ? PLOT / line->length : 0};
    const int bottom = TOP + count * self.pitch;
    open_chart(stream, bottom + FOOT - TOP, "What each worker did");
    for (int lane = 0; lane < count; lane += (int)divide_up(LABEL_HEIGHT, self.pitch))
        fprintf(stream, "<text x='%d' y='%.1f' text-anchor='end'>PE %d</text>\n", LEFT - 8,
                TOP + self.pitch * (lane + 0.5) + 4, lane * workers);
    const double step = tick_step(line->length);
    for (int tick = 0; tick * step <= line->length; tick++) {
        const figure_text when = format_length(line, tick * step);
        const int x = LEFT + (int)lround(self.scale * tick * step);
        fprintf(stream, "<path class='rule' d='M%d %dV%d'/>", x, TOP, bottom + 4);
        put_label(stream, x, bottom + 20, "middle", tick ? when.text : "0");
    }
    if (workers == 1 && line->span_count <= MOST_DRAWN_TASKS)
        draw_tasks(&self, profile->phases);
    else
        for (int lane = 0; lane < count; lane++)
            draw_crowded_lane(&self, lane);
    fputs("</svg>\n<p class='key'>", stream);
    for (int phase = 0; phase < profile->phase_count; phase++) {
        int64_t i = 0;
        while (i < line->span_count && line->spans[i].phase != phase)
            i++;
        if (i < line->span_count)
            put_key(stream, phase, profile->phases[phase].name);
    }
    fputs("</p>\n", stream);
}
