// Staging folders, and moving their files into place.
//
// A run stages its files in a hidden folder beside their destination, and holds a lock on it while it lives.
// An unlocked one is a killed run's. If it holds the LIVE marker, the main file may still refer to it, so it
// stays until a later commit has replaced that file.
#include "base/deflate.h"
#include "base/number.h"
#include "base/path.h"
#include "base/staging.h"
#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define LIVE ".live"
#define INCOMING ".incoming"

// Runs for one main file that may be at work, or lie dead, at once.
enum {
    STAGING_SLOTS = 16
};

static bool make_folders(mk_job *job, mk_output *output)
{
    const char *folder = output->folder;
    for (size_t end = 1; end <= strlen(folder); end++) {
        if (folder[end] != '/' && folder[end] != 0)
            continue;
        const char *path = mk_format(job, &output->pool, "%.*s", (int)end, folder);
        if (!path || !MK_RESERVE(job, &output->pool, &output->folders_made, 1))
            return false;
        if (mkdir(path, 0777) == 0)
            output->folders_made.items[output->folders_made.count++] = path;
        else if (errno != EEXIST && !mk_is_folder(path))
            return mk_fail_with_errno(job, path, "create the folder");
    }
    return true;
}

static void staging_path(const mk_output *output, unsigned slot, char path[PATH_MAX])
{
    uint32_t tag = mk_crc32(0, (mk_bytes){output->main_name, strlen(output->main_name)});
    mk_print(path, PATH_MAX, "%s%s.meshkiln-%08x-%u", output->folder, output->folder[0] ? "/" : "", tag,
             slot);
}

// -1 if it is absent or another run holds it. Where a file system has no locks, every folder counts as free.
static int lock_folder(const char *path)
{
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder >= 0 && flock(folder, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        close(folder);
        return -1;
    }
    return folder;
}

static void remove_staging(const char *path)
{
    DIR *listing = opendir(path);
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        unlinkat(dirfd(listing), entry->d_name, 0);
    if (listing)
        closedir(listing);
    rmdir(path);
}

static void clear_leftovers(const mk_output *output, bool live_too)
{
    for (unsigned slot = 0; slot < STAGING_SLOTS; slot++) {
        char path[PATH_MAX];
        staging_path(output, slot, path);
        int folder = lock_folder(path);
        if (folder < 0)
            continue;
        if (live_too || faccessat(folder, LIVE, F_OK, 0) != 0)
            remove_staging(path);
        close(folder);
    }
}

