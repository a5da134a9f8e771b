// The shader code that decodes one bake: its numbers as constants, a function for each texture, and the core.
#ifndef MK_KITS_DECODER_SOURCE_H
#define MK_KITS_DECODER_SOURCE_H

#include "bake/manifest.h"

// One image a page of a texture, which a shader binds by this name: "position", or "position_low" for the
// second image of split16.
typedef struct mk_texture_binding {
    char name[16];
    mk_texture_kind kind;
    mk_precision precision;
    const char *file; // of the first page
    bool paged;       // there are more pages
} mk_texture_binding;

typedef struct mk_texture_bindings {
    mk_texture_binding items[2 * MK_BAKED_KINDS];
    uint32_t count;
} mk_texture_bindings;

mk_texture_bindings mk_list_bindings(const mk_manifest *manifest);

// `pattern` once for each binding, with __BINDING__ for its name and __FILE__ for its file, as a string.
const char *mk_for_each_binding(mk_job *job, mk_pool *pool, const mk_manifest *manifest, const char *pattern);

typedef struct mk_dialect {
    bool hlsl;
    // An expression for the RGB of __BINDING__ at the integer vector `at`, whose z is the page.
    const char *fetch;
    const char *paged_fetch; // for textures of several pages, if the kit has those
    // Adds meshkiln_clip and meshkiln_clip_cursor, for shaders that keep time themselves.
    bool clip_table;
    const char *clip_function; // another name for meshkiln_clip
} mk_dialect;

// The textures are the caller's to declare, before this.
const char *mk_decoder_source(mk_job *job, mk_pool *pool, const mk_manifest *manifest,
                              const mk_dialect *dialect);

#endif
