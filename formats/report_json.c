#include <stdlib.h>
#include <string.h>

#include "formats/report.h"
#include "runtime/status.h"

static json_t *as_text(const char *bytes)
{
    static const char REPLACEMENT[] = "\xEF\xBF\xBD";
    enum { LONGEST_CHARACTER = 4 };
    char *text = malloc(strlen(bytes) * strlen(REPLACEMENT) + 1), *end = text;
    while (text && *bytes) {
        size_t length = 0;
        json_t *character = NULL; /* jansson makes no string of what is not UTF-8 */
        while (!character && length < LONGEST_CHARACTER && bytes[length])
            character = json_stringn(bytes, ++length);
        end = stpcpy(end, character ? json_string_value(character) : REPLACEMENT);
        bytes += character ? length : 1;
        json_decref(character);
    }
    json_t *string = json_stringn(text, (size_t)(end - text));
    free(text);
    return string;
}

static double ratio(int64_t part, int64_t whole)
{
    return whole ? (double)part / (double)whole : 0;
}

static json_t *by_kind(const hpgc_operations *operations)
{
    json_t *kinds = json_object();
    for (hpgc_operation kind = 0; kind < HPGC_OPERATIONS; kind++)
        json_object_set_new(kinds, hpgc_operation_name(kind), json_integer(operations->of[kind]));
    return kinds;
}

/* Takes `row`, and returns NULL if anything could not be made. */
static json_t *extend(json_t *row, json_t *more)
{
    if (json_object_update_new(row, more) == 0)
        return row;
    json_decref(row);
    return NULL;
}

static json_t *with_counts(json_t *row, const hpgc_operations *own, const hpgc_counts *all)
{
    const int64_t sum = hpgc_operations_total(own);
    return extend(extend(row, by_kind(own)),
                  json_pack("{sI sf}", "operations", (json_int_t)sum, "share",
                            ratio(sum, hpgc_operations_total(&all->operations))));
}

static json_t *stage_row(const hpgc_profile *profile, int stage)
{
    return with_counts(json_pack("{ss}", "stage", hpgc_stage_name((hpgc_stage)stage)),
                       &profile->counts.stages[stage], &profile->counts);
}

/* The smallest that holds so many bytes. */
static json_t *cache_for(const hpgc_profile *profile, int64_t bytes)
{
    bool known = false;
    for (size_t level = 0; level < COUNT_OF(profile->caches); level++) {
        if ((size_t)bytes <= profile->caches[level])
            return json_sprintf("L%zu", level + 1);
        known |= profile->caches[level] > 0;
    }
    return known ? json_string("memory") : json_null();
}

static json_t *level_row(const hpgc_profile *profile, int index)
{
    const hpgc_counts *counts = &profile->counts;
    const hpgc_level_counts *level = &counts->levels[index];
    return with_counts(json_pack("{si sI sI so sI sf}", "level", index, "tasks",
                                 (json_int_t)level->tasks, "working_set_bytes",
                                 (json_int_t)level->working_set, "fits_in",
                                 cache_for(profile, level->working_set), "critical_operations",
                                 (json_int_t)level->critical_operations, "critical_share",
                                 ratio(level->critical_operations, counts->critical_operations)),
                       &level->operations, counts);
}

static json_t *task_row(const hpgc_profile *profile, int index)
{
    const hpgc_task_counts *task = &profile->counts.tasks[index];
    return with_counts(json_pack("{si si si sI sI}", "task", index, "level", task->level, "worker",
                                 task->worker, "nodes", (json_int_t)task->nodes, "bytes",
                                 (json_int_t)task->bytes),
                       &task->operations, &profile->counts);
}

static json_t *move_row(const hpgc_profile *profile, int index)
{
    const hpgc_move_counts *move = &profile->moves[index];
    return with_counts(json_pack("{si si so sI}", "move", index, "cycle", move->cycle, "label",
                                 move->label < 0 ? json_null() : json_integer(move->label), "taken",
                                 (json_int_t)move->taken),
                       &move->operations, &profile->counts);
}

