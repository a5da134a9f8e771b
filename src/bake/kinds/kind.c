#include "bake/kinds/kind.h"

#include "bake/kinds/bone/bone.h"
#include "bake/kinds/foreign/foreign.h"
#include "bake/kinds/vertex/vertex.h"

const mk_bake_kind *const mk_bake_kinds[] = {&mk_vertex_kind, &mk_bone_kind, &mk_epic_kind, &mk_openvat_kind,
                                             NULL};

mk_bake_mode mk_wanted_mode(const mk_bake_options *options)
{
    if (options->mode != MK_MODE_DEFAULT && options->mode < MK_MODE_REMESH)
        return options->mode;
    if (options->mobile || options->variant_count > 0 || options->bones > 0)
        return MK_MODE_BONE;
    return mk_has_budget(options) ? MK_MODE_AUTO : MK_MODE_VERTEX;
}

const mk_bake_kind *mk_wanted_kind(const mk_bake_options *options)
{
    // A foreign layout has one mode, and its `settle` refuses any other.
    for (const mk_bake_kind *const *kind = mk_bake_kinds; *kind; kind++)
        if ((*kind)->layout == options->layout &&
            (mk_is_foreign(*kind) || (*kind)->mode == mk_wanted_mode(options)))
            return *kind;
    return &mk_vertex_kind;
}
