// The kit writers, and what they share.
#ifndef MK_KITS_KIT_H
#define MK_KITS_KIT_H

#include "kits/target.h"
#include "kits/template.h"

#define MK_TARGET(value, name, ...) mk_kit_writer mk_write_##name##_kit;
#include "options/targets.def"

// Returns the kit's identifier, with its number if it has one, and sets its identity. A kit that is already
// in the folder with no number, as the file of its identifier + `suffix` shows, stays so: projects refer to
// it.
const char *mk_identify_kit(mk_job *job, mk_pool *pool, mk_kit *kit, const char *suffix);

// Stages the embedded template at `path` as `stem` + `suffix`. Besides `fields`, which may be NULL, it can
// use NAME, MANIFEST (both as strings) and ID (the name as an identifier).
bool mk_kit_put(mk_job *job, const mk_kit *kit, const char *stem, const char *suffix, const char *path,
                const mk_template_field *fields);

bool mk_kit_has_file(const mk_kit *kit, const char *name);

// Every mesh file, by variant and then from the finest level of detail to the coarsest.
const char **mk_kit_meshes(mk_job *job, mk_pool *pool, const mk_manifest *manifest, uint32_t *count);

// 32 hex digits that depend only on the names of the bake and the file, shaped as a version 4 UUID. But a
// file that an editor has already numbered keeps its number, which the user's project refers to.
typedef struct mk_guid {
    char hex[33];
} mk_guid;

mk_guid mk_kit_guid(const mk_kit *kit, const char *stem, const char *suffix);

#endif