static json_t *worker_row(const hpgc_profile *profile, int worker)
{
    return with_counts(json_pack("{si}", "worker", worker), &profile->counts.workers[worker],
                       &profile->counts);
}

static json_t *array_row(const hpgc_profile *profile, int array)
{
    const hpgc_traffic *traffic = &profile->counts.traffic[array];
    return json_pack("{ss sI sI}", "array", hpgc_kernel_array_name((hpgc_kernel_array)array),
                     "bytes_read", (json_int_t)traffic->bytes_read, "bytes_written",
                     (json_int_t)traffic->bytes_written);
}

/* The last row is the time outside all tasks. */
static json_t *phase_row(const hpgc_profile *profile, int index)
{
    const hpgc_phase rest = {"outside tasks", 0, profile->unshared_seconds};
    const hpgc_phase *phase = index < profile->phase_count ? &profile->phases[index] : &rest;
    double whole = rest.seconds;
    for (int i = 0; i < profile->phase_count; i++)
        whole += profile->phases[i].seconds;
    return json_pack("{ss sI sf sf}", "phase", phase->name, "tasks", (json_int_t)phase->tasks,
                     "seconds", phase->seconds, "share", whole > 0 ? phase->seconds / whole : 0);
}

static json_t *cpus_of(const hpgc_scaling *row)
{
    json_t *cpus = row->cpus ? json_array() : json_null();
    for (int worker = 0; row->cpus && worker < row->pes; worker++)
        json_array_append_new(cpus, row->cpus[worker] < 0 ? json_null()
                                                          : json_integer(row->cpus[worker]));
    return cpus;
}

static json_t *scaling_row(const hpgc_profile *profile, int index)
{
    const hpgc_scaling *row = &profile->scaling[index];
    const hpgc_counts *counts = &profile->counts;
    const hpgc_experiment *asked = &profile->experiment;
    json_t *times = json_pack(
        "{si sb sf sf sf sf si so so sf sf}", "pes", row->pes, "modelled", row->modelled, "seconds",
        row->time.seconds, "speedup", row->speedup, "over_serial", row->over_serial, "efficiency",
        row->speedup / row->pes, "runs", row->time.runs, "spread",
        row->time.runs > 1 ? json_real(row->time.spread) : json_null(), "cpus", cpus_of(row),
        "model_seconds", row->model_seconds, "model_speedup", row->model_speedup);
    return extend(
        times, json_pack("{sI sf sf sf sf}", "path_operations", (json_int_t)row->path_operations,
                         "path_speedup",
                         ratio(hpgc_operations_total(&counts->operations), row->path_operations),
                         "path_over_serial", ratio(counts->serial_operations, row->path_operations),
                         "cycles_per_task", row->cycles_per_task, "frames_per_second",
                         asked->clock / asked->labels *
                             ratio(greater(profile->move_count, 1), row->path_operations)));
}

static json_t *table_of(const hpgc_profile *profile, int rows,
                        json_t *(*make_row)(const hpgc_profile *, int))
{
    json_t *table = json_array();
    for (int i = 0; i < rows; i++)
        if (json_array_append_new(table, make_row(profile, i)) != 0) {
            json_decref(table);
            return NULL;
        }
    return table;
}

static json_t *describe_cut(const hpgc_profile *profile, const profiled_file *file)
{
    const hpgc_cut *cut = &profile->cut;
    const json_int_t terminals = file->has_terminals, nodes = profile->nodes + 2 * terminals;
    const bool has_policy = profile->counts.scheduler != HPGC_SCHEDULER_SERIAL;
    json_t *facts = json_pack(
        "{so sI so so sb ss ss? si si sf}", "file", as_text(file->path), "nodes", nodes,
        profile->move_count ? "energy" : "flow",
        file->real ? json_real(cut->real_flow) : json_integer(cut->flow), "sink_nodes",
        profile->move_count ? json_null() : json_integer(cut->sink_nodes + terminals), "exact",
        cut->exact, "scheduler", hpgc_scheduler_name(cut->scheduler), "policy",
        has_policy ? hpgc_policy_name(profile->policy) : NULL, "lane_bits", cut->lane_bits,
        "threads", cut->threads, "seconds", profile->most_threads.seconds);
    if (!file->gap)
        return facts;
    return extend(facts, json_pack("{sf sf}", "gap", cut->gap, "differing_share",
                                   ratio(cut->differing_nodes, nodes)));
}

