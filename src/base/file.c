#include "base/file.h"

#include "base/buffer.h"
#include "base/deflate.h"
#include "base/number.h"
#include "base/path.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

void mk_record_file_error(mk_job *job, const char *path, mk_status status, const char *format, ...)
{
    if (atomic_exchange(&job->failed, true))
        return;
    job->error.status = status;
    mk_print(job->error.file, sizeof job->error.file, "%s", path);
    va_list arguments;
    va_start(arguments, format);
    mk_vprint(job->error.cause, sizeof job->error.cause, format, arguments);
    va_end(arguments);
}

bool mk_check_os(mk_job *job, mk_os_error error, const char *path, const char *action)
{
    if (!error)
        return true;
    char reason[256];
    mk_os_describe(error, reason, sizeof reason);
    return mk_fail_on_file(job, path, MK_ERROR_IO, "cannot %s: %s", action, reason);
}

static char *allocate_contents(mk_job *job, mk_pool *pool, uint64_t file_size, mk_bytes *contents)
{
    // With 32-bit addresses, a file too large for them is then out of memory.
    size_t size = (size_t)MK_MIN(file_size, SIZE_MAX - 1);
    char *data = mk_within_limit(job, MK_LIMIT_FILE_BYTES, (double)file_size)
                     ? MK_NEW_RAW(job, pool, char, size + 1)
                     : NULL;
    if (data)
        data[size] = 0;
    *contents = (mk_bytes){data, data ? size : 0};
    return data;
}

bool mk_open_disk_file(mk_job *job, const char *path, mk_os_file *file, mk_os_status *status)
{
    if (!mk_check_os(job, mk_os_open(path, file), path, "open the file") ||
        !mk_check_os(job, mk_os_file_status(*file, status), path, "read the file"))
        return false;
    return status->kind == MK_OS_FILE ||
           mk_fail_on_file(job, path, MK_ERROR_IO, "%s",
                           status->kind == MK_OS_FOLDER ? "it is a folder, not a file"
                                                        : "not a regular file");
}

bool mk_read_disk_file(mk_job *job, mk_pool *pool, const char *path, mk_bytes *contents)
{
    mk_os_file file;
    mk_os_status status;
    char *data = mk_open_disk_file(job, path, &file, &status)
                     ? allocate_contents(job, pool, status.size, contents)
                     : NULL;
    size_t got = 0;
    bool done =
        data && mk_check_os(job, mk_os_read(file, 0, data, contents->size, &got), path, "read the file");
    mk_os_close(file);
    return done && (got == contents->size ||
                    mk_fail_on_file(job, path, MK_ERROR_IO, "the file shrank while it was being read"));
}

static bool read_through_callback(mk_job *job, mk_pool *pool, const char *path, mk_bytes *contents)
{
    mk_bytes theirs = {0};
    if (!job->context.open_file(job->context.user, path, &theirs))
        return mk_fail(job, MK_ERROR_IO, "cannot open the file");
    char *data = allocate_contents(job, pool, theirs.size, contents);
    if (data && theirs.size > 0)
        memcpy(data, theirs.data, theirs.size);
    if (job->context.close_file)
        job->context.close_file(job->context.user, theirs);
    return data != NULL;
}

bool mk_source_list_add(mk_job *job, mk_source_list *list, mk_source_file file)
{
    mk_pool scratch = mk_pool_make(job);
    const char *absolute =
        file.absolute_path ? file.absolute_path : mk_absolute_path(job, &scratch, file.path);
    bool listed = false;
    for (uint32_t i = 0; absolute && !listed && i < list->files.count; i++)
        listed = strcmp(list->files.items[i].path, file.path) == 0 &&
                 strcmp(list->files.items[i].absolute_path, absolute) == 0;
    if (absolute && !listed) {
        file.path = mk_format(job, list->pool, "%s", file.path);
        file.absolute_path = mk_format(job, list->pool, "%s", absolute);
        listed = file.path && file.absolute_path && MK_PUSH(job, list->pool, &list->files, file);
    }
    mk_pool_free(&scratch);
    return listed;
}

