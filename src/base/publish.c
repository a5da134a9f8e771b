// Publishing: putting a set of files in place, so that a reader who starts from the main file finds the old
// set or the new one, whole, even if the run is killed.
//
// A run writes its files in a hidden staging folder inside the destination, so each can be moved with one
// atomic rename. But several renames are not one step. So the commit, once it has checked that everything in
// its way may be replaced and has given backups their second names, first swaps in an interim main file that
// refers to the staged files. Nothing needs the old files now: stale ones are removed, and the staged ones
// are hard-linked into place. Then the true main file replaces the interim one, and the staging folder goes.
// With no interim main file, the files are simply renamed, the main one last.
//
// A run holds a lock on its staging folder while it lives, so an unlocked one is a killed run's, and the next
// run clears it. If it holds the LIVE marker, the main file may still refer to it, so it stays until a later
// commit has replaced that file. A lock on the destination makes runs take turns at claiming a staging folder
// and at committing.
#include "base/deflate.h"
#include "base/number.h"
#include "base/path.h"
#include "base/staging.h"
#include "base/text.h"
#include "base/warning.h"

#include <string.h>

#define LIVE ".live"
#define INCOMING ".incoming"

enum {
    STAGING_SLOTS = 16, // runs for one main file that may be at work, or lie dead, at once
    LONGEST_PAUSE_MILLISECONDS = 32,
    SILENT_WAIT_MILLISECONDS = 1000
};

static const char *destination(const mk_output *output)
{
    return output->folder[0] ? output->folder : ".";
}

// False if it does not fit.
static bool join(char path[MK_OS_PATH_SIZE], const char *folder, const char *name)
{
    return mk_print(path, MK_OS_PATH_SIZE, "%s%s%s", folder, *mk_path_name(folder) ? "/" : "", name) <
           MK_OS_PATH_SIZE;
}

static bool make_folders(mk_job *job, mk_output *output)
{
    const char *folder = output->folder;
    for (size_t end = mk_os_root_length(folder) + 1; end <= strlen(folder); end++) {
        if (folder[end] && !mk_is_separator(folder[end]))
            continue;
        const char *path = mk_format(job, &output->pool, "%.*s", (int)end, folder);
        if (!path || !MK_RESERVE(job, &output->pool, &output->folders_made, 1))
            return false;
        mk_os_error error = mk_os_make_folder(path);
        if (!error)
            output->folders_made.items[output->folders_made.count++] = path;
        else if (!mk_os_is_name_taken(error) && !mk_is_folder(path))
            return mk_check_os(job, error, path, "create the folder");
    }
    return true;
}

static void staging_path(const mk_output *output, unsigned slot, char path[MK_OS_PATH_SIZE])
{
    char name[32];
    uint32_t tag = mk_crc32(0, (mk_bytes){output->main_name, strlen(output->main_name)});
    mk_print(name, sizeof name, ".meshkiln-%08x-%u", tag, slot);
    // Cut short, it might name another folder. The system refuses an empty path.
    if (!join(path, output->folder, name))
        path[0] = 0;
}

static bool remove_file_in(void *folder, const char *name)
{
    char path[MK_OS_PATH_SIZE];
    if (join(path, folder, name))
        mk_os_remove_file(path);
    return true;
}

static void remove_staging(const char *path)
{
    mk_os_list_folder(path, remove_file_in, (void *)path);
    mk_os_remove_folder(path);
}

// Where a file system has no locks, every staging folder counts as a killed run's.
static void clear_leftovers(const mk_output *output, bool live_too)
{
    for (unsigned slot = 0; slot < STAGING_SLOTS; slot++) {
        char path[MK_OS_PATH_SIZE];
        char live[MK_OS_PATH_SIZE];
        mk_os_lock lock;
        staging_path(output, slot, path);
        if (mk_os_link_status(path).kind != MK_OS_FOLDER || !mk_os_try_lock(path, &lock))
            continue;
        if (live_too || (join(live, path, LIVE) && mk_os_path_status(live).kind == MK_OS_ABSENT))
            remove_staging(path);
        mk_os_unlock(lock);
    }
}

// Asks again and again, as a wait inside the system could not be cancelled.
static bool take_turn(mk_job *job, const mk_output *output, mk_os_lock *turn)
{
    uint32_t pause = 1;
    for (uint64_t waited = 0; !mk_os_try_lock(destination(output), turn); waited += pause) {
        pause = MK_MIN(2 * pause, LONGEST_PAUSE_MILLISECONDS);
        if (waited < SILENT_WAIT_MILLISECONDS && waited + pause >= SILENT_WAIT_MILLISECONDS)
            mk_warn_in(job, "folder-locked", destination(output),
                       "waiting for another program, which has locked this folder");
        if (!mk_progress(job, "waiting", 0))
            return false;
        mk_os_sleep(pause);
    }
    return true;
}

