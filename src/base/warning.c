#include "base/warning.h"

#include "base/hash.h"
#include "base/number.h"
#include "base/text.h"

enum {
    // A file can raise any number of distinct warnings. Those past this many are reported but not folded.
    MOST_REMEMBERED = 4096
};

typedef struct remembered {
    uint64_t key;
    mk_warning warning; // with no message if it is silenced
} remembered;

typedef struct mk_warning_log {
    mk_pool pool;
    // Allocates in place of the caller's job, which must not fail for want of memory to fold warnings in.
    mk_job allocator;
    mk_hash_table table;
    MK_ARRAY(remembered) entries;
} mk_warning_log;

static bool anyone_listens(const mk_job *job)
{
    return job->context.on_warning || job->context.on_coded_warning;
}

static uint64_t hash_text(uint64_t seed, const char *text)
{
    return mk_hash(seed, text, strlen(text) + 1);
}

static uint64_t key_of(const char *code, const char *subject)
{
    return hash_text(hash_text(0, code), subject);
}

// NULL if there is no memory for it.
static mk_warning_log *open_log(mk_job *job)
{
    if (job->warnings)
        return job->warnings;
    mk_warning_log log = {.pool = mk_pool_make(job), .allocator = {.context = job->context}};
    if (mk_hash_table_init(&log.allocator, &log.pool, &log.table, MOST_REMEMBERED))
        job->warnings = MK_NEW(&log.allocator, &log.pool, mk_warning_log, 1);
    if (job->warnings)
        *job->warnings = log;
    else
        mk_pool_free(&log.pool);
    return job->warnings;
}

typedef struct key_query {
    const mk_warning_log *log;
    uint64_t key;
} key_query;

static bool has_key(const void *wanted, uint32_t index)
{
    const key_query *query = wanted;
    return query->log->entries.items[index].key == query->key;
}

// Counts a repeat and returns true, or else remembers the warning if there is room.
static bool count_repeat(mk_job *job, uint64_t key, mk_warning warning)
{
    mk_warning_log *log = open_log(job);
    if (!log)
        return false;
    const key_query query = {log, key};
    uint32_t index = mk_hash_find(&log->table, key, has_key, &query);
    if (index != MK_NONE) {
        log->entries.items[index].warning.count += warning.count;
        return true;
    }
    if (log->entries.count == MOST_REMEMBERED)
        return false;
    if (warning.message) {
        warning.file = mk_format(&log->allocator, &log->pool, "%s", warning.file);
        warning.message = mk_format(&log->allocator, &log->pool, "%s", warning.message);
    }
    if (!mk_job_failed(&log->allocator) &&
        MK_PUSH(&log->allocator, &log->pool, &log->entries, (remembered){key, warning}))
        mk_hash_intern(&log->table, key, has_key, &query, log->entries.count - 1);
    return false;
}

// `file` and `subject` may be NULL.
static void warn(mk_job *job, const char *code, const char *file, const char *subject, const char *format,
                 va_list arguments)
{
    if (!anyone_listens(job))
        return;
    char message[sizeof job->error.cause];
    int used = 0;
    if (job->place_kind && !file)
        used = mk_print(message, sizeof job->error.place, "%.200s %llu: ", job->place_kind,
                        (unsigned long long)job->place_number);
    mk_vprint(message + used, sizeof message - (size_t)used, format, arguments);
    mk_drop_partial_character(message);
    file = file ? file : job->file;
    const mk_warning warning = {sizeof warning, code, file ? file : "", message, 1};
    uint64_t key = subject ? key_of(code, subject) : hash_text(key_of(code, warning.file), message);
    if (count_repeat(job, key, warning))
        return;
    if (job->context.on_warning)
        job->context.on_warning(job->context.user, warning.file, message);
    if (job->context.on_coded_warning)
        job->context.on_coded_warning(job->context.user, &warning);
}

void mk_warn(mk_job *job, const char *code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    warn(job, code, NULL, NULL, format, arguments);
    va_end(arguments);
}

void mk_warn_in(mk_job *job, const char *code, const char *file, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    warn(job, code, file, NULL, format, arguments);
    va_end(arguments);
}

void mk_warn_about(mk_job *job, const char *code, const char *subject, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    warn(job, code, NULL, subject, format, arguments);
    va_end(arguments);
}

void mk_silence_subject(mk_job *job, const char *code, const char *subject)
{
    if (anyone_listens(job))
        count_repeat(job, key_of(code, subject), (mk_warning){0});
}

void mk_end_warnings(mk_job *job)
{
    mk_warning_log *log = job->warnings;
    if (!log)
        return;
    for (uint32_t i = 0; job->context.on_coded_warning && i < log->entries.count; i++) {
        const mk_warning *warning = &log->entries.items[i].warning;
        if (warning->message && warning->count > 1)
            job->context.on_coded_warning(job->context.user, warning);
    }
    job->warnings = NULL;
    mk_pool_free(&log->pool);
}
