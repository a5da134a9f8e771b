#include "platform/windows/system.h"

#include <stdio.h>
#include <string.h>

static mk_os_error on_path(BOOL(WINAPI *act)(const wchar_t *path), const char *path)
{
    mk_wide_path wide;
    mk_os_error error = mk_widen_path(path, wide);
    return error ? error : mk_error_unless(act(wide));
}

static mk_os_error widen_both(const char *from, const char *to, mk_wide_path wide[2])
{
    mk_os_error error = mk_widen_path(from, wide[0]);
    return error ? error : mk_widen_path(to, wide[1]);
}

mk_os_error mk_os_check_replaceable(const char *path)
{
    // Any other handle on the file would stop MoveFileEx, and stops this too.
    HANDLE handle;
    mk_os_error error = mk_open_handle(path, DELETE, 0, OPEN_EXISTING, FILE_FLAG_OPEN_REPARSE_POINT, &handle);
    if (error == ERROR_FILE_NOT_FOUND || error == ERROR_INVALID_NAME)
        return 0;
    if (!error)
        CloseHandle(handle);
    mk_wide_path wide;
    DWORD attributes = mk_widen_path(path, wide) == 0 ? GetFileAttributesW(wide) : INVALID_FILE_ATTRIBUTES;
    return attributes != INVALID_FILE_ATTRIBUTES && attributes & FILE_ATTRIBUTE_READONLY
               ? ERROR_FILE_READ_ONLY
               : error;
}

mk_os_error mk_os_replace(const char *from, const char *to)
{
    mk_wide_path wide[2];
    mk_os_error error = widen_both(from, to, wide);
    if (error)
        return error;
    // A target that is open, or still being deleted, is reported as denied.
    int tries = 0;
    do
        error = mk_error_unless(MoveFileExW(wide[0], wide[1], MOVEFILE_REPLACE_EXISTING));
    while (mk_should_retry(error == ERROR_ACCESS_DENIED ? ERROR_SHARING_VIOLATION : error, &tries));
    return error;
}

mk_os_error mk_os_link(const char *from, const char *to)
{
    mk_wide_path wide[2];
    mk_os_error error = widen_both(from, to, wide);
    return error ? error : mk_error_unless(CreateHardLinkW(wide[1], wide[0], NULL));
}

mk_os_error mk_os_remove_file(const char *path)
{
    mk_os_error error;
    int tries = 0;
    do
        error = on_path(DeleteFileW, path);
    while (mk_should_retry(error, &tries));
    return error;
}

mk_os_error mk_os_make_folder(const char *path)
{
    mk_wide_path wide;
    mk_os_error error = mk_widen_path(path, wide);
    return error ? error : mk_error_unless(CreateDirectoryW(wide, NULL));
}

mk_os_error mk_os_remove_folder(const char *path)
{
    return on_path(RemoveDirectoryW, path);
}

mk_os_error mk_list_matches(const char *pattern, bool (*visit)(void *argument, const char *name),
                            void *argument)
{
    mk_wide_path wide;
    mk_os_error error = mk_widen_path(pattern, wide);
    if (error)
        return error;
    WIN32_FIND_DATAW entry;
    HANDLE listing = FindFirstFileExW(wide, FindExInfoBasic, &entry, FindExSearchNameMatch, NULL, 0);
    if (listing == INVALID_HANDLE_VALUE)
        return mk_error_unless(GetLastError() == ERROR_FILE_NOT_FOUND);
    for (bool more = true; more; more = more && FindNextFileW(listing, &entry)) {
        char name[3 * MAX_PATH];
        WideCharToMultiByte(CP_UTF8, 0, entry.cFileName, -1, name, sizeof name, NULL, NULL);
        more = strcmp(name, ".") == 0 || strcmp(name, "..") == 0 || visit(argument, name);
    }
    FindClose(listing);
    return 0;
}

mk_os_error mk_os_list_folder(const char *path, bool (*visit)(void *argument, const char *name),
                              void *argument)
{
    char pattern[MK_OS_PATH_SIZE];
    int length = snprintf(pattern, sizeof pattern, "%s%s*", path, path[mk_os_root_length(path)] ? "/" : "");
    return length < MK_OS_PATH_SIZE ? mk_list_matches(pattern, visit, argument) : ERROR_FILENAME_EXCED_RANGE;
}

// Windows cannot lock a folder. The lock is an event named for it, which exists while a process has its
// handle.
bool mk_os_try_lock(const char *folder, mk_os_lock *lock)
{
    *lock = MK_OS_NO_LOCK;
    mk_os_status status = mk_os_path_status(folder);
    if (status.kind != MK_OS_FOLDER)
        return true;
    char name[64];
    snprintf(name, sizeof name, "Global\\meshkiln-%llx-%llx", status.volume, status.number);
    HANDLE event = CreateEventA(NULL, FALSE, FALSE, name);
    // Another user's is denied.
    bool is_held = GetLastError() == (event ? ERROR_ALREADY_EXISTS : ERROR_ACCESS_DENIED);
    if (event && is_held)
        CloseHandle(event);
    else if (event)
        *lock = (mk_os_lock)event;
    return !is_held;
}

void mk_os_unlock(mk_os_lock lock)
{
    if (lock != MK_OS_NO_LOCK)
        CloseHandle(mk_handle_of(lock));
}