static json_t *describe_times(const hpgc_profile *profile)
{
    const hpgc_experiment *asked = &profile->experiment;
    return json_pack("{ss ss sf sf sf sf sf si}", "weight", hpgc_weight_name(asked->weight),
                     "model", "tasks replayed on virtual PEs; ignores memory bandwidth",
                     "serial_seconds", profile->serial.seconds, "one_pe_seconds",
                     profile->one_pe.seconds, "critical_seconds", profile->critical_seconds,
                     "clock", asked->clock, "frame_rate", asked->frame_rate, "labels",
                     asked->labels);
}

static json_t *describe_counts(const hpgc_profile *profile)
{
    const hpgc_counts *counts = &profile->counts;
    const json_int_t operations = hpgc_operations_total(&counts->operations);
    json_int_t bytes = 0;
    for (int array = 0; array < HPGC_ARRAYS; array++)
        bytes += counts->traffic[array].bytes_read + counts->traffic[array].bytes_written;
    return json_pack(
        "{ss so sI sI sI sf sI sf sI sI sI}", "counted_scheduler",
        hpgc_scheduler_name(counts->scheduler), "operations", by_kind(&counts->operations),
        "total_operations", operations, "serial_operations", (json_int_t)counts->serial_operations,
        "critical_operations", (json_int_t)counts->critical_operations, "operations_per_task",
        ratio(operations, counts->task_count * greater(profile->move_count, 1)), "bytes_moved",
        bytes, "operations_per_byte", ratio(operations, bytes), "l1_bytes",
        (json_int_t)profile->caches[0], "l2_bytes", (json_int_t)profile->caches[1], "l3_bytes",
        (json_int_t)profile->caches[2]);
}

static json_t *tabulate(const hpgc_profile *profile)
{
    const hpgc_counts *counts = &profile->counts;
    return json_pack("{so so so so so so so so*}", "scaling",
                     table_of(profile, profile->scaling_count, scaling_row), "phases",
                     table_of(profile, profile->phase_count + 1, phase_row), "stages",
                     table_of(profile, HPGC_STAGES, stage_row), "levels",
                     table_of(profile, counts->level_count, level_row), "arrays",
                     table_of(profile, HPGC_ARRAYS, array_row), "workers",
                     table_of(profile, counts->worker_count, worker_row), "tasks",
                     table_of(profile, counts->task_count, task_row), "moves",
                     profile->move_count ? table_of(profile, profile->move_count, move_row) : NULL);
}

hpgc_status hpgc_summarise_profile(const hpgc_profile *profile, const profiled_file *file,
                                   json_t *summary)
{
    if (json_object_update_new(summary, describe_cut(profile, file)) != 0 ||
        json_object_update_new(summary, describe_times(profile)) != 0 ||
        json_object_update_new(summary, describe_counts(profile)) != 0 ||
        json_object_update_new(summary, tabulate(profile)) != 0)
        return FAIL(HPGC_NO_MEMORY, "out of memory for the report");
    return HPGC_OK;
}

hpgc_status hpgc_write_report_json(FILE *stream, const void *content)
{
    const profile_report *report = content;
    if (json_dumpf(report->summary, stream, JSON_INDENT(1)) != 0)
        return FAIL(HPGC_NO_MEMORY, "out of memory for the report");
    fputc('\n', stream);
    return HPGC_OK;
}