// Runs take turns at claiming a staging folder and at committing. Returns a descriptor to close, or -1.
static int take_turn(const mk_output *output)
{
    int folder = open(output->folder[0] ? output->folder : ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    while (folder >= 0 && flock(folder, LOCK_EX) != 0 && errno == EINTR) {
    }
    return folder;
}

static bool claim_staging(mk_job *job, mk_output *output)
{
    clear_leftovers(output, false);
    char path[PATH_MAX];
    for (unsigned slot = 0; slot < STAGING_SLOTS; slot++) {
        staging_path(output, slot, path);
        const char *copy = mk_format(job, &output->pool, "%s", path);
        output->staging_name = mk_format(job, &output->pool, "%s/", mk_path_name(path));
        if (!copy || !output->staging_name)
            return false;
        if (mkdir(path, 0777) == 0) {
            output->staging_path = copy;
            output->staging_lock = lock_folder(path);
            return true;
        }
        if (errno != EEXIST)
            break;
    }
    return mk_fail_with_errno(job, output->folder[0] ? output->folder : ".", "write in the folder");
}

bool mk_staging_begin(mk_job *job, mk_output *output)
{
    if (!make_folders(job, output))
        return false;
    int turn = take_turn(output);
    bool claimed = claim_staging(job, output);
    if (turn >= 0)
        close(turn);
    return claimed;
}

void mk_staging_end(mk_output *output)
{
    if (output->staging_path && !output->staging_is_live)
        remove_staging(output->staging_path);
    if (output->staging_lock >= 0)
        close(output->staging_lock);
    // Only empty ones go: those of a run that wrote nothing.
    for (uint32_t i = output->folders_made.count; i-- > 0;)
        rmdir(output->folders_made.items[i]);
}

static bool is_input(const mk_commit *commit, const char *path)
{
    struct stat file;
    struct stat input;
    if (stat(path, &file) != 0)
        return false;
    for (uint32_t i = 0; i < commit->input_count; i++) {
        if (stat(commit->inputs[i].path, &input) == 0 && input.st_dev == file.st_dev &&
            input.st_ino == file.st_ino)
            return true;
    }
    return false;
}

static bool may_replace(mk_job *job, const mk_output *output, const mk_commit *commit,
                        const mk_stream *stream)
{
    struct stat status;
    if (lstat(stream->final_path, &status) != 0)
        return true;
    const char *obstacle = NULL;
    if (S_ISDIR(status.st_mode))
        obstacle = "a folder of that name is in the way";
    else if (is_input(commit, stream->final_path))
        obstacle = "it is one of the inputs, which are never overwritten";
    else if (commit->keep_unlisted_files && !mk_is_reclaimed(output, stream->name) &&
             strcmp(stream->name, output->main_name) != 0)
        obstacle = "this file is in the way, and is not part of an earlier bake";
    if (!obstacle)
        return true;
    const char *outer = mk_job_enter_file(job, stream->final_path);
    (void)mk_fail(job, MK_ERROR_IO, "%s; choose another name or folder", obstacle);
    mk_job_enter_file(job, outer);
    return false;
}

static bool write_new_file(const char *path, mk_bytes contents)
{
    FILE *file = fopen(path, "wbe");
    bool written = file && fwrite(contents.data, 1, contents.size, file) == contents.size;
    return file && fclose(file) == 0 && written;
}

static bool move_into_place(mk_job *job, const char *from, const mk_stream *stream)
{
    return rename(from, stream->final_path) == 0 ||
           mk_fail_with_errno(job, stream->final_path, "replace the file");
}

// Everything that needs disk space happens here, while the earlier files are still whole.
static bool publish_interim(mk_job *job, mk_output *output, const mk_commit *commit,
                            const mk_stream *main_file, const char *incoming)
{
    char live[PATH_MAX];
    mk_print(live, sizeof live, "%s/" LIVE, output->staging_path);
    if (!write_new_file(live, (mk_bytes){"", 0}) || !write_new_file(incoming, commit->interim_main))
        return mk_fail_with_errno(job, main_file->final_path, "write the file");
    output->staging_is_live = move_into_place(job, incoming, main_file);
    return output->staging_is_live;
}

static void remove_stale_files(const mk_output *output, const mk_commit *commit)
{
    for (uint32_t i = 0; i < output->reclaimed_count; i++) {
        const char *name = output->reclaimed[i];
        char path[PATH_MAX];
        int length = mk_print(path, sizeof path, "%s/%s", output->folder[0] ? output->folder : ".", name);
        if (length < PATH_MAX && !strchr(name, '/') && !mk_find_stream(output, name) &&
            !is_input(commit, path))
            unlink(path);
    }
}

static bool publish(mk_job *job, mk_output *output, const mk_commit *commit, const mk_stream *main_file)
{
    for (uint32_t i = 0; i < output->streams.count; i++) {
        mk_stream *stream = output->streams.items[i];
        if (!mk_stream_close(job, stream) || !may_replace(job, output, commit, stream))
            return false;
    }
    char incoming[PATH_MAX];
    mk_print(incoming, sizeof incoming, "%s/" INCOMING, output->staging_path);
    if (commit->interim_main.size > 0 && !publish_interim(job, output, commit, main_file, incoming))
        return false;
    remove_stale_files(output, commit);
    for (uint32_t i = 0; i < output->streams.count; i++) {
        const mk_stream *stream = output->streams.items[i];
        if (stream == main_file)
            continue;
        // With no hard links (FAT), the file moves, and the interim main file lacks it for a moment.
        bool linked = output->staging_is_live && link(stream->staged_path, incoming) == 0;
        // Nothing refers to the old file now. Renaming over it would make ext4 flush the new one first.
        if (output->staging_is_live)
            unlink(stream->final_path);
        if (!move_into_place(job, linked ? incoming : stream->staged_path, stream))
            return false;
    }
    if (!move_into_place(job, main_file->staged_path, main_file))
        return false;
    output->staging_is_live = false;
    clear_leftovers(output, true);
    return true;
}

bool mk_output_commit(mk_job *job, mk_output *output, const mk_commit *commit)
{
    const mk_stream *main_file = mk_find_stream(output, output->main_name);
    if (!output->folder || !main_file)
        return mk_fail(job, MK_ERROR_ARGUMENT, "'%s' has not been staged in a folder", output->main_name);
    // The last moment to cancel.
    if (!mk_progress(job, "finishing", 1))
        return false;
    int turn = take_turn(output);
    bool done = publish(job, output, commit, main_file);
    if (turn >= 0)
        close(turn);
    return done;
}
