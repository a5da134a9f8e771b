#include "base/output.h"

#include "base/path.h"
#include "base/staging.h"
#include "base/text.h"

#include <string.h>

struct mk_files {
    mk_pool pool;
    uint32_t count;
    struct {
        const char *name;
        mk_bytes contents;
    } entries[];
};

mk_output *mk_output_begin(mk_job *job, const char *folder, const char *main_name)
{
    mk_pool pool = mk_pool_make(job);
    mk_output *output = MK_NEW(job, &pool, mk_output, 1);
    if (!output)
        return NULL;
    *output = (mk_output){.pool = pool,
                          .contents = mk_pool_make(job),
                          .monitor = MK_OS_MONITOR_INIT,
                          .staging_lock = MK_OS_NO_LOCK,
                          .folder_lock = MK_OS_NO_LOCK};
    output->main_name = mk_format(job, &output->pool, "%s", main_name);
    output->folder = folder ? mk_format(job, &output->pool, "%s", folder) : NULL;
    if (!mk_job_failed(job) && (!folder || mk_staging_begin(job, output)))
        return output;
    mk_output_end(output);
    return NULL;
}

void mk_output_end(mk_output *output)
{
    if (!output)
        return;
    for (uint32_t i = 0; i < output->streams.count; i++)
        mk_os_close(output->streams.items[i]->file);
    mk_staging_end(output);
    mk_pool_free(&output->contents);
    mk_pool_free(&output->pool);
}

mk_stream *mk_find_stream(const mk_output *output, const char *name)
{
    for (uint32_t i = 0; i < output->streams.count; i++) {
        if (strcmp(output->streams.items[i]->name, name) == 0)
            return output->streams.items[i];
    }
    return NULL;
}

static bool open_staged_file(mk_job *job, mk_output *output, mk_stream *stream)
{
    stream->final_path = mk_path_join(job, &output->pool, output->folder, stream->name);
    stream->staged_path = mk_path_join(job, &output->pool, output->staging_path, stream->name);
    if (!stream->final_path || !stream->staged_path)
        return false;
    return mk_check_os(job, mk_os_create(stream->staged_path, &stream->file), stream->final_path,
                       "create the file");
}

mk_stream *mk_output_open(mk_job *job, mk_output *output, const char *name)
{
    if (!mk_is_file_name(name) || mk_find_stream(output, name)) {
        (void)mk_fail(job, MK_ERROR_ARGUMENT, "'%s' is not a file name, or two outputs have it", name);
        return NULL;
    }
    mk_stream *stream = MK_NEW(job, &output->pool, mk_stream, 1);
    if (!stream)
        return NULL;
    *stream = (mk_stream){
        .output = output, .name = mk_format(job, &output->pool, "%s", name), .file = MK_OS_NO_FILE};
    bool opened = stream->name && MK_PUSH(job, &output->pool, &output->streams, stream) &&
                  (!output->folder || open_staged_file(job, output, stream));
    return opened ? stream : NULL;
}

static bool write_to_memory(mk_job *job, mk_stream *stream, uint64_t offset, mk_bytes bytes)
{
    if (offset + bytes.size >= stream->capacity) {
        uint64_t capacity = MK_MAX(offset + bytes.size + 1, 2 * stream->capacity);
        char *memory = MK_NEW(job, &stream->output->contents, char, (size_t)MK_MIN(capacity, SIZE_MAX));
        if (!memory)
            return false;
        if (stream->memory)
            memcpy(memory, stream->memory, stream->size);
        mk_free(&stream->output->contents, stream->memory);
        stream->memory = memory;
        stream->capacity = capacity;
    }
    if (bytes.size > 0)
        memcpy(stream->memory + offset, bytes.data, bytes.size);
    return true;
}

bool mk_stream_write(mk_job *job, mk_stream *stream, uint64_t offset, mk_bytes bytes)
{
    mk_output *output = stream->output;
    mk_os_enter(&output->monitor);
    uint64_t growth = offset + bytes.size > stream->size ? offset + bytes.size - stream->size : 0;
    bool done = mk_within_limit(job, MK_LIMIT_OUTPUT_BYTES, (double)(output->total_size + growth)) &&
                (output->folder || write_to_memory(job, stream, offset, bytes));
    stream->size += done ? growth : 0;
    output->total_size += done ? growth : 0;
    mk_os_leave(&output->monitor);
    return done && (!output->folder || mk_check_os(job, mk_os_write(stream->file, offset, bytes),
                                                   stream->final_path, "write the file"));
}

bool mk_stream_close(mk_job *job, mk_stream *stream)
{
    mk_os_error error = mk_os_close(stream->file);
    stream->file = MK_OS_NO_FILE;
    return mk_check_os(job, error, stream->final_path, "write the file");
}

bool mk_output_put(mk_job *job, mk_output *output, const char *name, mk_bytes contents)
{
    mk_stream *stream = mk_output_open(job, output, name);
    return stream && mk_stream_write(job, stream, 0, contents) && mk_stream_close(job, stream);
}

