#include "base/ranged_file.h"

#include "base/deflate.h"
#include "base/text.h"

// Small enough to stay in the processor's cache.
enum {
    CHECKSUM_BLOCK_BYTES = 128 << 10
};

static void close_ranged_file(mk_shared *shared)
{
    const mk_ranged_file *file = (const mk_ranged_file *)shared;
    mk_os_close(file->handle);
    if (file->close_file)
        file->close_file(file->user, file->contents);
}

static bool open_on_disk(mk_job *job, mk_ranged_file *file)
{
    mk_os_status status;
    if (!mk_open_disk_file(job, file->path, &file->handle, &status))
        return false;
    file->size = status.size;
    file->modified = status.modified;
    return true;
}

static bool open_through_callback(mk_job *job, mk_ranged_file *file, mk_file_life life)
{
    if (life == MK_BEYOND_THE_CALL) {
        if (!mk_read_unlisted_file(job, &file->shared.pool, file->path, &file->contents))
            return false;
    } else if (job->context.open_file(job->context.user, file->path, &file->contents)) {
        file->close_file = job->context.close_file;
        file->user = job->context.user;
    } else {
        return mk_fail_on_file(job, file->path, MK_ERROR_IO, "cannot open the file");
    }
    file->size = file->contents.size;
    return true;
}

static mk_ranged_file *file_if(bool opened, mk_ranged_file *file)
{
    if (!opened)
        mk_shared_release((mk_shared *)file);
    return opened ? file : NULL;
}

static mk_ranged_file *begin_file(mk_job *job, const char *path)
{
    mk_ranged_file *file = mk_shared_create(job, sizeof *file);
    if (!file)
        return NULL;
    file->handle = MK_OS_NO_FILE;
    file->shared.finish = close_ranged_file;
    file->path = mk_format(job, &file->shared.pool, "%s", path);
    return file_if(file->path != NULL, file);
}

mk_ranged_file *mk_ranged_file_open(mk_job *job, const char *path, mk_file_life life)
{
    mk_ranged_file *file = begin_file(job, path);
    return file_if(
        file && (job->context.open_file ? open_through_callback(job, file, life) : open_on_disk(job, file)),
        file);
}

mk_ranged_file *mk_ranged_file_copy(mk_job *job, const char *path, mk_bytes contents)
{
    mk_ranged_file *file = begin_file(job, path);
    if (!file)
        return NULL;
    file->contents =
        (mk_bytes){mk_copy(job, &file->shared.pool, contents.data, contents.size, 1), contents.size};
    file->size = contents.size;
    return file_if(file->contents.data != NULL, file);
}

bool mk_ranged_file_list(mk_job *job, const mk_ranged_file *file)
{
    if (!job->files_read)
        return true;
    mk_pool pool = mk_pool_make(job);
    char *block = MK_NEW_RAW(job, &pool, char, MK_MIN(file->size, CHECKSUM_BLOCK_BYTES));
    mk_source_file source = {.path = file->path, .size = file->size};
    bool ok = block != NULL;
    for (uint64_t at = 0; ok && at < file->size; at += CHECKSUM_BLOCK_BYTES) {
        size_t size = (size_t)MK_MIN(file->size - at, CHECKSUM_BLOCK_BYTES);
        ok = mk_progress(job, "checking", (double)at / (double)file->size) &&
             mk_ranged_file_read(job, file, at, block, size);
        source.crc32 = ok ? mk_crc32(source.crc32, (mk_bytes){block, size}) : 0;
    }
    mk_pool_free(&pool);
    return ok && mk_source_list_add(job, job->files_read, source);
}

bool mk_ranged_file_rest(mk_job *job, mk_ranged_file *file)
{
    if (file->handle == MK_OS_NO_FILE)
        return true;
    mk_os_close(file->handle);
    file->handle = MK_OS_NO_FILE;
    file->rests_at = mk_absolute_path(job, &file->shared.pool, file->path);
    return file->rests_at != NULL;
}

static bool read_from_disk(mk_job *job, const mk_ranged_file *file, mk_os_file handle, uint64_t offset,
                           void *bytes, size_t size)
{
    // The status comes second, so that it vouches for the bytes.
    size_t got;
    mk_os_status now;
    if (!mk_check_os(job, mk_os_read(handle, offset, bytes, size, &got), file->path, "read the file") ||
        !mk_check_os(job, mk_os_file_status(handle, &now), file->path, "read the file"))
        return false;
    if (got == size && now.size == file->size && now.modified == file->modified)
        return true;
    return mk_fail_on_file(job, file->path, MK_ERROR_IO,
                           "the file %s while it was being read; try again once nothing is writing to it",
                           got < size || now.size < file->size ? "shrank" : "changed");
}

bool mk_ranged_file_read(mk_job *job, const mk_ranged_file *file, uint64_t offset, void *bytes, size_t size)
{
    if (offset > file->size || size > file->size - offset)
        return mk_fail_on_file(job, file->path, MK_ERROR_INPUT,
                               "the file is cut short: it has %llu bytes, but %zu are wanted at byte %llu",
                               (unsigned long long)file->size, size, (unsigned long long)offset);
    if (file->rests_at) {
        mk_os_file handle = MK_OS_NO_FILE;
        bool read = mk_check_os(job, mk_os_open(file->rests_at, &handle), file->path, "open the file") &&
                    read_from_disk(job, file, handle, offset, bytes, size);
        mk_os_close(handle);
        return read;
    }
    if (file->handle == MK_OS_NO_FILE) {
        if (size > 0)
            memcpy(bytes, (const char *)file->contents.data + offset, size);
        return true;
    }
    return read_from_disk(job, file, file->handle, offset, bytes, size);
}
