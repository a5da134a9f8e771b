// Engines' files of settings, such as materials, prefabs, scenes and import settings, which users and editors
// change after a bake has written them.
//
// The next bake merges three versions, a setting at a time: what was written then, what is on the disk now,
// and what it would write. Only the settings that differ between the first and the last are carried to the
// disk's. The first is known by its *digest*: a hash of each setting's place and of its value.
#ifndef MK_KITS_SETTINGS_MERGE_H
#define MK_KITS_SETTINGS_MERGE_H

#include "base/pool.h"

// A file that an engine makes beside each asset, if it finds none.
bool mk_is_import_settings(const char *name);
bool mk_is_settings_file(const char *name);

// Hex digits.
const char *mk_settings_digest(mk_job *job, mk_pool *pool, mk_bytes text);

typedef struct mk_settings_merge {
    mk_bytes theirs, ours;
    // Of what was written before: usually one, and more after a killed run. An empty one means that nothing
    // is known, so all of our settings apply.
    const char *const *digests;
    uint32_t digest_count;
} mk_settings_merge;

typedef struct mk_merged_settings {
    mk_bytes text;         // with no data if their version is too unlike ours to merge
    bool changed;          // from theirs
    const char *overruled; // the first of their edits that had to go, or NULL
    const char *differing; // the first of our settings that stays as they edited it, or NULL
} mk_merged_settings;

bool mk_merge_settings(mk_job *job, mk_pool *pool, const mk_settings_merge *merge,
                       mk_merged_settings *merged);

#endif
