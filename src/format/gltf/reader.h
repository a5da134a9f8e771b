// What the parts of the glTF reader share.
//
// Buffers, views, images and meshes are loaded when they are first used, so what the default scene does not
// need costs nothing and cannot fail.
#ifndef MK_FORMAT_GLTF_READER_H
#define MK_FORMAT_GLTF_READER_H

#include "base/json.h"
#include "format/format.h"
#include "format/gltf/spec.h"

// One of the scene's meshes, made from primitives of one of the file's.
typedef struct mk_gltf_part {
    uint32_t mesh;
    const uint32_t *materials;
} mk_gltf_part;

// Primitives with no normals, with normals, and with tangents too cannot share vertex streams.
enum {
    MK_GLTF_MAX_PARTS = 3
};

typedef struct mk_gltf_mesh {
    bool loaded;
    uint32_t part_count;
    mk_gltf_part parts[MK_GLTF_MAX_PARTS];
} mk_gltf_mesh;

// What became of one of the file's nodes.
typedef struct mk_gltf_node {
    uint32_t index; // in the scene, or MK_NONE
    uint32_t first_instance, instance_count;
} mk_gltf_node;

typedef struct mk_gltf_reader {
    mk_job *job;
    mk_pool *pool; // freed when the read ends
    const mk_read_request *request;
    mk_scene *scene;
    json_t *root;
    json_t *tables[MK_GLTF_TABLES];
    mk_bytes binary_chunk;
    bool is_vrm_animation;
    double expanded_bytes;
    double stored_bytes; // of the side files that have been read

    // By the file's indices.
    mk_bytes *buffers;
    mk_bytes *views;
    mk_gltf_mesh *meshes;
    mk_gltf_node *nodes;
} mk_gltf_reader;

// fields.c: typed access to the JSON. A field that is absent or null gives the fallback. So does one that is
// invalid, having failed the job: callers read several and then ask mk_job_failed.

bool mk_gltf_find_tables(mk_gltf_reader *reader);
uint32_t mk_gltf_count(const mk_gltf_reader *reader, mk_gltf_table table);
// Also makes the item the place that errors name.
json_t *mk_gltf_visit(mk_gltf_reader *reader, mk_gltf_table table, uint32_t index);
json_t *mk_gltf_extension(const json_t *object, const char *name);
const char *mk_gltf_text(const json_t *object, const char *key, const char *fallback);
uint32_t mk_gltf_whole(mk_gltf_reader *reader, const json_t *object, const char *key, uint32_t fallback);
float mk_gltf_number(mk_gltf_reader *reader, const json_t *object, const char *key, float fallback);
// Leaves `values` alone if the field is absent.
void mk_gltf_numbers(mk_gltf_reader *reader, const json_t *object, const char *key, void *values,
                     size_t count);
// An index into a table, or MK_NONE.
uint32_t mk_gltf_index(mk_gltf_reader *reader, const json_t *object, const char *key, mk_gltf_table table);
// The same for a value that must be there; `what` names it in errors.
uint32_t mk_gltf_required(mk_gltf_reader *reader, const json_t *value, const char *what, mk_gltf_table table);
// Counts bytes that are about to be decoded or copied against the limit: a small file can refer to one large
// array many times, or to zeros that it does not hold.
bool mk_gltf_expand(mk_gltf_reader *reader, double bytes);

// buffers.c

// Parses a .gltf or a .glb into `root` and `binary_chunk`.
bool mk_gltf_open(mk_gltf_reader *reader);
bool mk_gltf_view(mk_gltf_reader *reader, uint32_t index, mk_bytes *bytes);
bool mk_gltf_is_data_uri(const char *uri);
bool mk_gltf_decode_data_uri(mk_gltf_reader *reader, const char *uri, mk_bytes *bytes);
// The path that a URI spells.
const char *mk_gltf_uri_path(mk_gltf_reader *reader, const char *uri);

// accessors.c

typedef struct mk_gltf_accessor {
    uint32_t count;
    uint32_t width; // components in an element
    mk_gltf_component component;
    bool normalised;
    const uint8_t *data; // NULL is all zeros
    size_t stride;
    // Elements that replace some of those.
    uint32_t sparse_count;
    const uint32_t *sparse_indices;
    const uint8_t *sparse_values;
    size_t sparse_stride;
} mk_gltf_accessor;

// `index` is the JSON value that refers to it, and `what` names that in errors. All that the accessor can
// reach is checked here, so reading it cannot fail.
bool mk_gltf_open_accessor(mk_gltf_reader *reader, const json_t *index, const char *what,
                           mk_gltf_accessor *accessor);
// Whether it has no elements. glTF forbids that, but converters write it for what a model lacks.
bool mk_gltf_is_empty_accessor(const mk_gltf_reader *reader, const json_t *index);
bool mk_gltf_expect_width(mk_gltf_reader *reader, const mk_gltf_accessor *accessor, const char *what,
                          uint32_t width);
// Elements go `pitch` floats apart.
void mk_gltf_copy_floats(const mk_gltf_accessor *accessor, void *floats, uint32_t pitch);
// For unsigned scalars.
void mk_gltf_copy_indices(const mk_gltf_accessor *accessor, uint32_t *indices);
// All of those steps, into a new array.
float *mk_gltf_read_floats(mk_gltf_reader *reader, mk_pool *pool, const json_t *index, const char *what,
                           uint32_t width, uint32_t *count);

// The scene's tables, in the order that they are filled.

bool mk_gltf_read_materials(mk_gltf_reader *reader);
const mk_gltf_mesh *mk_gltf_read_mesh(mk_gltf_reader *reader, uint32_t index);
bool mk_gltf_read_nodes(mk_gltf_reader *reader);
bool mk_gltf_read_humanoid(mk_gltf_reader *reader);
bool mk_gltf_read_clips(mk_gltf_reader *reader);

// read_vrm.c

// False for what a VRM animation keys but may not move. `node` is the scene's.
bool mk_gltf_vrm_allows(const mk_gltf_reader *reader, uint32_t node, mk_channel channel);

#endif
