// The inside of an output set, shared by output.c, which fills it, and publish.c, which puts it in place.
#ifndef MK_BASE_STAGING_H
#define MK_BASE_STAGING_H

#include "base/output.h"

struct mk_stream {
    mk_output *output;
    const char *name;
    const char *final_path;  // these three are for a folder
    const char *staged_path; //
    mk_os_file file;         //
    char *memory;            // these two are for memory
    uint64_t capacity;       //
    uint64_t size;
    bool is_left_in_place;
};

struct mk_output {
    mk_pool pool;
    mk_pool contents; // of streams in memory; under `monitor`, as are all sizes
    mk_os_monitor monitor;
    uint64_t total_size;
    MK_ARRAY(mk_stream *) streams;
    const char *main_name;
    const char *const *reclaimed;
    uint32_t reclaimed_count;

    const char *folder;                  // NULL for memory
    MK_ARRAY(const char *) folders_made; // outermost first
    const char *staging_name;            // with a closing slash
    const char *staging_path;
    mk_os_lock staging_lock;
    mk_os_lock folder_lock;
    bool is_locked;       // even where the system has no locks
    bool staging_is_live; // the main file in the folder refers to it
};

bool mk_staging_begin(mk_job *job, mk_output *output);
void mk_staging_end(mk_output *output);
mk_stream *mk_find_stream(const mk_output *output, const char *name);

#endif