bool mk_read_unlisted_file(mk_job *job, mk_pool *pool, const char *path, mk_bytes *contents)
{
    const char *outer_file = job->file;
    const char *outer_place = job->place_kind;
    mk_job_enter_file(job, path);
    bool done =
        (job->context.open_file ? read_through_callback : mk_read_disk_file)(job, pool, path, contents);
    job->file = outer_file;
    job->place_kind = outer_place;
    return done;
}

bool mk_read_file(mk_job *job, mk_pool *pool, const char *path, mk_bytes *contents)
{
    if (!mk_read_unlisted_file(job, pool, path, contents))
        return false;
    return !job->files_read ||
           mk_source_list_add(job, job->files_read,
                              (mk_source_file){path, contents->size, mk_crc32(0, *contents), NULL});
}

bool mk_file_exists(mk_job *job, const char *path)
{
    if (!job->context.open_file)
        return mk_os_path_status(path).kind == MK_OS_FILE;
    mk_bytes contents = {0};
    bool found = job->context.open_file(job->context.user, path, &contents);
    if (found && job->context.close_file)
        job->context.close_file(job->context.user, contents);
    return found;
}

bool mk_is_folder(const char *path)
{
    return mk_os_path_status(path[0] ? path : ".").kind == MK_OS_FOLDER;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

typedef struct listing {
    mk_job *job;
    mk_pool *pool;
    MK_ARRAY(const char *) names;
} listing;

static bool add_name(void *argument, const char *name)
{
    listing *found = argument;
    const char *copy = mk_format(found->job, found->pool, "%s", name);
    return copy && MK_PUSH(found->job, found->pool, &found->names, copy);
}

bool mk_list_folder(mk_job *job, mk_pool *pool, const char *folder, const char ***names, uint32_t *count)
{
    listing found = {.job = job, .pool = pool};
    mk_check_os(job, mk_os_list_folder(folder[0] ? folder : ".", add_name, &found), folder,
                "list the folder");
    if (found.names.count > 0)
        qsort(found.names.items, found.names.count, sizeof *found.names.items, compare_names);
    *names = found.names.items;
    *count = found.names.count;
    return !mk_job_failed(job);
}

char *mk_real_path(mk_job *job, mk_pool *pool, const char *path)
{
    char *head = mk_format(job, pool, "%s", path);
    if (!head)
        return NULL;
    char resolved[MK_OS_PATH_SIZE];
    size_t root = mk_os_root_length(path);
    size_t length = strlen(head);
    while (mk_os_real_path(length > 0 ? head : ".", resolved) != 0) {
        if (length <= root)
            return mk_path_normalise(job, pool, path);
        do
            length--;
        while (length > root && !mk_is_separator(head[length - 1]));
        head[length] = 0;
    }
    const char *joined =
        mk_format(job, pool, "%s%s%s", resolved, *mk_path_name(resolved) ? "/" : "", path + length);
    return joined ? mk_path_normalise(job, pool, joined) : NULL;
}

char *mk_absolute_path(mk_job *job, mk_pool *pool, const char *path)
{
    const char *folder = mk_path_folder(job, pool, path);
    const char *real_folder = folder ? mk_real_path(job, pool, folder) : NULL;
    return real_folder ? mk_path_join(job, pool, real_folder, mk_path_name(path)) : NULL;
}

char *mk_relative_path(mk_job *job, mk_pool *pool, const char *folder, const char *path)
{
    const char *to = mk_absolute_path(job, pool, path);
    const char *base = mk_real_path(job, pool, folder);
    const char *from = base ? mk_path_join(job, pool, base, "") : NULL;
    if (!from || !to)
        return NULL;
    size_t common = 0;
    for (size_t i = 0; from[i] && from[i] == to[i]; i++)
        common = from[i] == '/' ? i + 1 : common;
    if (common < mk_os_root_length(to))
        return mk_format(job, pool, "%s", to);
    mk_buffer relative = mk_buffer_make(job, pool);
    for (const char *c = from + common; *c; c++) {
        if (*c == '/')
            mk_append_text(&relative, "../");
    }
    mk_append_text(&relative, to + common);
    return relative.failed ? NULL : relative.data;
}
