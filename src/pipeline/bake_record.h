// The manifest's `written` list: what a bake put in each file, so that the next can tell its own work from a
// user's.
#ifndef MK_PIPELINE_BAKE_RECORD_H
#define MK_PIPELINE_BAKE_RECORD_H

#include "base/checksum.h"
#include "base/output.h"

typedef struct mk_file_record {
    const char *name;
    bool is_known; // otherwise a bake claims the name, and says nothing of the contents
    mk_checksum sum;
    const char *digest; // of a file of settings; else empty
    bool is_page;       // of a texture; only looked up where the contents are not known
} mk_file_record;

// A name has several after a killed run.
typedef MK_ARRAY(mk_file_record) mk_file_records;

bool mk_has_record(const mk_file_records *records, const char *name);
// Of every file that is staged, in order.
bool mk_record_staged_files(mk_job *job, mk_pool *pool, const mk_output *output, mk_file_records *records);
// Adds the list as the last key of a manifest's text, with a checksum of the text before it.
bool mk_append_records(mk_job *job, mk_pool *pool, const mk_file_records *records, mk_bytes *manifest);

typedef struct mk_earlier_bake {
    mk_bytes manifest; // no data if there is none
    bool manifest_is_edited;
    const char *const *names;
    uint32_t name_count;
    mk_file_records records; // at least one for each name
} mk_earlier_bake;

// From the disk. Fails if a file that is not a bake's manifest is at `path`.
bool mk_read_earlier_bake(mk_job *job, mk_pool *pool, const char *path, mk_earlier_bake *earlier);

// Git may give text files other line ends, which is no edit.
bool mk_checksum_without_returns(mk_job *job, mk_bytes text, mk_checksum *sum);

#endif
