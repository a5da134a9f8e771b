#include "platform/windows/system.h"

#include "platform/drives.h"

#include <stdio.h>
#include <wchar.h>

enum {
    MOST_BYTES_IN_ONE_CALL = 16 << 20 // network drives refuse much more
};

void mk_os_describe(mk_os_error error, char *text, size_t size)
{
    wchar_t wide[256];
    DWORD length = FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS |
                                      FORMAT_MESSAGE_MAX_WIDTH_MASK,
                                  NULL, (DWORD)error, 0, wide, ARRAYSIZE(wide), NULL);
    while (length > 0 && wcschr(L". \r\n", wide[length - 1]))
        length--;
    wide[length] = 0;
    if (error == ERROR_SHARING_VIOLATION)
        snprintf(text, size, MK_OPEN_FILE_CAUSE);
    else if (error == ERROR_FILE_READ_ONLY)
        snprintf(text, size, "it is read-only; check it out or clear that attribute");
    else if (length == 0 || !WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, (int)size, NULL, NULL))
        snprintf(text, size, "Windows error %d", error);
}

bool mk_os_is_name_taken(mk_os_error error)
{
    return error == ERROR_ALREADY_EXISTS || error == ERROR_FILE_EXISTS;
}

bool mk_should_retry(mk_os_error error, int *tries)
{
    if (error != ERROR_SHARING_VIOLATION || ++*tries > MK_OPEN_FILE_RETRIES)
        return false;
    Sleep(MK_OPEN_FILE_RETRY_MILLISECONDS);
    return true;
}

mk_os_error mk_open_handle(const char *path, DWORD access, DWORD sharing, DWORD disposition, DWORD flags,
                           HANDLE *handle)
{
    mk_wide_path wide;
    *handle = INVALID_HANDLE_VALUE;
    mk_os_error error = mk_widen_path(path, wide);
    if (error)
        return error;
    int tries = 0;
    do {
        *handle =
            CreateFileW(wide, access, sharing, NULL, disposition, flags | FILE_FLAG_BACKUP_SEMANTICS, NULL);
        error = mk_error_unless(*handle != INVALID_HANDLE_VALUE);
    } while (mk_should_retry(error, &tries));
    return error;
}

mk_os_error mk_os_open(const char *path, mk_os_file *file)
{
    HANDLE handle;
    mk_os_error error = mk_open_handle(path, GENERIC_READ, MK_SHARE_ALL, OPEN_EXISTING, 0, &handle);
    *file = (mk_os_file)handle;
    return error;
}

mk_os_error mk_os_create(const char *path, mk_os_file *file)
{
    HANDLE handle;
    mk_os_error error = mk_open_handle(path, GENERIC_WRITE, MK_SHARE_ALL, CREATE_NEW, 0, &handle);
    *file = (mk_os_file)handle;
    return error;
}

static uint64_t joined(DWORD high, DWORD low)
{
    return (uint64_t)high << 32 | low;
}

// For the network and cloud drives that number every file 0.
static uint64_t hash_of_path(HANDLE handle)
{
    mk_wide_path wide;
    DWORD length = GetFinalPathNameByHandleW(handle, wide, MK_OS_PATH_SIZE, VOLUME_NAME_NONE);
    uint64_t hash = 0;
    for (DWORD i = 0; length < MK_OS_PATH_SIZE && i < length; i++)
        hash = (hash ^ wide[i]) * 0x100000001b3;
    return hash;
}

mk_os_error mk_os_file_status(mk_os_file file, mk_os_status *status)
{
    *status = (mk_os_status){.kind = MK_OS_OTHER};
    if (GetFileType(mk_handle_of(file)) != FILE_TYPE_DISK)
        return 0;
    FILE_STANDARD_INFO found;
    FILETIME modified;
    if (!GetFileInformationByHandleEx(mk_handle_of(file), FileStandardInfo, &found, sizeof found) ||
        !GetFileTime(mk_handle_of(file), NULL, NULL, &modified))
        return mk_error_unless(false);
    status->kind = found.Directory ? MK_OS_FOLDER : MK_OS_FILE;
    status->size = (uint64_t)found.EndOfFile.QuadPart;
    status->modified = joined(modified.dwHighDateTime, modified.dwLowDateTime);
    return 0;
}

static void identify(HANDLE handle, mk_os_status *status)
{
    BY_HANDLE_FILE_INFORMATION found = {0};
    GetFileInformationByHandle(handle, &found);
    uint64_t number = joined(found.nFileIndexHigh, found.nFileIndexLow);
    status->volume = found.dwVolumeSerialNumber;
    status->number = number ? number : hash_of_path(handle);
}

// Not every reparse point is a link: OneDrive's files are reparse points too.
static bool is_link(HANDLE handle)
{
    FILE_ATTRIBUTE_TAG_INFO tag;
    return GetFileInformationByHandleEx(handle, FileAttributeTagInfo, &tag, sizeof tag) &&
           tag.FileAttributes & FILE_ATTRIBUTE_REPARSE_POINT && IsReparseTagNameSurrogate(tag.ReparseTag);
}

static mk_os_status status_at(const char *path, DWORD flags)
{
    HANDLE handle;
    mk_os_status status = {.kind = MK_OS_ABSENT};
    if (mk_open_handle(path, FILE_READ_ATTRIBUTES, MK_SHARE_ALL, OPEN_EXISTING, flags, &handle) != 0)
        return status;
    if (mk_os_file_status((mk_os_file)handle, &status) == 0 && flags && is_link(handle))
        status.kind = MK_OS_OTHER;
    identify(handle, &status);
    CloseHandle(handle);
    return status;
}

mk_os_status mk_os_path_status(const char *path)
{
    return status_at(path, 0);
}

mk_os_status mk_os_link_status(const char *path)
{
    return status_at(path, FILE_FLAG_OPEN_REPARSE_POINT);
}

static OVERLAPPED place(uint64_t offset)
{
    return (OVERLAPPED){.Offset = (DWORD)offset, .OffsetHigh = (DWORD)(offset >> 32)};
}

static DWORD in_one_call(size_t size)
{
    return size < MOST_BYTES_IN_ONE_CALL ? (DWORD)size : MOST_BYTES_IN_ONE_CALL;
}

mk_os_error mk_os_read(mk_os_file file, uint64_t offset, void *bytes, size_t size, size_t *got)
{
    *got = 0;
    for (DWORD more = 1; more > 0 && *got < size; *got += more) {
        OVERLAPPED at = place(offset + *got);
        if (!ReadFile(mk_handle_of(file), (char *)bytes + *got, in_one_call(size - *got), &more, &at))
            return mk_error_unless(GetLastError() == ERROR_HANDLE_EOF);
    }
    return 0;
}

mk_os_error mk_os_write(mk_os_file file, uint64_t offset, mk_bytes bytes)
{
    DWORD more;
    for (size_t done = 0; done < bytes.size; done += more) {
        OVERLAPPED at = place(offset + done);
        if (!WriteFile(mk_handle_of(file), (const char *)bytes.data + done, in_one_call(bytes.size - done),
                       &more, &at))
            return mk_error_unless(false);
    }
    return 0;
}

mk_os_error mk_os_close(mk_os_file file)
{
    return file == MK_OS_NO_FILE ? 0 : mk_error_unless(CloseHandle(mk_handle_of(file)));
}