static bool claim_staging(mk_job *job, mk_output *output)
{
    clear_leftovers(output, false);
    char path[MK_OS_PATH_SIZE];
    mk_os_error error = 0;
    for (unsigned slot = 0; slot < STAGING_SLOTS; slot++) {
        staging_path(output, slot, path);
        const char *copy = mk_format(job, &output->pool, "%s", path);
        output->staging_name = mk_format(job, &output->pool, "%s/", mk_path_name(path));
        if (!copy || !output->staging_name)
            return false;
        error = mk_os_make_folder(path);
        if (!error) {
            output->staging_path = copy;
            mk_os_try_lock(path, &output->staging_lock);
            return true;
        }
        if (!mk_os_is_name_taken(error))
            break;
    }
    return mk_check_os(job, error, destination(output), "write in the folder");
}

bool mk_staging_begin(mk_job *job, mk_output *output)
{
    mk_os_lock turn;
    if (!make_folders(job, output) || !take_turn(job, output, &turn))
        return false;
    bool claimed = claim_staging(job, output);
    mk_os_unlock(turn);
    return claimed;
}

void mk_staging_end(mk_output *output)
{
    if (output->staging_path && !output->staging_is_live)
        remove_staging(output->staging_path);
    mk_os_unlock(output->staging_lock);
    mk_os_unlock(output->folder_lock);
    // Only empty ones go: those of a run that wrote nothing.
    for (uint32_t i = output->folders_made.count; i-- > 0;)
        mk_os_remove_folder(output->folders_made.items[i]);
}

bool mk_is_input(const mk_commit *commit, const char *path)
{
    mk_os_status file = mk_os_path_status(path);
    for (uint32_t i = 0; file.kind != MK_OS_ABSENT && i < commit->input_count; i++) {
        mk_os_status input = mk_os_path_status(commit->inputs[i].absolute_path);
        if (input.kind == file.kind && input.volume == file.volume && input.number == file.number)
            return true;
    }
    return false;
}

bool mk_output_check_place(mk_job *job, const mk_output *output, const mk_commit *commit, const char *name,
                           bool may_exist)
{
    const mk_stream *stream = mk_find_stream(output, name);
    mk_os_kind kind = mk_os_link_status(stream->final_path).kind;
    if (kind == MK_OS_ABSENT)
        return true;
    const char *obstacle = NULL;
    if (kind == MK_OS_FOLDER)
        obstacle = "a folder of that name is in the way";
    else if (mk_is_input(commit, stream->final_path))
        obstacle = "it is one of the inputs, which are never overwritten";
    else if (!may_exist)
        obstacle = "this file is in the way, and is not part of an earlier bake";
    return !obstacle || mk_fail_on_file(job, stream->final_path, MK_ERROR_IO,
                                        "%s; choose another name or folder", obstacle);
}

static mk_os_error write_new_file(const char *path, mk_bytes contents)
{
    mk_os_file file;
    mk_os_error error = mk_os_create(path, &file);
    error = error ? error : mk_os_write(file, 0, contents);
    mk_os_error closing = mk_os_close(file);
    return error ? error : closing;
}

static bool move_into_place(mk_job *job, const char *from, const mk_stream *stream)
{
    return mk_check_os(job, mk_os_replace(from, stream->final_path), stream->final_path, "replace the file");
}

// Everything that needs disk space happens here, while the earlier files are still whole.
static bool publish_interim(mk_job *job, mk_output *output, const mk_commit *commit,
                            const mk_stream *main_file, const char *incoming)
{
    const char *live = mk_path_join(job, &output->pool, output->staging_path, LIVE);
    if (!live)
        return false;
    mk_os_error error = write_new_file(live, (mk_bytes){"", 0});
    error = error ? error : write_new_file(incoming, commit->interim_main);
    if (!mk_check_os(job, error, main_file->final_path, "write the file"))
        return false;
    output->staging_is_live = move_into_place(job, incoming, main_file);
    return output->staging_is_live;
}

static bool may_change_files(mk_job *job, const mk_output *output, const mk_commit *commit)
{
    for (uint32_t i = 0; i < output->streams.count; i++) {
        const char *path = output->streams.items[i]->final_path;
        if (!output->streams.items[i]->is_left_in_place && mk_os_link_status(path).kind != MK_OS_ABSENT &&
            !mk_check_os(job, mk_os_check_replaceable(path), path, "replace the file"))
            return false;
    }
    for (uint32_t i = 0; i < commit->removals.count; i++) {
        char path[MK_OS_PATH_SIZE];
        if (join(path, output->folder, commit->removals.items[i]) &&
            !mk_check_os(job, mk_os_check_replaceable(path), path, "remove the file"))
            return false;
    }
    return true;
}

