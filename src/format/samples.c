#include "format/samples.h"

#include "base/file.h"
#include "base/number.h"
#include "scene/frames.h"

#include <stdarg.h>
#include <stdlib.h>

void mk_record_fetch_fault(const mk_fetch *fetch, const char *format, ...)
{
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    mk_vprint(cause, sizeof cause, format, arguments);
    va_end(arguments);
    mk_record_file_error(fetch->job, fetch->source->path, MK_ERROR_INPUT, "object '%s' at %g s: %s",
                         fetch->object, fetch->time, cause);
}

bool mk_add_times(const mk_fetch *fetch, const mk_series *series, mk_times *times)
{
    return !mk_changes(fetch->source, series) ||
           (fetch->source->reader->add_times(fetch, series, times) &&
            mk_within_limit(fetch->job, MK_LIMIT_INFLATED_BYTES, sizeof(double) * (double)times->count));
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

bool mk_settle_times(const mk_fetch *fetch, mk_times *times)
{
    if (times->count == 0)
        return MK_PUSH(fetch->job, fetch->pool, times, 0);
    qsort(times->items, times->count, sizeof(double), ascending);
    uint32_t kept = 1;
    for (uint32_t i = 1; i < times->count; i++)
        if (times->items[i] > times->items[kept - 1] + MK_FRAME_SLACK)
            times->items[kept++] = times->items[i];
    times->count = kept;
    return mk_within_limit(fetch->job, MK_LIMIT_FRAMES, kept);
}
