// Reading files, through the context's callbacks if it has them.
#ifndef MK_BASE_FILE_H
#define MK_BASE_FILE_H

#include "base/pool.h"
#include "platform/platform.h"

typedef struct mk_source_file {
    const char *path; // as it was named, for messages and build systems
    uint64_t size;
    uint32_t crc32;
    const char *absolute_path; // which still finds it after a change of working folder
} mk_source_file;

typedef struct mk_source_list {
    mk_pool *pool;
    MK_ARRAY(mk_source_file) files;
} mk_source_list;

// Unless it is there already. It fills in an `absolute_path` that is NULL.
bool mk_source_list_add(mk_job *job, mk_source_list *list, mk_source_file file);

// A whole regular file, within the size limit, followed by a NUL. Errors name `path`.
bool mk_read_file(mk_job *job, mk_pool *pool, const char *path, mk_bytes *contents);
// The same, not listed as a source.
bool mk_read_unlisted_file(mk_job *job, mk_pool *pool, const char *path, mk_bytes *contents);
// The same, from the disk whatever the context's callbacks.
bool mk_read_disk_file(mk_job *job, mk_pool *pool, const char *path, mk_bytes *contents);
// Only a regular file. The caller closes `*file`, even after a failure.
bool mk_open_disk_file(mk_job *job, const char *path, mk_os_file *file, mk_os_status *status);
bool mk_file_exists(mk_job *job, const char *path);
bool mk_is_folder(const char *path);
// The names in a folder, sorted by their bytes.
bool mk_list_folder(mk_job *job, mk_pool *pool, const char *folder, const char ***names, uint32_t *count);
// The absolute path with links resolved, as far as it exists.
char *mk_real_path(mk_job *job, mk_pool *pool, const char *path);
// The same, but the file's own name is kept even if it is a link, as its extension gives its format.
char *mk_absolute_path(mk_job *job, mk_pool *pool, const char *path);
// `path` as seen from `folder`; absolute if they have different roots.
char *mk_relative_path(mk_job *job, mk_pool *pool, const char *folder, const char *path);

// Where the files that a model refers to may be.
typedef struct mk_asset_scope {
    const char *model_path;
    const char *const *roots;
    uint32_t root_count;
} mk_asset_scope;

// Finds a file that a model names, only within the model's folder tree and the roots, links included: first
// as written, then by ever shorter tails of the path, then by its name anywhere there, in any case.
// Backslashes are separators, and URLs are never found. `*path` is NULL when it is absent, which is no error.
bool mk_find_asset(mk_job *job, mk_pool *pool, const mk_asset_scope *scope, const char *reference,
                   const char **path);
// The same, for a file whose name ends in one of `extensions` instead. The list ends with NULL.
bool mk_find_asset_by_stem(mk_job *job, mk_pool *pool, const mk_asset_scope *scope, const char *reference,
                           const char *const *extensions, const char **path);

// As mk_fail, but names `path` and leaves the job's own file and place alone, so workers may use it.
MK_PRINTF(4)
void mk_record_file_error(mk_job *job, const char *path, mk_status status, const char *format, ...);
#define mk_fail_on_file(job, path, status, ...) (mk_record_file_error(job, path, status, __VA_ARGS__), false)
// True if there is no error. Otherwise records "cannot ACTION: reason" for `path`.
bool mk_check_os(mk_job *job, mk_os_error error, const char *path, const char *action);

#endif
