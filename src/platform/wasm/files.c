// The calls that need some C on their way to JavaScript. npm/host.js has the rest of platform.h's.
#include "platform/drives.h"
#include "platform/wasm/host.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool has_drives;

// Asked once, as each question waits for Node's main thread.
__attribute__((constructor)) static void ask_about_drives(void)
{
    has_drives = mk_host_has_drives();
}

void mk_os_describe(mk_os_error error, char *text, size_t size)
{
    snprintf(text, size, "%s", has_drives && error == EBUSY ? MK_OPEN_FILE_CAUSE : strerror(error));
}

bool mk_os_is_name_taken(mk_os_error error)
{
    return error == EEXIST;
}

const char *mk_os_separators(void)
{
    return has_drives ? MK_DRIVE_SEPARATORS : "/";
}

size_t mk_os_root_length(const char *path)
{
    return has_drives ? mk_drive_root_length(path) : path[0] == '/';
}

static mk_os_error get_status(const char *path, bool follow_links, mk_os_file file, mk_os_status *status)
{
    uint64_t fields[5] = {MK_OS_ABSENT};
    mk_os_error error = mk_host_status(path, follow_links, file, fields);
    *status = (mk_os_status){(mk_os_kind)fields[0], fields[1], fields[2], fields[3], fields[4]};
    return error;
}

mk_os_status mk_os_path_status(const char *path)
{
    mk_os_status status;
    get_status(path, true, MK_OS_NO_FILE, &status);
    return status;
}

mk_os_status mk_os_link_status(const char *path)
{
    mk_os_status status;
    get_status(path, false, MK_OS_NO_FILE, &status);
    return status;
}

mk_os_error mk_os_file_status(mk_os_file file, mk_os_status *status)
{
    return get_status(NULL, true, file, status);
}

mk_os_error mk_os_read(mk_os_file file, uint64_t offset, void *bytes, size_t size, size_t *got)
{
    *got = 0;
    return mk_host_read(file, (double)offset, bytes, size, got);
}

mk_os_error mk_os_write(mk_os_file file, uint64_t offset, mk_bytes bytes)
{
    return mk_host_write(file, (double)offset, bytes.data, bytes.size);
}

mk_os_error mk_os_check_replaceable(const char *path)
{
    if (!has_drives)
        return 0;
    mk_os_error error = mk_host_open_alone(path);
    for (int tries = 0; error == EBUSY && tries < MK_OPEN_FILE_RETRIES; tries++) {
        mk_os_sleep(MK_OPEN_FILE_RETRY_MILLISECONDS);
        error = mk_host_open_alone(path);
    }
    return error == ENOENT ? 0 : error;
}

mk_os_error mk_os_list_folder(const char *path, bool (*visit)(void *argument, const char *name),
                              void *argument)
{
    char *names = NULL;
    mk_os_error error = mk_host_list_folder(path, &names);
    for (const char *name = names; name && *name && visit(argument, name);)
        name += strlen(name) + 1;
    free(names);
    return error;
}

void mk_os_sleep(uint32_t milliseconds)
{
    usleep(1000 * milliseconds);
}
