#include "platform/drives.h"
#include "platform/windows/system.h"

#include <string.h>
#include <wchar.h>

const char *mk_os_separators(void)
{
    return MK_DRIVE_SEPARATORS;
}

size_t mk_os_root_length(const char *path)
{
    return mk_drive_root_length(path);
}

mk_os_error mk_widen_path(const char *path, mk_wide_path wide)
{
    wchar_t given[MK_OS_PATH_SIZE];
    wchar_t full[MK_OS_PATH_SIZE];
    if (!MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, given, MK_OS_PATH_SIZE))
        return GetLastError() == ERROR_INSUFFICIENT_BUFFER ? ERROR_FILENAME_EXCED_RANGE : ERROR_INVALID_NAME;
    for (wchar_t *c = given; *c; c++)
        *c = *c == L'/' ? L'\\' : *c;
    DWORD length = GetFullPathNameW(given, MK_OS_PATH_SIZE, full, NULL);
    if (length == 0 || length >= MK_OS_PATH_SIZE)
        return length == 0 ? ERROR_INVALID_NAME : ERROR_FILENAME_EXCED_RANGE;
    bool is_share = full[0] == L'\\' && full[1] == L'\\';
    bool is_final = is_share && (full[2] == L'?' || full[2] == L'.') && full[3] == L'\\';
    wcscpy(wide, is_final ? L"" : is_share ? L"\\\\?\\UNC" : L"\\\\?\\");
    wcscat(wide, full + (is_share && !is_final));
    return 0;
}

mk_os_error mk_os_real_path(const char *path, char real[MK_OS_PATH_SIZE])
{
    HANDLE handle;
    mk_os_error error = mk_open_handle(path, 0, MK_SHARE_ALL, OPEN_EXISTING, 0, &handle);
    if (error)
        return error;
    mk_wide_path wide;
    DWORD length = GetFinalPathNameByHandleW(handle, wide, MK_OS_PATH_SIZE, 0);
    CloseHandle(handle);
    // RAM disks and some virtual drives cannot say.
    if ((length == 0 || length >= MK_OS_PATH_SIZE) && (error = mk_widen_path(path, wide)) != 0)
        return error;
    wchar_t *start = wide + wcslen(L"\\\\?\\");
    if (wcsncmp(start, L"UNC\\", 4) == 0) {
        start += 2;
        *start = L'\\';
    }
    if (!WideCharToMultiByte(CP_UTF8, 0, start, -1, real, MK_OS_PATH_SIZE - 1, NULL, NULL))
        return ERROR_FILENAME_EXCED_RANGE;
    for (char *c = real; *c; c++)
        *c = *c == '\\' ? '/' : *c;
    return 0;
}
