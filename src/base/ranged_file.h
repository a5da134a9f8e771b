// A file that is read a range at a time, so that it need not fit in memory.
#ifndef MK_BASE_RANGED_FILE_H
#define MK_BASE_RANGED_FILE_H

#include "base/file.h"

// It stays open until its last reference goes, so a clip may keep it with mk_shared_borrow.
typedef struct mk_ranged_file {
    mk_shared shared;
    const char *path;
    uint64_t size;

    mk_os_file handle;    // these two are for a file on disk
    uint64_t modified;    //
    const char *rests_at; // its absolute path, if it is opened for each read
    mk_bytes contents;    // for one from the context's open_file
    void (*close_file)(void *user, mk_bytes contents);
    void *user;
} mk_ranged_file;

// A context's callbacks serve only during a call. So a file from open_file is read in place if it is released
// within the call, and is copied, within the size limit, if it may be kept longer.
typedef enum mk_file_life {
    MK_WITHIN_THE_CALL,
    MK_BEYOND_THE_CALL
} mk_file_life;

// With one reference. Nothing is read yet, so a reader can check the size and the header first. It then calls
// mk_ranged_file_list.
mk_ranged_file *mk_ranged_file_open(mk_job *job, const char *path, mk_file_life life);
// One that is a copy of `contents`.
mk_ranged_file *mk_ranged_file_copy(mk_job *job, const char *path, mk_bytes contents);
// Lists it among the job's sources, which takes one pass over it for the checksum.
bool mk_ranged_file_list(mk_job *job, const mk_ranged_file *file);
// Closes it between reads, for a model with more files than a process may have open.
bool mk_ranged_file_rest(mk_job *job, mk_ranged_file *file);
// Any number of threads may read at once, for any job. Fails, naming the file, if the range passes its end or
// if its size or time of change is no longer what it was when opened. A read from disk costs two system
// calls.
bool mk_ranged_file_read(mk_job *job, const mk_ranged_file *file, uint64_t offset, void *bytes, size_t size);

#endif
