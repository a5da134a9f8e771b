#include "platform/platform.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#if defined(__APPLE__)
#define st_mtim st_mtimespec
#endif

_Static_assert(sizeof(off_t) == 8, "files may pass 4 GB");
_Static_assert(PATH_MAX <= MK_OS_PATH_SIZE, "realpath fills up to PATH_MAX");

// macOS refuses to move 2 GB in one call.
static size_t in_one_call(size_t size)
{
    return size < 1 << 30 ? size : 1 << 30;
}

static mk_os_error error_of(int result)
{
    return result < 0 ? errno : 0;
}

void mk_os_describe(mk_os_error error, char *text, size_t size)
{
#if defined(__GLIBC__)
    char room[128];
    snprintf(text, size, "%s", strerror_r(error, room, sizeof room));
#else
    strerror_r(error, text, size);
#endif
}

bool mk_os_is_name_taken(mk_os_error error)
{
    return error == EEXIST;
}

const char *mk_os_separators(void)
{
    return "/";
}

size_t mk_os_root_length(const char *path)
{
    return path[0] == '/';
}

mk_os_error mk_os_real_path(const char *path, char real[MK_OS_PATH_SIZE])
{
    return realpath(path, real) ? 0 : errno;
}

static mk_os_status status_of(const struct stat *status)
{
    return (mk_os_status){
        .kind = S_ISREG(status->st_mode)   ? MK_OS_FILE
                : S_ISDIR(status->st_mode) ? MK_OS_FOLDER
                                           : MK_OS_OTHER,
        .size = (uint64_t)status->st_size,
        .modified = (uint64_t)status->st_mtim.tv_sec * 1000000000 + (uint64_t)status->st_mtim.tv_nsec,
        .volume = (uint64_t)status->st_dev,
        .number = status->st_ino,
    };
}

mk_os_status mk_os_path_status(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status_of(&status) : (mk_os_status){.kind = MK_OS_ABSENT};
}

mk_os_status mk_os_link_status(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 ? status_of(&status) : (mk_os_status){.kind = MK_OS_ABSENT};
}

mk_os_error mk_os_open(const char *path, mk_os_file *file)
{
    *file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    return error_of((int)*file);
}

mk_os_error mk_os_create(const char *path, mk_os_file *file)
{
    *file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return error_of((int)*file);
}

mk_os_error mk_os_file_status(mk_os_file file, mk_os_status *status)
{
    struct stat found;
    if (fstat((int)file, &found) != 0)
        return errno;
    *status = status_of(&found);
    return 0;
}

mk_os_error mk_os_read(mk_os_file file, uint64_t offset, void *bytes, size_t size, size_t *got)
{
    for (*got = 0; *got < size;) {
        ssize_t more =
            pread((int)file, (char *)bytes + *got, in_one_call(size - *got), (off_t)(offset + *got));
        if (more == 0)
            break;
        if (more < 0 && errno != EINTR)
            return errno;
        *got += more > 0 ? (size_t)more : 0;
    }
    return 0;
}

mk_os_error mk_os_write(mk_os_file file, uint64_t offset, mk_bytes bytes)
{
    for (size_t done = 0; done < bytes.size;) {
        ssize_t more = pwrite((int)file, (const char *)bytes.data + done, in_one_call(bytes.size - done),
                              (off_t)(offset + done));
        if (more < 0 && errno != EINTR)
            return errno;
        done += more > 0 ? (size_t)more : 0;
    }
    return 0;
}

mk_os_error mk_os_close(mk_os_file file)
{
    return file == MK_OS_NO_FILE ? 0 : error_of(close((int)file));
}

mk_os_error mk_os_replace(const char *from, const char *to)
{
    return error_of(rename(from, to));
}

mk_os_error mk_os_check_replaceable(const char *path)
{
    (void)path;
    return 0;
}

mk_os_error mk_os_link(const char *from, const char *to)
{
    return error_of(link(from, to));
}

mk_os_error mk_os_remove_file(const char *path)
{
    return error_of(unlink(path));
}

mk_os_error mk_os_make_folder(const char *path)
{
    return error_of(mkdir(path, 0777));
}

mk_os_error mk_os_remove_folder(const char *path)
{
    return error_of(rmdir(path));
}

mk_os_error mk_os_list_folder(const char *path, bool (*visit)(void *argument, const char *name),
                              void *argument)
{
    DIR *listing = opendir(path);
    if (!listing)
        return errno;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        const char *name = entry->d_name;
        if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0 && !visit(argument, name))
            break;
    }
    closedir(listing);
    return 0;
}

bool mk_os_try_lock(const char *folder, mk_os_lock *lock)
{
    *lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (*lock == MK_OS_NO_LOCK || flock((int)*lock, LOCK_EX | LOCK_NB) == 0)
        return true;
    bool is_held = errno == EWOULDBLOCK;
    close((int)*lock);
    *lock = MK_OS_NO_LOCK;
    return !is_held;
}

void mk_os_unlock(mk_os_lock lock)
{
    if (lock != MK_OS_NO_LOCK)
        close((int)lock);
}
