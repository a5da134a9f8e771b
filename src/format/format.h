// What load/ hands to every format's reader and writer.
#ifndef MK_FORMAT_FORMAT_H
#define MK_FORMAT_FORMAT_H

#include "base/output.h"
#include "scene/scene.h"

#include <meshkiln/io.h>

// A point cache, in its file's own axes and units, with one reference.
// `channel` picks one in a Maya cache and may be NULL. `frame_rate` is for formats that count in frames.
typedef mk_vertex_frames *mk_cache_reader(mk_job *job, const mk_asset_scope *scope, const char *path,
                                          const char *channel, double frame_rate);

// What one model's reader has done with pictures so far. It starts as zeros and a pool.
typedef struct mk_image_log {
    mk_pool *pool;
    MK_ARRAY(struct mk_found_image) found;
    MK_ARRAY(struct mk_made_map) made;
    double unpacked_bytes;
} mk_image_log;

// The job already names the file. A reader fills an empty scene in canonical axes; load/ then applies
// `--unit` and `--up` to formats that have neither, gives flat normals to meshes with none, and validates.
typedef struct mk_read_request {
    const char *path;
    mk_bytes contents; // not NUL-terminated
    mk_asset_scope assets;
    const mk_load_options *options; // never NULL; zero is still default
    mk_cache_reader *read_cache;    // for formats that refer to caches, as none includes another
    mk_image_log *images;
} mk_read_request;

typedef bool mk_reader(mk_job *job, const mk_read_request *request, mk_scene *scene);

typedef struct mk_image_file {
    const mk_image *image;
    const char *name;
} mk_image_file;

// The images of several models in one output, each in one file beside them all. It starts as a pool, a prefix
// for the files' names, and zeros. It holds references, so end it.
typedef struct mk_shared_images {
    mk_pool *pool;
    const char *prefix;
    MK_ARRAY(mk_image_file) files;
} mk_shared_images;

void mk_shared_images_end(mk_shared_images *images);

// The scene has been through ops/lower for this format.
typedef struct mk_write_request {
    mk_output *output;
    const char *name; // of the main file
    bool binary;      // .glb rather than .gltf; binary .x
    bool flatten;
    mk_shared_images *shared_images; // optional; with them, a .glb holds no image itself
} mk_write_request;

typedef bool mk_writer(mk_job *job, const mk_write_request *request, const mk_scene *scene);

// Adds the image that a model refers to; an absent one is a warning and an empty image. MK_NONE on failure.
// Each call searches for it, so a reader remembers those that it has seen.
uint32_t mk_load_image(mk_job *job, const mk_read_request *request, mk_scene *scene, const char *reference);
// Turns the pictures that glTF does not take into PNG. One that cannot be is kept, with a warning.
bool mk_convert_images(mk_job *job, mk_scene *scene);
// Writes the scene's images beside the main file and returns their names. An absent image keeps its own.
const char **mk_write_images(mk_job *job, mk_pool *pool, const mk_write_request *request,
                             const mk_scene *scene);

#endif
