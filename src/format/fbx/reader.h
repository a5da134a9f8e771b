// What the parts of the FBX reader share. Lengths become metres as they are read; axes stay the file's, under
// one root node where they are not ours.
#ifndef MK_FORMAT_FBX_READER_H
#define MK_FORMAT_FBX_READER_H

#include "format/fbx/graph.h"
#include "format/format.h"
#include "format/visibility.h"
#include "scene/polygons.h"

// Programs that mean different things by the same records.
typedef enum fbx_author {
    FBX_BY_ANOTHER,
    FBX_BY_BLENDER,
    FBX_BY_MESHKILN,
} fbx_author;

// Faults that a file tends to repeat, and that are worth one warning.
typedef enum fbx_notice {
    FBX_NOTICE_NURBS_SURFACE,
    FBX_NOTICE_CURVE_OBJECT,
    FBX_NOTICE_CONSTRAINT,
    FBX_NOTICE_STRAY_ATTRIBUTE,
    FBX_NOTICE_STRAY_WEIGHT,
    FBX_NOTICE_STRAY_OFFSET,
    FBX_NOTICE_BONELESS_CLUSTER,
    FBX_NOTICE_ADDITIVE_CLUSTER,
    FBX_NOTICE_OTHER_MAP,
    FBX_NOTICE_KEY_ORDER,
    FBX_NOTICE_ANIMATED_GEOMETRIC,
} fbx_notice;

// One morph of one instance, and the property that drives it.
typedef struct fbx_morph_use {
    fbx_text property;
    uint32_t instance, morph;
    struct fbx_morph_use *next;
} fbx_morph_use;

typedef struct fbx_morph_source {
    fbx_object *channel; // NULL for a shape that is stored within its mesh, and driven by `property` of that
    fbx_text property;
} fbx_morph_source;

typedef struct fbx_submesh {
    uint32_t material_slot; // among its model's materials
    uint32_t first_face;
} fbx_submesh;

// A mesh, and what its instances need to know about it.
typedef struct fbx_geometry {
    fbx_object *object;
    uint32_t mesh; // MK_NONE if it has no faces
    MK_ARRAY(fbx_submesh) submeshes;
    MK_ARRAY(fbx_morph_source) morphs;

    MK_ARRAY(uint32_t) joints;
    MK_ARRAY(mk_affine) inverse_binds; // from the space of the mesh's node
    uint32_t skin; // the latest that was made of these, and the instance offset that it includes
    mk_affine skin_offset;

    const mk_vertex_frames *frames; // its point cache, if instances can share it
    bool has_no_cache;
} fbx_geometry;

// A key as the file gives it. `data` holds the outgoing and the next incoming slope, or those two biases for
// automatic tangents, or tension, continuity and bias.
typedef struct fbx_key {
    double time; // in seconds from the clip's start
    double value;
    uint32_t flags;
    float data[3];
    float out_weight, next_in_weight;
} fbx_key;

typedef struct fbx_reader {
    mk_job *job;
    mk_pool *pool; // until the reading ends
    const mk_read_request *request;
    mk_scene *scene;
    fbx_tree tree;
    fbx_graph graph;

    fbx_author author;
    bool has_metalness; // in ReflectionFactor
    bool warned_of_encoding;
    double metres; // in one of the file's units
    double ticks_per_second;
    double frame_rate;
    uint32_t noticed; // a bit for each fbx_notice

    MK_ARRAY(fbx_object *) models; // by node; NULL for the root that turns the axes
    MK_ARRAY(mk_gimbal) gimbals;   // by node
    uint32_t *node_gimbals;        // by node: its gimbal in the latest clip that moved it
    fbx_dictionary named_geometries, pictures;
    MK_ARRAY(mk_vertex_track) caches; // each holds a reference
    mk_keyed_nodes visibility;

    // Scratch memory, which any function may overwrite.
    fbx_numbers numbers[3], full_weights;
    MK_ARRAY(fbx_key) keys;
    // Exporters that bake give most curves the same times, which then need unpacking only once.
    const fbx_record *key_times_record;
    fbx_numbers key_times;
} fbx_reader;

// values.c

// Whether this is the first time that the notice has come up.
bool mk_fbx_notice(fbx_reader *reader, fbx_notice notice);
// UTF-8, with escapes undone; NULL on failure.
const char *mk_fbx_name(fbx_reader *reader, fbx_text text);
double mk_fbx_scalar(const fbx_reader *reader, const fbx_object *object, const char *property,
                     double fallback);
// Each component is the file's, or `fallback`, times `scale`.
mk_vec3 mk_fbx_vector(const fbx_reader *reader, const fbx_object *object, const char *property,
                      double fallback, double scale);
fbx_text mk_fbx_text(const fbx_reader *reader, const fbx_object *object, const char *property);
// The file that one of the references names, or NULL in `*path`. They are tried in order, and may be empty.
bool mk_fbx_find_file(fbx_reader *reader, fbx_text relative, fbx_text absolute, const char **path);

static inline mk_vec3 fbx_vec3(const double *numbers, double scale)
{
    return mk_v3((float)(numbers[0] * scale), (float)(numbers[1] * scale), (float)(numbers[2] * scale));
}

