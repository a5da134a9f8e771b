// Materials in the kits. Where the mesh is an FBX, which cannot carry them whole, a kit writes its own.
#ifndef MK_KITS_MATERIALS_H
#define MK_KITS_MATERIALS_H

#include "kits/target.h"

// Gives every submesh a material, and every material a name of its own that no importer will change.
bool mk_name_materials(mk_job *job, mk_scene *scene);
// Leaves only their names and base colours.
bool mk_reduce_materials(mk_job *job, mk_scene *scene);

typedef struct mk_kit_material {
    const mk_material *source;
    const char *images[MK_TEXTURE_ROLES]; // staged files; NULL where there is none
    const mk_texture *placement;          // the texture whose UV transform serves for all
} mk_kit_material;

// One for each material of the kit's scene. Stages their images, and warns of what the kit cannot show.
const mk_kit_material *mk_kit_materials(mk_job *job, mk_pool *pool, const mk_kit *kit);
const char *mk_role_name(mk_texture_role role);

// Whether a character's tint colours the material of that name.
bool mk_is_tinted(const mk_manifest *manifest, const char *material);

// For the kits that take their materials from a GLB.
void mk_warn_of_still_normal_maps(mk_job *job, const mk_kit *kit);

#endif