static bool file_holds(mk_job *job, mk_pool *pool, const char *path, mk_bytes contents)
{
    mk_os_status status = mk_os_path_status(path);
    mk_bytes found;
    return status.kind == MK_OS_FILE && status.size == contents.size &&
           mk_read_disk_file(job, pool, path, &found) &&
           (contents.size == 0 || memcmp(found.data, contents.data, contents.size) == 0);
}

void mk_output_reclaim(mk_output *output, const char *const *names, uint32_t count)
{
    output->reclaimed = names;
    output->reclaimed_count = count;
}

static bool is_reclaimed(const mk_output *output, const char *name)
{
    for (uint32_t i = 0; i < output->reclaimed_count; i++) {
        if (strcmp(output->reclaimed[i], name) == 0)
            return true;
    }
    return false;
}

// Names that differ only in case are one file on Windows and macOS.
static bool is_name_taken(const mk_output *output, const char *name)
{
    for (uint32_t i = 0; i < output->streams.count; i++) {
        if (mk_equal_ignoring_case(output->streams.items[i]->name, name))
            return true;
    }
    return mk_equal_ignoring_case(output->main_name, name);
}

const char *mk_output_put_asset(mk_job *job, mk_output *output, const char *wanted, mk_bytes contents)
{
    mk_pool scratch = mk_pool_make(job);
    const char *extension = mk_path_extension(wanted);
    const char *chosen = NULL;
    for (uint32_t number = 1; !chosen && !mk_job_failed(job); number++) {
        mk_pool_free(&scratch);
        const char *name = number == 1 ? wanted
                                       : mk_format(job, &scratch, "%.*s_%u%s", (int)(extension - wanted),
                                                   wanted, number, extension);
        if (!name || is_name_taken(output, name))
            continue;
        const char *path = output->folder ? mk_path_join(job, &scratch, output->folder, name) : NULL;
        bool in_the_way = path && mk_os_link_status(path).kind != MK_OS_ABSENT && !is_reclaimed(output, name);
        // An identical file, often the source's own texture, is used where it is.
        if (in_the_way ? file_holds(job, &scratch, path, contents)
                       : mk_output_put(job, output, name, contents))
            chosen = mk_format(job, &output->pool, "%s", name);
    }
    mk_pool_free(&scratch);
    return mk_job_failed(job) ? NULL : chosen;
}

bool mk_output_read(mk_job *job, mk_pool *pool, const mk_output *output, const char *name, mk_bytes *contents)
{
    const mk_stream *stream = mk_find_stream(output, name);
    if (!stream)
        return mk_fail(job, MK_ERROR_ARGUMENT, "'%s' has not been written", name);
    if (output->folder)
        return mk_read_disk_file(job, pool, stream->staged_path, contents);
    *contents = (mk_bytes){stream->memory ? stream->memory : "", stream->size};
    return true;
}

bool mk_output_checksum(mk_job *job, const mk_output *output, uint32_t index, mk_checksum *sum)
{
    const mk_stream *stream = output->streams.items[index];
    if (output->folder)
        return mk_checksum_file(job, stream->staged_path, sum);
    *sum = mk_checksum_of((mk_bytes){stream->memory, (size_t)stream->size});
    return true;
}

uint32_t mk_output_count(const mk_output *output)
{
    return output->streams.count;
}

const char *mk_output_name(const mk_output *output, uint32_t index)
{
    return output->streams.items[index]->name;
}

uint64_t mk_output_size(const mk_output *output, uint32_t index)
{
    return output->streams.items[index]->size;
}

const char *mk_output_staging_prefix(const mk_output *output)
{
    return output->staging_name ? output->staging_name : "";
}

mk_files *mk_output_take_files(mk_job *job, mk_output *output)
{
    mk_pool *pool = &output->contents;
    uint32_t count = output->streams.count;
    mk_files *files = mk_alloc(job, pool, 1, sizeof *files + count * sizeof files->entries[0]);
    const mk_stream *main_file = mk_find_stream(output, output->main_name);
    for (uint32_t i = 0, next = main_file != NULL; files && i < count; i++) {
        const mk_stream *stream = output->streams.items[i];
        uint32_t at = main_file && stream == main_file ? 0 : next++;
        files->entries[at].name = mk_format(job, pool, "%s", stream->name);
        files->entries[at].contents = (mk_bytes){stream->memory ? stream->memory : "", stream->size};
    }
    if (!files || mk_job_failed(job))
        return NULL;
    files->count = count;
    files->pool = *pool;
    pool->blocks = NULL;
    return files;
}

uint32_t mk_files_count(const mk_files *files)
{
    return files ? files->count : 0;
}

const char *mk_files_name(const mk_files *files, uint32_t index)
{
    return index < mk_files_count(files) ? files->entries[index].name : NULL;
}

mk_bytes mk_files_contents(const mk_files *files, uint32_t index)
{
    return index < mk_files_count(files) ? files->entries[index].contents : (mk_bytes){NULL, 0};
}

void mk_files_destroy(mk_files *files)
{
    if (files)
        mk_pool_free(&files->pool);
}
