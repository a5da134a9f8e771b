// One public call in progress: its context with defaults filled in, its error and the file that it is on.
//
// Internal functions take a job first and return false or NULL once they have recorded an error in it.
// The first error wins, so a caller just passes failure up. Workers may fail, poll and report progress;
// everything else belongs to the calling thread.
#ifndef MK_BASE_JOB_H
#define MK_BASE_JOB_H

#include <meshkiln/core.h>

#include <stdatomic.h>

#define MK_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#define MK_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define MK_MIN(a, b) ((a) < (b) ? (a) : (b))
#define MK_MAX(a, b) ((a) > (b) ? (a) : (b))

enum {
    MK_MOST_STAGES = 32
};

typedef struct mk_job {
    mk_context context;
    mk_error error;
    const char *file;                  // named by errors and warnings; may be NULL
    const char *place_kind;            // see mk_at
    uint64_t place_number;             //
    struct mk_source_list *files_read; // when set, base/file.h lists here what it reads
    struct mk_warning_log *warnings;   // what has been said, so that repeats are only counted
    struct mk_job *parent;             // of one among several jobs of a call; see mk_job_begin_within
    const char *stage;                 // these two are what a parent reports while its jobs run
    _Atomic double done;               //
    atomic_bool failed;
    atomic_bool reporting;
    struct mk_stage_reached {
        const char *name;
        double done;
    } stages[MK_MOST_STAGES]; // how far each has been reported; under `reporting`
} mk_job;

// False if the context is invalid. The job is usable either way.
bool mk_job_begin(mk_job *job, const mk_context *context);
// A job that may fail alone, on any of `parent`'s workers. In place of its own progress it reports the
// parent's, and it stops when the parent does.
bool mk_job_begin_within(mk_job *job, mk_job *parent, const mk_context *context);
// Hands over the counts of repeated warnings and the job's error, if it has one, and returns its status.
mk_status mk_job_end(mk_job *job, mk_error *error);
// Forgets the error of an attempt that was allowed to fail. Memory errors and cancellation stay: false then.
bool mk_job_recover(mk_job *job);

// Sets the file that errors and warnings name, clears the place, and returns the previous file.
const char *mk_job_enter_file(mk_job *job, const char *file);

// Sets the place that errors and warnings name, such as ("line", 12) or ("accessor", 3). NULL clears it.
static inline void mk_at(mk_job *job, const char *kind, uint64_t number)
{
    job->place_kind = kind;
    job->place_number = number;
}

MK_PRINTF(4) void mk_record_error(mk_job *job, mk_status status, const char *place, const char *format, ...);

// These are false, visibly so to static analysis: `return mk_fail(...)`. Messages start in lower case and
// have no full stop.
#define mk_fail(job, status, ...) (mk_record_error(job, status, NULL, __VA_ARGS__), false)
#define mk_fail_at(job, status, place, ...) (mk_record_error(job, status, place, __VA_ARGS__), false)
#define mk_bad_input(job, ...) mk_fail(job, MK_ERROR_INPUT, __VA_ARGS__)
#define mk_bad_argument(job, field, ...) mk_fail_at(job, MK_ERROR_ARGUMENT, field, __VA_ARGS__)
// Checks that a pointer argument is not NULL.
#define MK_GIVEN(job, argument) ((argument) || mk_bad_argument(job, #argument, "must not be NULL"))
// Checks one field of a caller's struct.
#define MK_REQUIRE(job, type, field, condition, ...)                                                         \
    ((condition) || mk_bad_argument(job, #type "." #field, __VA_ARGS__))

// Says that something was dropped or guessed. `code` is a string literal from docs/warnings.md, which names
// the kind of thing for users' scripts: related warnings share one, and a released one is never renamed.
MK_PRINTF(3) void mk_warn(mk_job *job, const char *code, const char *format, ...);

// False once the job has failed or been cancelled. Call it every few milliseconds of work. `stage` is a
// string literal, and the caller hears the most that it has reached.
bool mk_progress(mk_job *job, const char *stage, double done);

static inline bool mk_job_failed(const mk_job *job)
{
    return atomic_load(&job->failed);
}

typedef enum mk_limit {
    MK_LIMIT_FILE_BYTES,
    MK_LIMIT_INFLATED_BYTES, // what one file may expand to: inflated, decoded, or zero-filled
    MK_LIMIT_DEPTH,
    MK_LIMIT_VERTICES,
    MK_LIMIT_INSTANCES, // also bounds nodes
    MK_LIMIT_FRAMES,
    MK_LIMIT_OUTPUT_BYTES,
} mk_limit;

// Fails, naming the flag that raises the limit, if `amount` is past it. A double, so products cannot wrap.
bool mk_within_limit(mk_job *job, mk_limit limit, double amount);

// Copies a caller's struct that starts with `size` into ours, zeroing what it lacks. NULL gives all zeros.
// `index` picks an element of an array of them, whose stride is the first one's size.
bool mk_read_options(mk_job *job, const char *type, void *ours, size_t our_size, const void *theirs,
                     size_t index);
#define MK_READ_OPTIONS(job, type, ours, theirs) mk_read_options(job, #type, ours, sizeof(type), theirs, 0)
// The reverse, for a caller's struct that we fill in.
void mk_write_options(void *theirs, const void *ours, size_t our_size);

#endif
