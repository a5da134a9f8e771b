// What the Windows files share. Paths go to the system as UTF-16, so the host's code page does not matter.
#ifndef MK_PLATFORM_WINDOWS_SYSTEM_H
#define MK_PLATFORM_WINDOWS_SYSTEM_H

#include "platform/platform.h"

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

typedef wchar_t mk_wide_path[MK_OS_PATH_SIZE + 8];

// The absolute \\?\ form, which is not held to 260 characters.
mk_os_error mk_widen_path(const char *path, mk_wide_path wide);
// As CreateFileW, but it opens folders too. It leaves INVALID_HANDLE_VALUE on failure.
mk_os_error mk_open_handle(const char *path, DWORD access, DWORD sharing, DWORD disposition, DWORD flags,
                           HANDLE *handle);
// As mk_os_list_folder, for the names that match the wildcards in the last part of `pattern`.
mk_os_error mk_list_matches(const char *pattern, bool (*visit)(void *argument, const char *name),
                            void *argument);
// Virus scanners, indexers and editors open new files for a moment. If `error` may be that, pauses and
// returns true, for two seconds in all. `*tries` starts at 0.
bool mk_should_retry(mk_os_error error, int *tries);

enum {
    MK_SHARE_ALL = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE
};

static inline HANDLE mk_handle_of(intptr_t file_or_lock)
{
    return (HANDLE)file_or_lock; // NOLINT(performance-no-int-to-ptr): a handle is a number
}

static inline mk_os_error mk_error_unless(BOOL done)
{
    return done ? 0 : (mk_os_error)GetLastError();
}

#endif
