// The library's every call to the system. The rest of src/ is plain C11.
//
// Each kind of system has a folder here that implements this header, and CMake builds one of them. posix/
// serves Linux and macOS. The files beside this one serve all, as every toolchain in use has pthreads and
// GCC's built-ins.
// Nothing here records an error or uses the context's allocator, and any thread may call any function.
#ifndef MK_PLATFORM_PLATFORM_H
#define MK_PLATFORM_PLATFORM_H

#include <meshkiln/core.h>

#include <pthread.h>

// Errors

// The system's own code. 0 is success.
typedef int mk_os_error;

void mk_os_describe(mk_os_error error, char *text, size_t size);
// Something could not be created because its name is taken.
bool mk_os_is_name_taken(mk_os_error error);

// Paths, which are UTF-8 wherever the system cares, and never empty

enum {
    MK_OS_PATH_SIZE = 4096
};

// The characters that part a path's names. '/' is always one.
const char *mk_os_separators(void);
// The length of the start that names no file, such as "/", "C:\", "C:" or "\\server\share\"; 0 if relative.
// A name can always follow it directly, so that of "\\server\share" is only "\\server\".
size_t mk_os_root_length(const char *path);
// The absolute path of something that exists, with links resolved and '/' for every separator.
mk_os_error mk_os_real_path(const char *path, char real[MK_OS_PATH_SIZE]);

// What a path names

typedef enum mk_os_kind {
    MK_OS_ABSENT, // or out of reach
    MK_OS_FILE,
    MK_OS_FOLDER,
    MK_OS_OTHER, // a link, pipe or device
} mk_os_kind;

typedef struct mk_os_status {
    mk_os_kind kind;
    uint64_t size;
    uint64_t modified;       // in the system's own units; only for comparing
    uint64_t volume, number; // together, the file's identity under all its names
} mk_os_status;

mk_os_status mk_os_path_status(const char *path);
// The same, but of a link itself and not of what it leads to.
mk_os_status mk_os_link_status(const char *path);

// Open files, which child processes do not inherit

typedef intptr_t mk_os_file;
#define MK_OS_NO_FILE ((mk_os_file)-1)

// For reading. It never waits, even on a pipe, and others may still change, replace or remove the file.
// Both leave MK_OS_NO_FILE on failure.
mk_os_error mk_os_open(const char *path, mk_os_file *file);
// For writing. The name must be free.
mk_os_error mk_os_create(const char *path, mk_os_file *file);
// It may leave out the identity, which is slow to find on Windows.
mk_os_error mk_os_file_status(mk_os_file file, mk_os_status *status);
// Many threads may read or write one file at once. `*got` falls short of `size` only at the file's end.
mk_os_error mk_os_read(mk_os_file file, uint64_t offset, void *bytes, size_t size, size_t *got);
mk_os_error mk_os_write(mk_os_file file, uint64_t offset, mk_bytes bytes);
// MK_OS_NO_FILE is fine. A failed write may only show here.
mk_os_error mk_os_close(mk_os_file file);

// Folders and their names

// Moves a closed file, in one step, over any file at `to` on the same volume.
mk_os_error mk_os_replace(const char *from, const char *to);
// Why a file could not be replaced or removed now, after a short wait: on Windows, it is open or read-only.
mk_os_error mk_os_check_replaceable(const char *path);
// Gives a file a second name, which must be free. Some file systems cannot.
mk_os_error mk_os_link(const char *from, const char *to);
mk_os_error mk_os_remove_file(const char *path);
mk_os_error mk_os_make_folder(const char *path);
// Only an empty one.
mk_os_error mk_os_remove_folder(const char *path);
// Visits each name but "." and "..", in any order, until `visit` returns false. It may remove that name.
mk_os_error mk_os_list_folder(const char *path, bool (*visit)(void *argument, const char *name),
                              void *argument);

// A lock on a folder excludes only other locks on it, in this process or another. It puts nothing in the
// folder, does not stop its removal, and ends with the process, however that dies.
typedef intptr_t mk_os_lock;
#define MK_OS_NO_LOCK ((mk_os_lock)-1)

// Never waits: false if another holds the lock. Where none can be had, it is true with MK_OS_NO_LOCK.
bool mk_os_try_lock(const char *folder, mk_os_lock *lock);
// MK_OS_NO_LOCK is fine.
void mk_os_unlock(mk_os_lock lock);

// Threads

enum {
    MK_OS_MOST_THREADS = 256
};

// The cores that this process may use; at least 1.
uint32_t mk_os_core_count(void);
// Calls task(argument, 0) on this thread and the others below `count` on new ones, and waits for them all.
// A thread that cannot be had is left out, so the tasks must draw their work from one queue.
void mk_os_run_on_threads(mk_task *task, void *argument, uint32_t count);
// A signal may cut it short.
void mk_os_sleep(uint32_t milliseconds);

// A mutex and its one condition. It needs no destroying.
typedef struct mk_os_monitor {
    pthread_mutex_t mutex;
    pthread_cond_t changed;
} mk_os_monitor;

#define MK_OS_MONITOR_INIT                                                                                   \
    {                                                                                                        \
        PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER                                                  \
    }

void mk_os_enter(mk_os_monitor *monitor);
void mk_os_leave(mk_os_monitor *monitor);
// Leaves until woken, perhaps for no reason, and enters again.
void mk_os_wait(mk_os_monitor *monitor);
void mk_os_wake_all(mk_os_monitor *monitor);

// Text

// Converts from an encoding, by its iconv name, up to the first byte that is not valid in it. `*used` counts
// the bytes of `raw` before that. `utf8` has room for 4 * raw.size. False if the encoding is unknown.
bool mk_os_to_utf8(const char *encoding, mk_bytes raw, size_t *used, char *utf8, size_t *written);

// Puts this thread in the C locale until the matching restore, for libraries that use the current one.
void *mk_os_use_c_locale(void);
void mk_os_restore_locale(void *previous);

// The processor

// Those that a build cannot take for granted.
typedef enum mk_os_instructions {
    MK_OS_AVX2,   // with the F16C conversions
    MK_OS_AVX512, // F and BW
} mk_os_instructions;

// Quick enough to ask in every call.
bool mk_os_can_run(mk_os_instructions instructions);

#endif
