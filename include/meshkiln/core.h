// Statuses, errors and the context that every fallible call takes.
//
// Ownership: errors and contexts are plain structs that the caller owns. A context is read only during the
// call that it is passed to, except that its allocator must outlive whatever was made with it.
// Threads: there is no global state, and one context may serve many calls at once. Callbacks may then run
// on several threads; within one call, only `allocate`, `release` and `on_progress` run on worker threads.
#ifndef MESHKILN_CORE_H
#define MESHKILN_CORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__)
#define MK_API __attribute__((visibility("default")))
#else
#define MK_API
#endif

#ifdef __cplusplus
#define MK_BEGIN_DECLARATIONS extern "C" {
#define MK_END_DECLARATIONS }
#else
#define MK_BEGIN_DECLARATIONS
#define MK_END_DECLARATIONS
#endif

MK_BEGIN_DECLARATIONS

#define MK_VERSION "1.0.0"

// An index that refers to nothing.
#define MK_NONE UINT32_MAX

typedef enum mk_status {
    MK_OK,
    MK_ERROR_ARGUMENT,    // the call's own arrays or options are invalid
    MK_ERROR_INPUT,       // a file is malformed, or does not suit the request
    MK_ERROR_UNSUPPORTED, // a file is valid but uses something that meshkiln does not read
    MK_ERROR_IO,
    MK_ERROR_LIMIT,
    MK_ERROR_MEMORY,
    MK_CANCELLED,
} mk_status;

// Filled in when a call fails. Every call accepts NULL instead.
typedef struct mk_error {
    mk_status status;
    char file[1024];  // empty when no file is involved
    char place[256];  // "line 12", "accessor 3", "mk_mesh_def.indices[7]"; may be empty
    char cause[2048]; // what is wrong, and the remedy where there is one
} mk_error;

// Something was dropped or guessed. The struct and its strings last until the callback returns.
typedef struct mk_warning {
    size_t size;
    const char *code;    // the kind of thing, such as "texture-absent"; never renamed (docs/warnings.md)
    const char *file;    // empty when no file is involved
    const char *message; // for people: its wording may change
    uint64_t count;      // how often the call has met this same thing
} mk_warning;

typedef struct mk_bytes {
    const void *data;
    size_t size;
} mk_bytes;

typedef void mk_task(void *argument, uint32_t worker);

// Structs that start with `size` may grow in later releases. Set it to sizeof the struct and leave at zero
// whatever should take its default. A NULL pointer to such a struct means all defaults.
typedef struct mk_context {
    size_t size;
    void *user; // passed to every callback

    // Both or neither. Blocks are aligned as malloc's are.
    void *(*allocate)(void *user, size_t bytes);
    void (*release)(void *user, void *block);

    // Replaces the file system for reading. Return false for an absent file. The bytes stay valid until
    // `close_file`, which is optional.
    bool (*open_file)(void *user, const char *path, mk_bytes *contents);
    void (*close_file)(void *user, mk_bytes contents);

    // Hears each distinct warning of a call once, as it arises. `file` may be empty. See `on_coded_warning`.
    void (*on_warning)(void *user, const char *file, const char *message);
    // `done` runs from 0 to 1 within a stage, and never falls. Return false to cancel. Never called twice at
    // once by one call.
    bool (*on_progress)(void *user, const char *stage, double done);

    // Replaces meshkiln's own threads: call task(argument, i) once for each i below `workers`, in any order
    // and with any concurrency, and return when all have returned.
    void (*parallel_for)(void *user, mk_task *task, void *argument, uint32_t workers);
    uint32_t threads; // default: all cores

    // Input past a limit fails with MK_ERROR_LIMIT. The defaults are in docs/limits.md.
    uint64_t max_file_bytes;
    uint64_t max_inflated_bytes;
    uint64_t max_depth;
    uint64_t max_vertices;
    uint64_t max_instances;
    uint64_t max_frames;
    uint64_t max_output_bytes;

    // Hears each distinct warning of a call as it arises, with a count of 1. One that arose again is heard a
    // second time, with its full count, just before the call returns.
    void (*on_coded_warning)(void *user, const mk_warning *warning);
} mk_context;

// The version of the library that is linked, as MK_VERSION spells it.
MK_API const char *mk_version(void);

// Of `count` names, writes the indices of up to `capacity` that resemble `name`, nearest first, and returns
// how many. For "did you mean" messages.
MK_API uint32_t mk_near_names(const char *name, const char *const *names, uint32_t count, uint32_t *nearest,
                              uint32_t capacity);

// Files that were written to memory. The first is the main one.
typedef struct mk_files mk_files;

MK_API uint32_t mk_files_count(const mk_files *files);
MK_API const char *mk_files_name(const mk_files *files, uint32_t index);
MK_API mk_bytes mk_files_contents(const mk_files *files, uint32_t index);
MK_API void mk_files_destroy(mk_files *files);

MK_END_DECLARATIONS

#endif