// A second name leaves the earlier files whole. Where there are no hard links, the file moves.
static bool make_backups(mk_job *job, mk_output *output, const mk_commit *commit)
{
    for (uint32_t i = 0; i < commit->backups.count; i++) {
        const mk_backup *backup = &commit->backups.items[i];
        const char *from = mk_path_join(job, &output->pool, output->folder, backup->name);
        const char *to = mk_path_join(job, &output->pool, output->folder, backup->backup_name);
        if (!from || !to)
            return false;
        mk_os_error error = mk_os_link(from, to);
        if (!mk_check_os(job, error && !mk_os_is_name_taken(error) ? mk_os_replace(from, to) : error, from,
                         "back up the file"))
            return false;
    }
    return true;
}

static void remove_stale_files(const mk_output *output, const mk_commit *commit)
{
    for (uint32_t i = 0; i < commit->removals.count; i++)
        remove_file_in((void *)output->folder, commit->removals.items[i]);
}

static bool publish(mk_job *job, mk_output *output, const mk_commit *commit, const mk_stream *main_file)
{
    for (uint32_t i = 0; i < output->streams.count; i++) {
        mk_stream *stream = output->streams.items[i];
        if (!mk_stream_close(job, stream) || !mk_output_check_place(job, output, commit, stream->name, true))
            return false;
    }
    const char *incoming = mk_path_join(job, &output->pool, output->staging_path, INCOMING);
    if (!incoming || !may_change_files(job, output, commit) || !make_backups(job, output, commit) ||
        (commit->interim_main.size > 0 && !publish_interim(job, output, commit, main_file, incoming)))
        return false;
    remove_stale_files(output, commit);
    for (uint32_t i = 0; i < output->streams.count; i++) {
        const mk_stream *stream = output->streams.items[i];
        if (stream == main_file || stream->is_left_in_place)
            continue;
        // With no hard links (FAT), the file moves, and the interim main file lacks it for a moment.
        bool linked = output->staging_is_live && mk_os_link(stream->staged_path, incoming) == 0;
        // Nothing refers to the old file now. Renaming over it would make ext4 flush the new one first.
        if (output->staging_is_live)
            mk_os_remove_file(stream->final_path);
        if (!move_into_place(job, linked ? incoming : stream->staged_path, stream))
            return false;
    }
    if (!main_file->is_left_in_place && !move_into_place(job, main_file->staged_path, main_file))
        return false;
    output->staging_is_live = false;
    clear_leftovers(output, true);
    return true;
}

size_t mk_output_peek(const mk_output *output, const char *name, char *bytes, size_t size)
{
    char path[MK_OS_PATH_SIZE];
    mk_os_file file = MK_OS_NO_FILE;
    size_t got = 0;
    bool read = output->folder && join(path, output->folder, name) &&
                mk_os_path_status(path).kind == MK_OS_FILE && !mk_os_open(path, &file) &&
                !mk_os_read(file, 0, bytes, size, &got);
    mk_os_close(file);
    return read ? got : 0;
}

bool mk_output_lock(mk_job *job, mk_output *output)
{
    mk_os_lock turn;
    if (!output->is_locked && take_turn(job, output, &turn)) {
        output->folder_lock = turn;
        output->is_locked = true;
    }
    return output->is_locked;
}

void mk_output_leave_in_place(mk_output *output, const char *name)
{
    mk_find_stream(output, name)->is_left_in_place = true;
}

bool mk_output_rewrite(mk_job *job, mk_output *output, const char *name, mk_bytes contents)
{
    mk_stream *stream = mk_find_stream(output, name);
    mk_os_error error = mk_os_remove_file(stream->staged_path);
    stream->size = contents.size;
    return mk_check_os(job, error ? error : write_new_file(stream->staged_path, contents), stream->final_path,
                       "write the file");
}

bool mk_output_commit(mk_job *job, mk_output *output, const mk_commit *commit)
{
    const mk_stream *main_file = mk_find_stream(output, output->main_name);
    if (!output->folder || !main_file)
        return mk_fail(job, MK_ERROR_ARGUMENT, "'%s' has not been staged in a folder", output->main_name);
    // The last moment to cancel.
    return mk_progress(job, "finishing", 1) && mk_output_lock(job, output) &&
           publish(job, output, commit, main_file);
}
