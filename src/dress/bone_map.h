// Bone maps: a JSON object from source bones to target bones, or an array of targets in joint order.
// A bone is its name or "#INDEX". A target of null leaves the source bone without one.
#ifndef MK_DRESS_BONE_MAP_H
#define MK_DRESS_BONE_MAP_H

#include "base/buffer.h"
#include "dress/rig.h"

typedef struct mk_map_entry {
    const char *source;
    const char *target; // may be NULL
    bool used;          // some rig had the source
} mk_map_entry;

typedef struct mk_bone_map {
    const char *file; // for messages; may be NULL
    MK_ARRAY(mk_map_entry) entries;
    bool is_list;
} mk_bone_map;

struct mk_pairs;

bool mk_parse_bone_map(mk_job *job, mk_pool *pool, mk_bytes text, mk_bone_map *map);
// One map may serve several files, so an entry is suspect only when none of them had its bone.
void mk_warn_of_unused_entries(mk_job *job, const mk_bone_map *map);

// Adds the pairs of skeletal bones to a map that is to be written.
bool mk_record_pairs(mk_job *job, mk_pool *pool, mk_bone_map *map, const struct mk_pairs *pairs);
bool mk_format_bone_map(mk_buffer *text, const mk_bone_map *map);

// The bone that "#INDEX" stands for; MK_NONE for any other text.
uint32_t mk_numbered_bone(const mk_rig *rig, const char *text);

#endif
