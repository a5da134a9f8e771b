// Every option. To add one, give its struct a field and its table a row:
//
//     {KEY(key, name of its value, help), TYPE(field, ...), RECORDED if it changes the scene}
//
// `STRUCT` names the struct that the rows below it describe. Rows are in the order of the help.
#include "options/table.h"

#include "options/parse.h"
#include "options/targets.h"

#include <float.h>

// clang-format off
#define KEY(name, value, line) .shown.key = (name), .shown.value_name = (value), .shown.help = (line)
#define RECORDED .recorded = true
#define REQUIRED .required = true
#define REPEATS .shown.repeats = true
#define NONZERO .shown.nonzero = true
#define FOLLOWS(name) .shown.follows = (name)
#define MAY_FOLLOW(...) .may_follow = NAMES(__VA_ARGS__)
#define PARSED_BY(parser) .parse = (parser)

// The field's own type says how it is stored, so a row cannot disagree with its struct.
#define FIELD(name) .field = #name, .offset = offsetof(STRUCT, name),                                        \
    .storage = _Generic(((STRUCT *)0)->name, bool: MK_STORES_BOOL, uint32_t: MK_STORES_UINT32,               \
                        int32_t: MK_STORES_UINT32, uint64_t: MK_STORES_UINT64, float: MK_STORES_FLOAT,       \
                        double: MK_STORES_DOUBLE, const double *: MK_STORES_OPTIONAL,                        \
                        mk_vec3: MK_STORES_VECTOR, const char *: MK_STORES_STRING,                           \
                        const char *const *: MK_STORES_STRINGS)
#define RANGE(low, high) .shown.least = (low), .shown.most = (high)
#define LIST(name, count) FIELD(name), .count_offset = offsetof(STRUCT, count), REPEATS

#define SWITCH(name) .shown.type = MK_OPTION_SWITCH, FIELD(name)
#define CHOICE(name, names) .shown.type = MK_OPTION_CHOICE, FIELD(name), .shown.choices = (names)
#define CHOICE_FROM_1(name, names) CHOICE(name, names), .first_choice = 1
#define WHOLE(name, low, high) .shown.type = MK_OPTION_WHOLE, FIELD(name), RANGE(low, high)
#define WHOLE_FROM(name, low) WHOLE(name, low, UINT32_MAX)
#define NUMBER(name) .shown.type = MK_OPTION_NUMBER, FIELD(name), RANGE(-FLT_MAX, FLT_MAX)
#define NUMBER_FROM(name, low) .shown.type = MK_OPTION_NUMBER, FIELD(name), RANGE(low, FLT_MAX)
#define POSITIVE(name) NUMBER_FROM(name, 0), NONZERO
#define VECTOR(name) .shown.type = MK_OPTION_VECTOR, FIELD(name)
#define TEXT(name) FIELD(name)
#define TEXTS(name, count) LIST(name, count)
#define PATH(name) .shown.type = MK_OPTION_PATH, FIELD(name)
#define PATHS(name, count) .shown.type = MK_OPTION_PATH, LIST(name, count)
#define STRUCTS(name, count, table) .field = #name, .offset = offsetof(STRUCT, name),                        \
    .storage = MK_STORES_STRUCTS, .count_offset = offsetof(STRUCT, count), .items = &(table), REPEATS
