#include "format/streamed.h"

static bool has_default_size_limit(const mk_job *job)
{
    mk_job defaults;
    mk_job_begin(&defaults, &(mk_context){.size = sizeof(mk_context), .threads = 1});
    return job->context.max_file_bytes == defaults.context.max_file_bytes;
}

mk_ranged_file *mk_open_streamed(mk_job *job, const mk_read_request *request)
{
    if (request->contents.data)
        return mk_ranged_file_copy(job, request->path, request->contents);
    mk_ranged_file *file = mk_ranged_file_open(job, request->path, MK_BEYOND_THE_CALL);
    if (!file || has_default_size_limit(job) || mk_within_limit(job, MK_LIMIT_FILE_BYTES, (double)file->size))
        return file;
    mk_shared_release(&file->shared);
    return NULL;
}