// read_nodes.c

typedef struct fbx_part {
    const char *property;
    bool is_length;
} fbx_part;

extern const fbx_part mk_fbx_parts[MK_GIMBAL_PARTS];

bool mk_fbx_read_nodes(fbx_reader *reader);
// Whether the model's rotation order, pre-rotation and post-rotation count.
bool mk_fbx_rotation_is_active(const fbx_reader *reader, const fbx_object *model);
mk_affine mk_fbx_geometric_transform(const fbx_reader *reader, const fbx_object *model);

// read_instances.c, read_mesh.c, read_corners.c

// What a layer element has one value, or one index, for.
typedef enum fbx_mapping {
    FBX_FOR_ALL,
    FBX_BY_FACE,
    FBX_BY_POINT,
    FBX_BY_CORNER,
    FBX_BY_EDGE,
    FBX_UNMAPPED,
} fbx_mapping;

fbx_mapping mk_fbx_mapping(const fbx_record *element);

// Which of them a corner takes.
static inline uint32_t fbx_mapped(fbx_mapping mapping, const mk_polygons *polygons, uint32_t face,
                                  uint32_t corner)
{
    if (mapping == FBX_BY_POINT)
        return polygons->corner_points[corner];
    return mapping == FBX_BY_CORNER ? corner : mapping == FBX_BY_FACE ? face : 0;
}

bool mk_fbx_read_instances(fbx_reader *reader);
bool mk_fbx_read_mesh(fbx_reader *reader, fbx_geometry *geometry, const char *name);
// Normals, tangents, smoothing, UVs and colours, for polygons whose points and faces are known.
bool mk_fbx_read_corners(fbx_reader *reader, mk_pool *pool, const fbx_record *mesh, mk_polygons *polygons);

// read_skin.c, read_morphs.c, shape_normals.c, read_cache.c

bool mk_fbx_read_skin(fbx_reader *reader, mk_pool *pool, fbx_geometry *geometry, mk_polygons *polygons);
bool mk_fbx_bind_instance(fbx_reader *reader, fbx_geometry *geometry, mk_instance *instance);

bool mk_fbx_read_morphs(fbx_reader *reader, mk_pool *pool, fbx_geometry *geometry, mk_polygons *polygons);
// For the shapes that have none. The mesh is finished, but nobody else has seen it yet.
bool mk_fbx_derive_shape_normals(fbx_reader *reader, mk_pool *pool, mk_mesh *mesh);
bool mk_fbx_use_morphs(fbx_reader *reader, const fbx_geometry *geometry, fbx_object *model,
                       uint32_t instance);

bool mk_fbx_read_cache(fbx_reader *reader, fbx_geometry *geometry, uint32_t instance);

// read_materials.c, read_textures.c

bool mk_fbx_index_pictures(fbx_reader *reader);
// `object` is a texture or a layered one.
bool mk_fbx_read_texture(fbx_reader *reader, const fbx_object *object, const mk_mesh *mesh,
                         mk_texture *texture);
bool mk_fbx_read_materials(fbx_reader *reader, const fbx_geometry *geometry, const fbx_object *model,
                           mk_instance *instance);

// read_clips.c, read_tracks.c, read_keys.c, read_curve.c, slopes.c

#define FBX_PERCENT 0.01
#define FBX_UNWEIGHTED (1.0f / 3)

// A clip in the making.
typedef struct fbx_take {
    mk_clip *clip;
    double start; // in ticks
    uint32_t layer;
    double last_key;
} fbx_take;

// What drives one component of a property: a curve or, if that is absent or empty, a value. NaN is none.
typedef struct fbx_component_source {
    const fbx_record *curve;
    double still;
} fbx_component_source;

static inline mk_segment fbx_segment(uint32_t flags)
{
    if (flags & FBX_KEY_CONSTANT)
        return flags & FBX_KEY_CONSTANT_NEXT ? MK_SEGMENT_STEP_NEXT : MK_SEGMENT_STEP;
    return flags & FBX_KEY_CUBIC ? MK_SEGMENT_CUBIC : MK_SEGMENT_LINEAR;
}

bool mk_fbx_read_clips(fbx_reader *reader);
// Properties that move no vertex, such as a light's, are passed over.
bool mk_fbx_animate(fbx_reader *reader, fbx_take *take, const fbx_object *target, fbx_text property,
                    const fbx_component_source sources[3]);
// Fills reader->keys from a curve object, or from a channel of version 6100. `start` is in ticks.
bool mk_fbx_read_keys(fbx_reader *reader, const fbx_record *record, double start);
// Whether reader->keys make a curve that never changes.
bool mk_fbx_keys_are_level(const fbx_reader *reader);
// A curve in the clip's pool, from reader->keys, which must not be empty. Values are multiplied by `scale`.
bool mk_fbx_make_curve(fbx_reader *reader, mk_clip *clip, const fbx_record *record, double scale,
                       mk_curve *curve);
// The slopes that a key has on each side, per second.
void mk_fbx_key_slopes(const fbx_key *keys, uint32_t count, uint32_t index, double *in, double *out);

#endif
