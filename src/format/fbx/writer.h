// What the parts of the FBX writer share. Files are Y-up and in centimetres, which every importer expects.
#ifndef MK_FORMAT_FBX_WRITER_H
#define MK_FORMAT_FBX_WRITER_H

#include "format/fbx/conventions.h"
#include "format/fbx/emit.h"
#include "format/format.h"

#define FBX_UNITS_PER_METRE 100.0
#define FBX_MAX_UV_SETS 8
#define FBX_ROOT_ID 0

typedef int64_t fbx_id;

typedef enum fbx_written_class {
    FBX_WRITE_MODEL,
    FBX_WRITE_ATTRIBUTE,
    FBX_WRITE_GEOMETRY,
    FBX_WRITE_MATERIAL,
    FBX_WRITE_TEXTURE,
    FBX_WRITE_VIDEO,
    FBX_WRITE_DEFORMER,
    FBX_WRITE_SUBDEFORMER,
    FBX_WRITE_POSE,
    FBX_WRITE_STACK,
    FBX_WRITE_LAYER,
    FBX_WRITE_CURVE_NODE,
    FBX_WRITE_CURVE,
    FBX_WRITTEN_CLASSES,
} fbx_written_class;

typedef struct fbx_connection {
    fbx_id source, target;
    const char *property; // of the target; may be NULL
} fbx_connection;

typedef struct fbx_node_plan {
    fbx_id model;
    bool is_bone, holds_bones, has_mesh, moves;
    bool lends_name;   // to `instance`, whose model stands in for it
    uint32_t top_bone; // the highest bone among it and its ancestors, or MK_NONE
    uint32_t instance; // the one on its model, or that it lends its name to
    bool has_cluster;  // one has been written
    bool is_bound;     // a skin has settled `bind`
    mk_affine bind;    // its place in the world in the bind pose
} fbx_node_plan;

// A model holds one mesh, and importers then want no bones at or below it. So some instances need their own.
typedef enum fbx_home {
    FBX_NOWHERE, // it has no triangles
    FBX_ON_NODE,
    FBX_UNDER_NODE,
    FBX_AT_ROOT, // skinned, and its node is not where the mesh was bound
} fbx_home;

typedef struct fbx_instance_plan {
    fbx_home home;
    fbx_id model;
    mk_affine bind;   // skinned: its model's place in the world in the bind pose
    fbx_id *channels; // one for each morph
} fbx_instance_plan;

// The vertices that FBX knows: ours, less those that only split a normal or a UV.
typedef struct fbx_points {
    uint32_t count;
    uint32_t *of_vertex;
    uint32_t *first_vertex;
    bool are_vertices; // none stands for several
} fbx_points;

typedef struct fbx_writer {
    mk_job *job;
    mk_pool *pool;
    const mk_scene *scene;
    fbx_emitter *out;

    fbx_id last_id;
    uint32_t counts[FBX_WRITTEN_CLASSES];
    MK_ARRAY(fbx_connection) connections;

    fbx_node_plan *nodes;
    fbx_instance_plan *instances;
    const char **image_files;
    fbx_id *materials; // 0 until written; one more than the scene has, for submeshes with none
    fbx_id *videos;    // likewise, by image
} fbx_writer;

static inline fbx_id fbx_new_id(fbx_writer *writer)
{
    return ++writer->last_id;
}

static inline void fbx_store_vec3(double *numbers, mk_vec3 vector, double scale)
{
    for (unsigned axis = 0; axis < 3; axis++)
        numbers[axis] = mk_axis(vector, axis) * scale;
}

static inline bool fbx_is_skinned(const mk_scene *scene, uint32_t instance)
{
    uint32_t skin = scene->instances.items[instance].skin;
    return skin != MK_NONE && scene->skins.items[skin].joint_count > 0;
}

static inline float fbx_morph_weight(const mk_scene *scene, uint32_t instance, uint32_t morph)
{
    const float *own = scene->instances.items[instance].morph_weights;
    return own ? own[morph] : mk_instance_mesh(scene, instance)->morphs[morph].weight;
}

// write.c. These fail as the emitter does.
void mk_fbx_open_object(fbx_writer *writer, fbx_written_class kind, fbx_id id, const char *name,
                        const char *type);
void mk_fbx_connect(fbx_writer *writer, fbx_id source, fbx_id target, const char *property);
// The name or, as importers need one, `stem` and the number.
const char *mk_fbx_label(fbx_writer *writer, const char *name, const char *stem, uint32_t number);

// write_plan.c
bool mk_fbx_plan(fbx_writer *writer);

// write_models.c
void mk_fbx_write_models(fbx_writer *writer);

// write_mesh.c
bool mk_fbx_write_meshes(fbx_writer *writer);
// Distinct within the mesh, as importers know sets by name.
const char *mk_fbx_set_name(fbx_writer *writer, const mk_mesh *mesh, mk_attribute_kind kind, uint32_t set);

// write_layers.c. `corners` holds a vertex for each, and `slots` a material slot for each triangle.
bool mk_fbx_write_layers(fbx_writer *writer, mk_pool *pool, const mk_mesh *mesh, const uint32_t *corners,
                         uint32_t corner_count, const uint32_t *slots);

// write_deformers.c
bool mk_fbx_write_skin(fbx_writer *writer, mk_pool *pool, uint32_t instance, const fbx_points *points,
                       fbx_id geometry);
bool mk_fbx_write_morphs(fbx_writer *writer, mk_pool *pool, uint32_t instance, const fbx_points *points,
                         fbx_id geometry);
void mk_fbx_write_bind_pose(fbx_writer *writer);

// write_materials.c. `index` may be MK_NONE; `mesh` names the UV sets, if this is its first use.
fbx_id mk_fbx_write_material(fbx_writer *writer, uint32_t index, const mk_mesh *mesh);

// write_clips.c
bool mk_fbx_write_clips(fbx_writer *writer);
// The section that lists them once more.
void mk_fbx_write_takes(fbx_writer *writer);

#endif
