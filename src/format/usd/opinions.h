// A prim is made of opinions: specs in many layers, each reached by a chain of arcs, in order of strength.
#ifndef MK_FORMAT_USD_OPINIONS_H
#define MK_FORMAT_USD_OPINIONS_H

#include "format/usd/files.h"

// Strongest first.
typedef enum mk_usd_arc_kind {
    MK_USD_LOCAL,
    MK_USD_INHERIT,
    MK_USD_VARIANT,
    MK_USD_REFERENCE,
    MK_USD_PAYLOAD,
    MK_USD_SPECIALIZE,
} mk_usd_arc_kind;

// It brings what `stack` has at `source` to `target`, in the stack of its parent.
typedef struct mk_usd_arc {
    const struct mk_usd_arc *parent;
    mk_usd_arc_kind kind;
    const mk_usd_stack *stack;
    const char *source, *target;
    mk_usd_retiming retiming; // to the stage's time codes
    uint32_t level;           // arcs above it
    uint32_t rank;            // of a variant's set among its prim's
    uint32_t serial;          // in the order that they were made
    bool is_specialized;      // it or an arc above it specializes
} mk_usd_arc;

typedef struct mk_usd_opinion {
    const mk_usd_arc *arc;
    uint32_t sublayer, spec;
    // If these are set it stands for value clips, which `spec` declares: that of the prim or an ancestor.
    struct mk_usd_clips *clips;
    const char *clip_path;
    // While its prim is composed.
    bool has_arcs;
    uint64_t chosen_sets; // a bit for each variant set of its arc; all ones once none is left
} mk_usd_opinion;

typedef MK_ARRAY(mk_usd_opinion) mk_usd_opinions;

static inline const mk_usd_layer *mk_usd_layer_of(const mk_usd_opinion *opinion)
{
    return opinion->arc->stack->items[opinion->sublayer].layer;
}

static inline mk_usd_retiming mk_usd_retiming_of(const mk_usd_opinion *opinion)
{
    return mk_usd_chain(opinion->arc->retiming, opinion->arc->stack->items[opinion->sublayer].retiming);
}

// The spec of its property of that name, or its own for NULL; or MK_NONE.
uint32_t mk_usd_spec_of(const mk_usd_opinion *opinion, const char *property);
// The strongest that any of them gives. It has no value if none does.
mk_usd_datum mk_usd_strongest(const mk_usd_opinion *opinions, uint32_t count, const char *property,
                              mk_usd_key key);

// Puts it in its place by strength.
bool mk_usd_insert_opinion(mk_usd_loader *loader, mk_usd_opinions *opinions, mk_usd_opinion opinion);

// What follows `root` in `path`, if that is `root` or under it; else NULL.
const char *mk_usd_below(const char *path, const char *root);
// A path in the arc's stack, as its parent has it. One that the arc does not bring stays as it is.
const char *mk_usd_map_path(mk_usd_loader *loader, const mk_usd_arc *arc, const char *path);

typedef struct mk_usd_item {
    mk_usd_value value;
    mk_usd_opinion from;
} mk_usd_item;

typedef MK_ARRAY(mk_usd_item) mk_usd_items;

// The list that their edits make, from the weakest up. The paths of a property become the stage's.
bool mk_usd_compose_list(mk_usd_loader *loader, const mk_usd_opinion *opinions, uint32_t count,
                         const char *property, mk_usd_key key, mk_usd_items *list);

#endif
