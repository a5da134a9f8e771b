// What the parts of the glTF writer share. Each top-level array is written as text, item by item, and the
// arrays are joined at the end. Failures stick in the job, so the parts append freely.
#ifndef MK_FORMAT_GLTF_WRITER_H
#define MK_FORMAT_GLTF_WRITER_H

#include "base/buffer.h"
#include "format/format.h"
#include "format/gltf/spec.h"

enum {
    MK_GLTF_MAX_EXTENSIONS = 8
};

typedef struct mk_gltf_writer {
    mk_job *job;
    mk_pool *pool;
    const mk_write_request *request;
    const mk_scene *scene;
    mk_buffer tables[MK_GLTF_TABLES];
    uint32_t counts[MK_GLTF_TABLES];
    mk_buffer binary;
    struct {
        const char *name;
        bool required;
    } extensions[MK_GLTF_MAX_EXTENSIONS];
    uint32_t extension_count;
    bool replaced_nan;

    uint32_t *uv_sets_needed;  // for each material
    uint32_t *instance_meshes; // the file's mesh for each instance; MK_NONE if it draws nothing
} mk_gltf_writer;

// emit.c: JSON text. Each call supplies the comma before its value. `key` is NULL inside an array.

void mk_gltf_begin(mk_buffer *out, const char *key, char bracket);
void mk_gltf_end(mk_buffer *out, char bracket);
void mk_gltf_put_whole(mk_buffer *out, const char *key, uint64_t value);
void mk_gltf_put_number(mk_buffer *out, const char *key, float value);
void mk_gltf_put_numbers(mk_buffer *out, const char *key, const void *floats, size_t count);
void mk_gltf_put_text(mk_buffer *out, const char *key, const char *text);
void mk_gltf_put_json(mk_buffer *out, const char *key, const char *json);
// A file name, escaped as a URI.
void mk_gltf_put_uri(mk_buffer *out, const char *name);
// Opens the next item of a table, with its name if it has one. The caller closes it.
mk_buffer *mk_gltf_begin_item(mk_gltf_writer *writer, mk_gltf_table table, const char *name, uint32_t *index);
void mk_gltf_use_extension(mk_gltf_writer *writer, const char *name, bool required);

// emit.c: binary data. These return the new view or accessor.

typedef enum mk_gltf_usage {
    MK_GLTF_PLAIN = 0,
    MK_GLTF_VERTICES = 34962,
    MK_GLTF_INDICES = 34963,
} mk_gltf_usage;

typedef struct mk_gltf_array {
    const void *values;
    uint32_t count;
    uint32_t width;
    mk_gltf_usage usage;
    bool bounded; // state the least and greatest floats
} mk_gltf_array;

uint32_t mk_gltf_add_view(mk_gltf_writer *writer, mk_bytes bytes, mk_gltf_usage usage);
uint32_t mk_gltf_add_floats(mk_gltf_writer *writer, mk_gltf_array array);
// From uint32_t values, in the narrowest type that holds `largest`.
uint32_t mk_gltf_add_integers(mk_gltf_writer *writer, mk_gltf_array array, uint32_t largest);
// From floats that are 0 or 1, as bytes.
uint32_t mk_gltf_add_flags(mk_gltf_writer *writer, const float *flags, uint32_t count);
// `total` vectors that are zero except at `vertices`. `offsets` may be NULL for none.
uint32_t mk_gltf_add_offsets(mk_gltf_writer *writer, const mk_shape *shape, const mk_vec3 *offsets,
                             uint32_t total);

// In this order.
bool mk_gltf_write_materials(mk_gltf_writer *writer);
bool mk_gltf_write_meshes(mk_gltf_writer *writer);
bool mk_gltf_write_clips(mk_gltf_writer *writer);

#endif
