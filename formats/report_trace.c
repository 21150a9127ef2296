/* The Trace Event Format, which Perfetto opens: a process for each timeline, a thread a worker. */
#include <math.h>

#include "formats/report.h"

static void write_timeline(FILE *stream, const hpgc_profile *profile, int index)
{
    const hpgc_timeline *line = &profile->timelines[index];
    const bool counted = line->unit == HPGC_WEIGHT_OPERATIONS;
    const double microseconds = counted ? 1e6 / profile->experiment.clock : 1e6;
    const int process = index + 1;
    fprintf(stream,
            "%s\n{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":%d,"
            "\"args\":{\"name\":\"%s, %d PE%s%s\"}}",
            index ? "," : "", process, line->modelled ? "modelled" : "measured", line->pes,
            line->pes == 1 ? "" : "s", counted ? ", one operation a cycle" : "");
    const int first_thread = process * 10000; /* viewers take a thread's number to be unique */
    for (int worker = 0; worker < line->pes; worker++)
        fprintf(stream,
                ",\n{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":%d,\"tid\":%d,"
                "\"args\":{\"name\":\"worker %d\"}}",
                process, first_thread + worker, worker);
    for (int64_t i = 0; i < line->span_count; i++) {
        const hpgc_span *task = &line->spans[i];
        /* Whole nanoseconds, or rounding would make one task overlap the next. */
        const double start = floor(1e3 * microseconds * task->start);
        const double end = floor(1e3 * microseconds * task->end);
        fprintf(stream,
                ",\n{\"ph\":\"X\",\"name\":\"%s\",\"pid\":%d,\"tid\":%d,\"ts\":%.3f,\"dur\":%.3f}",
                profile->phases[task->phase].name, process, first_thread + task->worker,
                start / 1e3, (end - start) / 1e3);
    }
}

hpgc_status hpgc_write_trace(FILE *stream, const void *content)
{
    const profile_report *report = content;
    fputs("{\"otherData\":{\"file\":", stream);
    json_dumpf(json_object_get(report->summary, "file"), stream, JSON_ENCODE_ANY);
    fputs("},\"traceEvents\":[", stream);
    for (int i = 0; i < report->profile->timeline_count; i++)
        write_timeline(stream, report->profile, i);
    fputs("\n]}\n", stream);
    return HPGC_OK;
}
