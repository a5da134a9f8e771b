#include "bake/channels.h"

static bool always(const mk_bake_options *options)
{
    (void)options;
    return true;
}

static bool wants_normals(const mk_bake_options *options)
{
    return !options->no_normals;
}

static bool wants_tangents(const mk_bake_options *options)
{
    return options->tangents;
}

// Unit vectors need fewer bits than positions.
static mk_packing direction_packing(mk_precision precision, const mk_affine *space, mk_box range)
{
    (void)range;
    return mk_packing_for_directions(precision == MK_PRECISION_FLOAT ? MK_PRECISION_HALF : MK_PRECISION_8BIT,
                                     space);
}

const mk_baked_channel mk_baked_channels[MK_BAKED_CHANNELS] = {
    [MK_BAKED_POSITION] = {"position", offsetof(mk_surface, position), always, mk_packing_for},
    [MK_BAKED_NORMAL] = {"normal", offsetof(mk_surface, normal), wants_normals, direction_packing},
    [MK_BAKED_TANGENT] = {"tangent", offsetof(mk_surface, tangent), wants_tangents, direction_packing},
};

const char *mk_texture_name(mk_texture_kind kind)
{
    if (kind < MK_BAKED_CHANNELS)
        return mk_baked_channels[kind].name;
    return kind == MK_BAKED_BONE ? "bone" : kind == MK_BAKED_SKIN ? "skin" : "effects";
}
