#include "base/job.h"

#include "base/number.h"
#include "base/text.h"
#include "base/warning.h"
#include "platform/platform.h"

#include <string.h>

#define GIB (UINT64_C(1) << 30)

static const struct {
    size_t field;
    uint64_t fallback;
    const char *unit;
    const char *flag;
} limits[] = {
    [MK_LIMIT_FILE_BYTES] = {offsetof(mk_context, max_file_bytes), 4 * GIB, "bytes in a file", "file-bytes"},
    [MK_LIMIT_INFLATED_BYTES] = {offsetof(mk_context, max_inflated_bytes), GIB, "bytes once unpacked",
                                 "inflated-bytes"},
    [MK_LIMIT_DEPTH] = {offsetof(mk_context, max_depth), 512, "levels of nesting", "depth"},
    [MK_LIMIT_VERTICES] = {offsetof(mk_context, max_vertices), 50000000, "vertices", "vertices"},
    [MK_LIMIT_INSTANCES] = {offsetof(mk_context, max_instances), 1000000, "nodes or instances", "instances"},
    [MK_LIMIT_FRAMES] = {offsetof(mk_context, max_frames), 200000, "frames", "frames"},
    [MK_LIMIT_OUTPUT_BYTES] = {offsetof(mk_context, max_output_bytes), 16 * GIB, "bytes of output",
                               "output-bytes"},
};

const char *mk_version(void)
{
    return MK_VERSION;
}

static uint64_t *limit_of(mk_job *job, size_t limit)
{
    return (uint64_t *)((char *)&job->context + limits[limit].field);
}

bool mk_job_begin(mk_job *job, const mk_context *context)
{
    memset(job, 0, sizeof *job);
    mk_context *ours = &job->context;
    bool valid = MK_READ_OPTIONS(job, mk_context, ours, context);
    if (!ours->allocate != !ours->release) {
        ours->allocate = NULL;
        ours->release = NULL;
        valid = mk_bad_argument(job, "mk_context.allocate", "give both allocate and release, or neither");
    }
    ours->threads = ours->threads ? ours->threads : mk_os_core_count();
    ours->threads = MK_MIN(ours->threads, MK_OS_MOST_THREADS);
    for (size_t i = 0; i < MK_COUNT(limits); i++) {
        if (*limit_of(job, i) == 0)
            *limit_of(job, i) = limits[i].fallback;
    }
    return valid;
}

bool mk_job_begin_within(mk_job *job, mk_job *parent, const mk_context *context)
{
    bool valid = mk_job_begin(job, context);
    job->parent = parent;
    job->context.on_progress = NULL;
    return valid;
}

mk_status mk_job_end(mk_job *job, mk_error *error)
{
    mk_end_warnings(job);
    if (error)
        *error = job->error;
    return job->error.status;
}

bool mk_job_recover(mk_job *job)
{
    if (job->error.status == MK_ERROR_MEMORY || job->error.status == MK_CANCELLED)
        return false;
    memset(&job->error, 0, sizeof job->error);
    atomic_store(&job->failed, false);
    return true;
}

const char *mk_job_enter_file(mk_job *job, const char *file)
{
    const char *previous = job->file;
    job->file = file;
    job->place_kind = NULL;
    return previous;
}

void mk_record_error(mk_job *job, mk_status status, const char *place, const char *format, ...)
{
    if (atomic_exchange(&job->failed, true))
        return;
    mk_error *error = &job->error;
    error->status = status;
    mk_print(error->file, sizeof error->file, "%s", job->file ? job->file : "");
    if (place)
        mk_print(error->place, sizeof error->place, "%s", place);
    else if (job->place_kind)
        mk_print(error->place, sizeof error->place, "%s %llu", job->place_kind,
                 (unsigned long long)job->place_number);
    va_list arguments;
    va_start(arguments, format);
    mk_vprint(error->cause, sizeof error->cause, format, arguments);
    va_end(arguments);
    mk_drop_partial_character(error->place);
    mk_drop_partial_character(error->cause);
}

// Workers finish out of order, and a stage may run once for each file or trial.
static double furthest(mk_job *job, const char *name, double done)
{
    struct mk_stage_reached *stage = job->stages;
    while (stage < job->stages + MK_MOST_STAGES - 1 && stage->name && strcmp(stage->name, name) != 0)
        stage++;
    stage->name = name;
    if (done > stage->done)
        stage->done = MK_MIN(done, 1);
    return stage->done;
}

bool mk_progress(mk_job *job, const char *stage, double done)
{
    if (job->parent && !mk_progress(job->parent, job->parent->stage, job->parent->done))
        mk_record_error(job, MK_CANCELLED, "", "cancelled");
    // A worker that finds another reporting skips its turn.
    if (job->context.on_progress && !mk_job_failed(job) && !atomic_exchange(&job->reporting, true)) {
        if (!job->context.on_progress(job->context.user, stage, furthest(job, stage, done)))
            mk_record_error(job, MK_CANCELLED, "", "cancelled");
        atomic_store(&job->reporting, false);
    }
    return !mk_job_failed(job);
}

bool mk_within_limit(mk_job *job, mk_limit limit, double amount)
{
    double most = (double)*limit_of(job, limit);
    return amount <= most ||
           mk_fail(job, MK_ERROR_LIMIT, "%.15g %s is past the limit of %.15g; --limit-%s raises it", amount,
                   limits[limit].unit, most, limits[limit].flag);
}

bool mk_read_options(mk_job *job, const char *type, void *ours, size_t our_size, const void *theirs,
                     size_t index)
{
    memset(ours, 0, our_size);
    if (theirs) {
        size_t their_size;
        memcpy(&their_size, theirs, sizeof their_size);
        if (their_size < 2 * sizeof(size_t) || their_size % sizeof(size_t) != 0 || their_size > 65536) {
            char field[64];
            mk_print(field, sizeof field, "%s.size", type);
            return mk_bad_argument(job, field, "must be sizeof(%s), not %zu", type, their_size);
        }
        memcpy(ours, (const char *)theirs + index * their_size, MK_MIN(our_size, their_size));
    }
    memcpy(ours, &our_size, sizeof our_size);
    return true;
}

void mk_write_options(void *theirs, const void *ours, size_t our_size)
{
    size_t their_size;
    memcpy(&their_size, theirs, sizeof their_size);
    if (their_size < sizeof their_size)
        return;
    memset(theirs, 0, their_size);
    memcpy(theirs, ours, MK_MIN(our_size, their_size));
    memcpy(theirs, &their_size, sizeof their_size);
}
