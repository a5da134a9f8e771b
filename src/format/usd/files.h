// The files of a model: each layer is found, opened and parsed once.
#ifndef MK_FORMAT_USD_FILES_H
#define MK_FORMAT_USD_FILES_H

#include "format/format.h"
#include "format/usd/numbers.h"

// A layer and its sublayers, strongest first, each with its time in terms of the first's.
typedef MK_ARRAY(struct mk_usd_sublayer) mk_usd_stack;

typedef struct mk_usd_sublayer {
    const mk_usd_layer *layer;
    mk_usd_retiming retiming;
} mk_usd_sublayer;

// It starts as the first three, and zeros.
typedef struct mk_usd_files {
    mk_usd_loader *loader;
    const mk_read_request *request;
    mk_shared *owner; // which keeps them open
    MK_ARRAY(struct mk_usd_open_layer *) layers;
    mk_names known; // paths and references, with their layers or images
    uint64_t kept_bytes;
    bool is_animated;
} mk_usd_files;

const mk_usd_layer *mk_usd_open_root(mk_usd_files *files);
// `*layer` is NULL if it is absent, which is no error.
bool mk_usd_open_layer(mk_usd_files *files, const mk_usd_layer *from, const char *asset,
                       const mk_usd_layer **layer);
// The same, with a warning if it is absent.
bool mk_usd_require_layer(mk_usd_files *files, const mk_usd_layer *from, const char *asset,
                          const mk_usd_layer **layer);
const mk_usd_stack *mk_usd_stack_of(mk_usd_files *files, const mk_usd_layer *root);
// As mk_load_image.
uint32_t mk_usd_load_image(mk_usd_files *files, mk_scene *scene, mk_usd_datum asset);

// A number of the layer's own metadata.
double mk_usd_setting(mk_job *job, const mk_usd_layer *layer, mk_usd_key key, double otherwise);
double mk_usd_codes_per_second(mk_job *job, const mk_usd_layer *layer);
// The time of `to`, which `from` links to, in the same terms as that of `from`.
mk_usd_retiming mk_usd_follow_link(mk_job *job, mk_usd_sublayer from, const mk_usd_link *link,
                                   const mk_usd_layer *to);

static inline double mk_usd_retime(mk_usd_retiming retiming, double time)
{
    return retiming.offset + retiming.scale * time;
}

static inline mk_usd_retiming mk_usd_chain(mk_usd_retiming outer, mk_usd_retiming inner)
{
    return (mk_usd_retiming){mk_usd_retime(outer, inner.offset), outer.scale * inner.scale};
}

#endif