#define ADDITION(parser) .shown.type = MK_OPTION_PATH, REPEATS, PARSED_BY(parser)
#define LIMIT(name, parser) FIELD(name), RANGE(1, 1e18), PARSED_BY(parser)

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define TABLE(type, rows) {#type, sizeof(type), rows, MK_COUNT(rows)}

#define STRUCT mk_addition
static const mk_option_row addition_rows[] = {
    {WHOLE(kind, 0, MK_CLIPS_FROM), RECORDED},
    {PATH(path), REQUIRED, RECORDED},
    {PATH(bone_map), RECORDED},
    {PATH(rest_from), RECORDED},
    {KEY("bone", "NAME", "the bone for the last --attach"), TEXT(bone), FOLLOWS("attach"), RECORDED},
    {KEY("grip", NULL, "place that prop by the bone's axes (default), or in the fist, alike on every rig"),
     CHOICE(grip, NAMES("bone", "hand")), FOLLOWS("attach"), RECORDED},
    {KEY("grip-offset", "X,Y,Z", "move that prop, in metres along the grip's axes"),
     VECTOR(grip_offset), FOLLOWS("attach"), RECORDED},
    {KEY("grip-rotate", "X,Y,Z", "turn that prop, in degrees"),
     VECTOR(grip_degrees), FOLLOWS("attach"), RECORDED},
    {KEY("grip-scale", "F", "scale that prop"), NUMBER(grip_scale), NONZERO, FOLLOWS("attach"), RECORDED},
    {KEY("carried-by", "GLOB", "give that prop only to the variants or characters of this name"),
     TEXTS(carried_by, carried_by_count), FOLLOWS("attach"), RECORDED},
};
static const mk_option_table addition_table = TABLE(mk_addition, addition_rows);
#undef STRUCT

#define STRUCT mk_load_options
static const mk_option_row load_rows[] = {
    {KEY("select", "GLOB", "keep only the meshes on nodes of this name"),
     TEXTS(select, select_count), RECORDED},
    {KEY("exclude", "GLOB", "leave out the meshes on nodes of this name"),
     TEXTS(exclude, exclude_count), RECORDED},

    {KEY("wear", "FILE", "rebind this file's meshes to the model's skeleton"), ADDITION(mk_parse_wear)},
    {KEY("fit", NULL, "garments follow the model's joints (default), or stay where authored"),
     CHOICE(fit, NAMES("snap", "keep")), RECORDED},
    {KEY("hide-covered", NULL, "remove the body's triangles under the garments"),
     SWITCH(hide_covered), RECORDED},
    {KEY("keep-bones", NULL, "keep bones that carry no weight in a dressed model's skins"),
     SWITCH(keep_bones), RECORDED},
    {SWITCH(trim_bones), RECORDED},
    {KEY("combine", NULL, "make one skinned mesh, with one draw per material"), SWITCH(combine), RECORDED},
    {SWITCH(awaits_variants), RECORDED},
    {KEY("attach", "FILE", "hang this file on one bone, as a rigid prop"), ADDITION(mk_parse_attach)},
    {STRUCTS(additions, addition_count, addition_table), RECORDED},

    {KEY("clips-from", "FILE", "add the clips of this file, or of every model in this folder"),
     ADDITION(mk_parse_clips_from)},
    {KEY("rest-from", "FILE", "the clips' skeleton at rest; after a --clips-from, for that file alone"),
     PATH(rest_from), PARSED_BY(mk_parse_rest_path), MAY_FOLLOW("clips-from"), RECORDED},
    {KEY("name-clips", NULL, "name the model's own clip after its file, if it is called 'mixamo.com' or the like"),
     SWITCH(name_clips), RECORDED},
    {KEY("retarget", NULL, "fit borrowed clips to the model (default), or apply them as they are"),
     CHOICE(retarget, NAMES("auto", "none")), RECORDED},
    {KEY("lock-feet", NULL, "in borrowed clips, keep a planted foot from sliding"), SWITCH(lock_feet), RECORDED},
    {KEY("match", NULL, "how bones are paired"),
     CHOICE(match, NAMES("auto", "index", "name", "structure")), RECORDED},
    {KEY("bone-map", "FILE", "JSON bone pairs; after a --wear or --clips-from, for that file alone"),
     PATH(bone_map), PARSED_BY(mk_parse_bone_map_path), MAY_FOLLOW("wear", "attach", "clips-from"), RECORDED},
    {KEY("write-bone-map", "FILE", "save the pairing, for editing"), PATH(write_bone_map)},

    {KEY("join-clips", "NAME", "play all of the model's clips together, as one clip"), TEXT(join_clips), RECORDED},
    {KEY("all-keys", NULL, "widen each clip to its keys, where they lie before its start or past its end"),
     SWITCH(all_keys), RECORDED},
    {KEY("cache", "FILE", "a PC2, MDD or Maya point cache for the selected mesh; it becomes a clip"),
     PATH(cache), PARSED_BY(mk_parse_only_cache), RECORDED},
    {KEY("cache-space", NULL, "the space of the cache's points (default object)"),
     CHOICE(cache_in_world_space, NAMES("object", "world")), RECORDED},
    {KEY("pieces", NULL, "turn the parts of a cache that move rigidly into nodes"), SWITCH(pieces), RECORDED},
    {KEY("materials-from", "FILE", "replace materials with those of the same names in this model"),
     PATH(materials_from), RECORDED},
    {KEY("influences", "N", "keep the N largest weights of each vertex (default all)"),
     WHOLE_FROM(influences, 1), RECORDED},

    {KEY("unit", "U", "the unit of an OBJ, .x or BVH file, such as cm (default m)"),
     FIELD(metres_per_unit), RANGE(0, FLT_MAX), PARSED_BY(mk_parse_unit), RECORDED},
    {KEY("up", NULL, "the up axis of an OBJ, .x or BVH file (default y)"),
     CHOICE(up, NAMES("y", "z")), RECORDED},
    {KEY("ticks-per-second", "N", "default 4800 for .x, and 30 frames for PC2 and OBJ sequences"),
     POSITIVE(ticks_per_second), RECORDED},
    {KEY("text-encoding", "NAME", "of a text format, such as Shift-JIS or UTF-16 (default UTF-8)"),
     TEXT(text_encoding), RECORDED},
    {KEY("outfit", "NAME", "of a manifest: the variant to play"), TEXT(bake_variant), RECORDED},
    {KEY("lod", "N", "of a manifest: the level of detail to play (default 0, the full mesh)"),
     WHOLE_FROM(bake_lod, 0), RECORDED},
    {KEY("usd-variant", "[/PRIM:]SET=NAME", "of USD: take this variant of the set, on every prim or on one"),
     TEXTS(usd_variants, usd_variant_count), RECORDED},
    {KEY("asset-root", "DIR", "another folder to read the model's textures and side files from"),
     PATHS(asset_roots, asset_root_count), RECORDED},

    {KEY("scale", "F", "scale the whole result"), NUMBER(scale), NONZERO, RECORDED},
    {KEY("height", "LENGTH", "or scale it so that the default pose is this tall, such as 1.8m"),
     FIELD(height), RANGE(0, FLT_MAX), PARSED_BY(mk_parse_length), RECORDED},
    {KEY("rotate", "X,Y,Z", "then turn it, in degrees about X, then Y, then Z"),
     VECTOR(rotate_degrees), RECORDED},
    {KEY("face-front", NULL, "then turn a humanoid to face +Z"), SWITCH(face_front), RECORDED},
    {KEY("origin", "centre|base|X,Y,Z", "then move this point to the origin"),
     FIELD(origin), RANGE(0, MK_ORIGIN_POINT), PARSED_BY(mk_parse_origin), RECORDED},
    {VECTOR(origin_point), RECORDED},
    {VECTOR(origin_remainder), RECORDED},
};
const mk_option_table mk_load_option_table = TABLE(mk_load_options, load_rows);
#undef STRUCT

#define STRUCT mk_bake_range
static const mk_option_row range_rows[] = {{TEXT(name), REQUIRED}, {NUMBER(start_frame)}, {NUMBER(end_frame)}};
static const mk_option_table range_table = TABLE(mk_bake_range, range_rows);
#undef STRUCT

#define STRUCT mk_bake_variant
static const mk_option_row variant_rows[] = {
    {TEXT(name), REQUIRED, RECORDED},
    {PATHS(files, file_count), REQUIRED, RECORDED},
    {PATH(body), RECORDED},
};
static const mk_option_table variant_table = TABLE(mk_bake_variant, variant_rows);
#undef STRUCT

#define STRUCT mk_bake_options
static const mk_option_row bake_rows[] = {
    {KEY("target", NULL, "the engine to write files for (default generic)"), CHOICE(target, mk_target_names)},
    {KEY("max-error", "LENGTH", "the smallest bake within 1mm, 0.2cm or 0.1% of the model's size"),
     FIELD(max_error), RANGE(0, DBL_MAX), PARSED_BY(mk_parse_error_budget)},
    {KEY("max-bytes", "SIZE", "the most exact bake whose textures fit in 500K or 8M"), LIMIT(max_bytes, mk_parse_bytes)},
    {KEY("mode", NULL, "what the textures hold (default vertex; auto under a budget)"),
     CHOICE_FROM_1(mode, NAMES("vertex", "bone", "auto", "remesh", "sprite"))},
    {KEY("name", "NAME", "what the files are called (default: the model's name)"), TEXT(name)},
    {KEY("kit-number", "N", "set the kit's classes and GUIDs apart from another's of that name"),
     WHOLE_FROM(kit_number, 2)},

    {KEY("clip", "CLIP", "a name, a glob or #INDEX (default: all)"), TEXTS(clips, clip_count)},
    {KEY("fps", "N", "frames a second (default: the file's own rate, else 30)"), POSITIVE(frame_rate)},
    {KEY("frames", "N", "exactly N frames a clip"), WHOLE_FROM(frames, 1)},
    {KEY("from", "SECONDS", "where to start in each clip"), NUMBER_FROM(from_seconds, 0)},
    {KEY("to", "SECONDS", "where to stop; past the clip's end its last pose holds"),
     NUMBER_FROM(to_seconds, 0)},
    {KEY("start", "FRAME", "where to start, in source frames"), NUMBER(start_frame)},
    {KEY("end", "FRAME", "where to stop, in source frames"), NUMBER(end_frame)},
    {KEY("skip", "N", "source frames to leave out between two that are baked"), WHOLE_FROM(skip, 0)},
    {KEY("range", "NAME=START:END", "a named clip cut from the timeline, in source frames"),
     STRUCTS(ranges, range_count, range_table), PARSED_BY(mk_parse_range)},
    {KEY("trim", NULL, "start each clip at its first key"), SWITCH(trim)},
    {KEY("loop", "GLOB", "mark these clips as loops"), TEXTS(loop, loop_count)},
    {KEY("once", "GLOB", "mark these clips as playing once"), TEXTS(once, once_count)},

    {KEY("precision", NULL, "of positions (default half, or what the target needs)"),
     CHOICE_FROM_1(precision, NAMES("half", "float", "split16", "8bit"))},
    {KEY("max-size", "N", "the largest side of a texture (default 4096)"), WHOLE(max_size, 1, 1 << 20)},
    {KEY("compress", NULL, "of the texture files, losslessly (default fast)"),
     CHOICE(compression, NAMES("fast", "none", "small"))},
    {KEY("layout", NULL, "another tool's layout, for a shader that you already have"),
     CHOICE(layout, NAMES("meshkiln", "epic", "openvat"))},
    {KEY("uv", "N", "the UV set for the lookup, 1 to 7 (default 1, the second)"), WHOLE(lookup_uv, 1, 7)},
    {KEY("no-normals", NULL, "bake positions only"), SWITCH(no_normals)},
    {KEY("smooth-normals", NULL, "merge the normals at hard edges"), SWITCH(smooth_normals), RECORDED},
    {KEY("tangents", NULL, "bake tangents too"), SWITCH(tangents)},

    {KEY("bones", "N", "fit exactly N bones to the animation"), WHOLE(bones, 1, 4096)},
    {KEY("mobile", NULL, "bone mode, four influences and a warning if the bake is large"),
     SWITCH(mobile), RECORDED},
    {KEY("root-motion", NULL, "take travel out of the textures, into a track"), SWITCH(root_motion)},
    {KEY("root-turning", NULL, "root motion that takes turning out too"), SWITCH(root_turning)},
    {KEY("socket", "BONE", "record this bone's transform, for props"), TEXTS(sockets, socket_count)},
    {KEY("tint", "GLOB", "the materials that a character's tint colours (default: all)"),
     TEXTS(tinted, tinted_count)},
    {KEY("lods", "N", "also write N simplified meshes that share the textures"), WHOLE(lods, 0, 8)},
    {KEY("simplify", "TRIANGLES", "reduce the mesh to about this many before baking"),
     WHOLE_FROM(simplify, 1), RECORDED},
    {KEY("variant", "NAME=FILE,...", "a mesh that wears these files, over the same textures"),
     STRUCTS(variants, variant_count, variant_table), PARSED_BY(mk_parse_variant), RECORDED},
    {KEY("character", "NAME=FILE,...", "a variant whose first file is a whole body, in place of the model's"),
     REPEATS, PARSED_BY(mk_parse_character)},

    {KEY("sprite-mesh", "FILE", "draw each particle as a copy of this model, not as a card"),
     PATH(sprite_mesh), RECORDED},
    {KEY("sprite-width", "LENGTH", "the width of every particle, such as 2cm (default: their own)"),
     FIELD(sprite_width), RANGE(0, FLT_MAX), PARSED_BY(mk_parse_length), RECORDED},

    {KEY("no-preview", NULL, "do not write the preview page"), SWITCH(no_preview)},
    {KEY("no-measure", NULL, "do not measure the error"), SWITCH(no_measure)},
    {KEY("instructions", "SET",
         "scalar, sse2, avx2, avx512, neon or simd128 (default: the widest); the bytes are the same"),
     TEXT(instruction_set)},
};
const mk_option_table mk_bake_option_table = TABLE(mk_bake_options, bake_rows);
#undef STRUCT

#define STRUCT mk_save_options
static const mk_option_row save_rows[] = {
    {KEY("binary", NULL, "write a .x file in binary"), SWITCH(binary)},
    {KEY("flatten", NULL, "write a .x file without the frame hierarchy"), SWITCH(flatten)},
};
static const mk_option_table save_table = TABLE(mk_save_options, save_rows);
#undef STRUCT

#define STRUCT mk_merge_options
static const mk_option_row merge_rows[] = {
    {KEY("max-vertices", "N", "split into meshes of at most N vertices; 65535 suits 16-bit indices"),
     WHOLE_FROM(max_vertices, 3)},
    {KEY("positions-only", NULL, "bare positions and triangles, for a navmesh builder"),
     SWITCH(positions_only)},
};
static const mk_option_table merge_table = TABLE(mk_merge_options, merge_rows);
#undef STRUCT

#define STRUCT mk_context
static const mk_option_row general_rows[] = {
    {KEY("threads", "N", "default: all cores"), WHOLE_FROM(threads, 1)},
};
static const mk_option_table general_table = TABLE(mk_context, general_rows);

static const mk_option_row limit_rows[] = {
    {KEY("limit-file-bytes", "N", "of one input file (default 4G)"), LIMIT(max_file_bytes, mk_parse_bytes)},
    {KEY("limit-inflated-bytes", "N", "of one input once unpacked (default 1G)"),
     LIMIT(max_inflated_bytes, mk_parse_bytes)},
    {KEY("limit-depth", "N", "of nesting in a file (default 512)"), LIMIT(max_depth, mk_parse_amount)},
    {KEY("limit-vertices", "N", "over all instances (default 50M)"), LIMIT(max_vertices, mk_parse_amount)},
    {KEY("limit-instances", "N", "and nodes (default 1M)"), LIMIT(max_instances, mk_parse_amount)},
    {KEY("limit-frames", "N", "of a bake or a cache (default 200K)"), LIMIT(max_frames, mk_parse_amount)},
    {KEY("limit-output-bytes", "N", "of all the files written (default 16G)"),
     LIMIT(max_output_bytes, mk_parse_bytes)},
};
static const mk_option_table limit_table = TABLE(mk_context, limit_rows);
#undef STRUCT
// clang-format on

const mk_option_table *mk_table_of_group(mk_option_group group)
{
    static const mk_option_table *const tables[] = {
        [MK_OPTIONS_GENERAL] = &general_table,     [MK_OPTIONS_LIMITS] = &limit_table,
        [MK_OPTIONS_LOAD] = &mk_load_option_table, [MK_OPTIONS_BAKE] = &mk_bake_option_table,
        [MK_OPTIONS_SAVE] = &save_table,           [MK_OPTIONS_MERGE] = &merge_table,
    };
    return (unsigned)group < MK_COUNT(tables) ? tables[group] : NULL;
}
