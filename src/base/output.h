// A set of files that appear together or not at all, in a folder or in memory.
//
// A writer begins an output, puts or streams its files, and commits. Until then the files are staged out of
// sight, so ending an output early, for whatever reason, leaves the folder as it was. One file is the main
// one, such as a model or a manifest, which names the others and appears last. publish.c tells how the
// files of an earlier run are replaced in a way that survives a kill.
// Names are plain file names, with no folder.
#ifndef MK_BASE_OUTPUT_H
#define MK_BASE_OUTPUT_H

#include "base/checksum.h"
#include "base/file.h"

typedef struct mk_output mk_output;
typedef struct mk_stream mk_stream;

// `folder` is created if need be; NULL means memory. `main_name` is the file that the others belong to: it
// appears last, and a killed run's leftovers are cleared by the next run with that name.
mk_output *mk_output_begin(mk_job *job, const char *folder, const char *main_name);
// Discards whatever was not committed. NULL is fine.
void mk_output_end(mk_output *output);

// Names the files of an earlier run, which mk_output_put_asset may replace. The array must outlive its use.
void mk_output_reclaim(mk_output *output, const char *const *names, uint32_t count);

bool mk_output_put(mk_job *job, mk_output *output, const char *name, mk_bytes contents);
// For a file whose name is ours to choose, such as a texture: returns `wanted` or a numbered variant that
// overwrites nothing but an identical file.
const char *mk_output_put_asset(mk_job *job, mk_output *output, const char *wanted, mk_bytes contents);

// A stream may be written from any thread, at any offsets that do not overlap. Open and close it on one.
mk_stream *mk_output_open(mk_job *job, mk_output *output, const char *name);
bool mk_stream_write(mk_job *job, mk_stream *stream, uint64_t offset, mk_bytes bytes);
bool mk_stream_close(mk_job *job, mk_stream *stream);

// Reads back a staged file.
bool mk_output_read(mk_job *job, mk_pool *pool, const mk_output *output, const char *name,
                    mk_bytes *contents);
// Reads the start of the file that is in the folder now, and returns how much; 0 if there is none.
size_t mk_output_peek(const mk_output *output, const char *name, char *bytes, size_t size);
bool mk_output_checksum(mk_job *job, const mk_output *output, uint32_t index, mk_checksum *sum);
uint32_t mk_output_count(const mk_output *output);
const char *mk_output_name(const mk_output *output, uint32_t index);
uint64_t mk_output_size(const mk_output *output, uint32_t index);
// What to put before a name to reach its staged file from the folder, such as ".meshkiln-5d1f0a9c-0/".
const char *mk_output_staging_prefix(const mk_output *output);

typedef struct mk_backup {
    const char *name, *backup_name;
} mk_backup;

typedef struct mk_commit {
    // Never overwritten or removed.
    const mk_source_file *inputs;
    uint32_t input_count;
    // Of files in the folder. A backup is of one that is then replaced or removed.
    MK_ARRAY(mk_backup) backups;
    MK_ARRAY(const char *) removals;
    // Several renames are not one atomic step. This version of the main file refers to the staged files, and
    // stands in while they are linked into place, so that the main file never describes a mixture.
    mk_bytes interim_main;
} mk_commit;

bool mk_is_input(const mk_commit *commit, const char *path);

// For a caller that looks at the folder before it commits. The lock keeps other runs out until the output
// ends.
bool mk_output_lock(mk_job *job, mk_output *output);
// Fails if a folder or an input has the name of this staged file or, unless it `may_exist`, if anything has.
bool mk_output_check_place(mk_job *job, const mk_output *output, const mk_commit *commit, const char *name,
                           bool may_exist);
// The folder's own file stays, untouched.
void mk_output_leave_in_place(mk_output *output, const char *name);
bool mk_output_rewrite(mk_job *job, mk_output *output, const char *name, mk_bytes contents);

// To the folder.
bool mk_output_commit(mk_job *job, mk_output *output, const mk_commit *commit);
// To memory.
mk_files *mk_output_take_files(mk_job *job, mk_output *output);

#endif
