// The stage: the tree of composed prims. A prim's children are composed when they are first wanted.
#ifndef MK_FORMAT_USD_STAGE_H
#define MK_FORMAT_USD_STAGE_H

#include "format/samples.h"
#include "format/usd/compose.h"

typedef struct mk_usd_prim {
    const char *name, *path, *type;
    struct mk_usd_prim *parent;
    uint32_t depth;
    mk_usd_opinions opinions, within; // its own, and those of them that its children come from
    bool is_active;
    bool is_drawn; // it is a `def`, whatever its ancestors are
    // The first prim that had the very same opinions, as the copies that a reference makes do. Perhaps
    // itself.
    struct mk_usd_prim *like;
    struct mk_usd_prim *kin; // the same, whatever their timing
    double family_size;      // it and its descendants, once they are counted

    bool has_children;
    struct mk_usd_prim *children;
    mk_names child_names;

    struct mk_usd_made *made; // the reader's
} mk_usd_prim;

typedef struct mk_usd_stage {
    mk_sample_source *source; // whose pool holds everything
    mk_usd_loader loader;
    mk_usd_files files;
    mk_usd_composer composer;
    const mk_usd_layer *layer;
    mk_usd_prim root;
    mk_names likenesses;
    MK_ARRAY(mk_usd_prim *) originals;

    mk_usd_retiming seconds; // from time codes to the clip's time
    double last_time;        // of the samples that have been looked up
} mk_usd_stage;

// Opens the model's layers, and refuses a stage with too many prims. The caller releases `source`, also after
// a failure.
bool mk_usd_open_stage(mk_job *job, const mk_read_request *request, mk_usd_stage *stage);

// Fills in `children`, of which there are `child_names.count`. A prim that is not active has none.
bool mk_usd_list_children(mk_usd_stage *stage, mk_usd_prim *prim);
// The active prim at a path, or that has the property at it. NULL if there is none, or the job has failed.
mk_usd_prim *mk_usd_prim_at(mk_usd_stage *stage, const char *path);

// The rest leave any failure in the job, and then find nothing.

// Of a property, or for NULL of the prim.
static inline mk_usd_datum mk_usd_metadata(const mk_usd_prim *prim, const char *property, mk_usd_key key)
{
    return mk_usd_strongest(prim->opinions.items, prim->opinions.count, property, key);
}

// Paths on the stage. `key` is MK_USD_TARGETS or MK_USD_CONNECTIONS.
mk_usd_items mk_usd_paths(mk_usd_stage *stage, const mk_usd_prim *prim, const char *property, mk_usd_key key);
// The first of those, or NULL.
const char *mk_usd_first_path(mk_usd_stage *stage, const mk_usd_prim *prim, const char *property,
                              mk_usd_key key);
// The first target of the prim's relationship, or else of the nearest ancestor's that has it.
mk_usd_prim *mk_usd_inherited_target(mk_usd_stage *stage, const mk_usd_prim *prim, const char *relationship);

typedef MK_ARRAY(const char *) mk_usd_property_names;

// Those that start with `prefix`, sorted.
mk_usd_property_names mk_usd_properties(mk_usd_stage *stage, const mk_usd_prim *prim, const char *prefix);

static inline bool mk_usd_is_a(const mk_usd_prim *prim, const char *type)
{
    return prim && mk_usd_same(prim->type, type);
}

#endif
