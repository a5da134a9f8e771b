// What the two halves of the Unity kit share. Its files find each other by the GUIDs in their .meta files.
#ifndef MK_KITS_UNITY_UNITY_H
#define MK_KITS_UNITY_UNITY_H

#include "kits/kit.h"

typedef struct mk_unity_kit {
    mk_job *job;
    mk_pool *pool;
    const mk_kit *kit;
    const char *id;
} mk_unity_kit;

// Stages the .meta of `stem` + `suffix` from a template, which can use GUID and `fields` (at most seven).
bool mk_unity_put_meta(const mk_unity_kit *unity, const char *stem, const char *suffix, const char *path,
                       const mk_template_field *fields);

// Stages the materials, their images, and the settings of every texture. Returns the YAML that gives a model
// these materials.
const char *mk_unity_put_materials(const mk_unity_kit *unity);

#endif
