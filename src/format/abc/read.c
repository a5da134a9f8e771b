// Walks the tree of objects, with instances expanded, and makes a node of each and one clip of all that
// changes. What an object holds is read once, however many places it appears in.
#include "format/abc/abc.h"

#include "base/path.h"
#include "format/abc/shape.h"
#include "format/abc/xform.h"
#include "format/names.h"
#include "format/streamed.h"
#include "format/visibility.h"

// What has been made of an object.
typedef struct asset {
    bool is_read, is_entered, has_geometry;
    uint32_t source;      // the object itself unless it is an instance; MK_NONE if that is of nothing
    uint32_t shape_count; // among its children
    mk_abc_xform xform;
    mk_curve *curves; // NULL if it is still
    mk_visibility_keys visibility;
    uint32_t mesh; // or MK_NONE
    const mk_vertex_frames *frames;
    const uint32_t *materials;
} asset;

// An object on the way down from the top.
typedef struct visit {
    uint32_t object, next_child, node;
    mk_visibility_track visibility;
} visit;

typedef struct reader {
    mk_job *job;
    mk_pool pool;
    mk_abc_archive *archive;
    mk_scene *scene;
    mk_clip *clip;
    asset *assets; // for each object
    MK_ARRAY(visit) path;
    mk_names materials;
    double bytes, vertices, visits; // for the limits
    uint32_t hidden_count;
    const char *first_hidden;
} reader;

static mk_fetch fetch_from(reader *r, mk_pool *pool, uint32_t object)
{
    return (mk_fetch){r->job, pool, &r->archive->source, r->archive->objects.items[object].name, 0};
}

static bool spend(reader *r, double bytes)
{
    r->bytes += bytes;
    return mk_within_limit(r->job, MK_LIMIT_INFLATED_BYTES, r->bytes);
}

// `names` has each object's name, in the scope of its parent.
static bool find_source(reader *r, const mk_names *names, uint32_t index)
{
    const mk_abc_object *object = &r->archive->objects.items[index];
    mk_pool pool = mk_pool_make(r->job);
    mk_fetch fetch = fetch_from(r, &pool, index);
    char *path = mk_abc_text(&fetch, mk_abc_child(&object->properties, ".instanceSource"));
    bool read = path && spend(r, (double)strlen(path));
    uint32_t found = 0;
    for (char *name = path; read && found != MK_NONE && *(name += strspn(name, "/"));) {
        char *end = name + strcspn(name, "/"), *next = *end ? end + 1 : end;
        *end = '\0';
        found = mk_names_value(names, found, name);
        name = next;
    }
    mk_pool_free(&pool);
    r->assets[index].source = found == 0 ? MK_NONE : found;
    if (read && r->assets[index].source == MK_NONE)
        mk_warn(r->job, "reference-broken", "'%s' is an instance of an object that the file lacks",
                object->name);
    return read;
}

static bool find_sources(reader *r)
{
    const mk_abc_object *objects = r->archive->objects.items;
    uint32_t count = r->archive->objects.count;
    mk_names names;
    if (!mk_names_init(r->job, &r->pool, &names, count))
        return false;
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t child = objects[i].first_child; child < objects[i].first_child + objects[i].child_count;
             child++)
            *mk_names_slot(&names, i, objects[child].name) = child;
    for (uint32_t i = 0; i < count; i++) {
        r->assets[i].source = i;
        if (mk_abc_says(objects[i].metadata, "isInstance", "1") && !find_source(r, &names, i))
            return false;
    }
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t c = 0; c < objects[i].child_count; c++) {
            uint32_t source = r->assets[objects[i].first_child + c].source;
            r->assets[i].shape_count += source != MK_NONE && mk_abc_is_shape(&objects[source]);
        }
    return true;
}

static bool read_visibility(reader *r, uint32_t index, mk_visibility_keys *keys)
{
    const mk_abc_property *property = mk_abc_child(&r->archive->objects.items[index].properties, "visible");
    if (!property)
        return true;
    mk_fetch fetch = fetch_from(r, &r->pool, index);
    mk_times times = {0};
    uint8_t *values = mk_add_times(&fetch, property, &times) && mk_settle_times(&fetch, &times)
                          ? MK_NEW(r->job, &r->pool, uint8_t, times.count)
                          : NULL;
    for (uint32_t k = 0; values && k < times.count; k++) {
        uint32_t count;
        fetch.time = times.items[k];
        const float *stored = mk_fetch_floats(&fetch, property, &count);
        if (!stored)
            return false;
        values[k] = count == 0 || stored[0] < 0 ? MK_AS_PARENT : stored[0] == 0 ? MK_HIDDEN : MK_SHOWN;
        mk_free(&r->pool, stored);
    }
    *keys = (mk_visibility_keys){times.count, times.items, values};
    return values && spend(r, sizeof(double) * (double)times.count);
}

static void warn_if_undrawn(reader *r, const mk_abc_object *object)
{
    if (mk_abc_says(object->metadata, "schema", "AbcGeom_Curve_v2"))
        mk_warn(r->job, "lines-dropped", "curves, such as hair, are left out; convert them to polygons");
    if (mk_abc_says(object->metadata, "schema", "AbcGeom_NuPatch_v2"))
        mk_warn(r->job, "surface-dropped", "NURBS surfaces are left out; export them as polygons");
}

static bool make_curves(reader *r, const mk_transform_keys *keys, mk_curve **curves)
{
    if (keys->count == 1)
        return true;
    *curves =
        spend(r, 2.0 * sizeof(mk_transform) * keys->count) ? MK_NEW(r->job, &r->pool, mk_curve, 4) : NULL;
    return *curves && mk_make_transform_curves(r->job, &r->clip->shared.pool, keys, *curves);
}

static bool read_asset(reader *r, uint32_t index)
{
    const mk_abc_object *object = &r->archive->objects.items[index];
    asset *made = &r->assets[index];
    mk_fetch fetch = fetch_from(r, &r->pool, index);
    made->is_read = true;
    warn_if_undrawn(r, object);
    return mk_abc_read_xform(&fetch, object, &made->xform) &&
           make_curves(r, &made->xform.keys, &made->curves) && read_visibility(r, index, &made->visibility) &&
           mk_progress(r->job, "reading", fmin(r->visits / r->archive->objects.count, 1));
}

// The file has no materials, but exporters name face sets after them.
static const uint32_t *find_materials(reader *r, const mk_sampled_shape *shape)
{
    uint32_t *materials = MK_NEW(r->job, &r->scene->pool, uint32_t, shape->face_sets.count + (size_t)1);
    if (!materials)
        return NULL;
    materials[0] = MK_NONE;
    for (uint32_t i = 0; i < shape->face_sets.count; i++) {
        mk_material material = mk_default_material();
        material.name = shape->face_sets.items[i].name;
        uint32_t *known = mk_names_slot(&r->materials, 0, material.name);
        if (*known == MK_NONE && (*known = mk_scene_push_material(r->job, r->scene, &material)) == MK_NONE)
            return NULL;
        materials[i + 1] = *known;
    }
    return materials;
}

static bool read_geometry(reader *r, uint32_t index)
{
    asset *made = &r->assets[index];
    made->has_geometry = true;
    made->mesh = MK_NONE;
    const mk_sampled_shape *shape =
        mk_abc_describe_shape(r->job, r->archive, &r->archive->objects.items[index]);
    mk_sampled_geometry geometry = {0};
    bool read = shape && spend(r, sizeof *shape) && mk_load_geometry(r->job, shape, &geometry) &&
                (!geometry.frames || (mk_shared_borrow(r->job, &r->clip->shared, &geometry.frames->shared) &&
                                      spend(r, sizeof(double) * (double)geometry.frames->frame_count)));
    made->frames = geometry.frames;
    mk_shared_release((mk_shared *)geometry.frames);
    if (read && !geometry.mesh)
        mk_warn(r->job, "mesh-empty", "'%s' has no %s at any time", shape->name,
                shape->is_particles ? "particles" : "faces");
    if (!read || !geometry.mesh) {
        mk_mesh_release(geometry.mesh);
        return read;
    }
    // Equal samples are stored once, so a small file can hold very many large meshes.
    r->vertices += MK_MAX(geometry.mesh->vertex_count, geometry.mesh->index_count / 6);
    made->mesh = mk_scene_push_mesh(r->job, r->scene, geometry.mesh);
    return made->mesh != MK_NONE && mk_within_limit(r->job, MK_LIMIT_VERTICES, r->vertices) &&
           (shape->face_sets.count == 0 || (made->materials = find_materials(r, shape)));
}

static bool add_instance(reader *r, const visit *at)
{
    asset *made = &r->assets[at->object];
    mk_visibility_track visibility = at->visibility;
    if (!visibility.shown_at_first && visibility.switch_count == 0) {
        if (r->hidden_count++ == 0)
            r->first_hidden = r->scene->nodes.items[at->node].name;
        return true;
    }
    if (!made->has_geometry && !read_geometry(r, at->object))
        return false;
    if (made->mesh == MK_NONE)
        return true;
    uint32_t index = visibility.instance = mk_scene_push_instance(r->job, r->scene, at->node, made->mesh);
    if (index == MK_NONE)
        return false;
    r->scene->instances.items[index].materials = made->materials;
    r->scene->instances.items[index].unseen = !visibility.shown_at_first;
    mk_pool *pool = &r->clip->shared.pool;
    return (!made->frames ||
            MK_PUSH(r->job, pool, &r->clip->vertex_tracks,
                    (mk_vertex_track){.instance = index, .frames = made->frames, .space_node = MK_NONE})) &&
           (visibility.switch_count == 0 || MK_PUSH(r->job, pool, &r->clip->visibility_tracks, visibility));
}

// A node cannot change its parent, so one that only sometimes inherits is a root, keyed in world space.
static bool key_in_world(reader *r, uint32_t object, mk_transform *rest, mk_curve **curves)
{
    mk_pool pool = mk_pool_make(r->job);
    mk_fetch fetch = fetch_from(r, &pool, object);
    uint32_t length = r->path.count; // the object, and its ancestors below the top
    const mk_abc_xform **chain = MK_NEW(r->job, &pool, const mk_abc_xform *, length);
    for (uint32_t i = 0; chain && i < length; i++)
        chain[i] = &r->assets[i == 0 ? object : r->path.items[length - i].object].xform;
    mk_transform_keys keys = {0};
    bool keyed = chain && mk_abc_world_keys(&fetch, chain, length, &keys) &&
                 spend(r, (double)sizeof(mk_transform) * keys.count * length) &&
                 make_curves(r, &keys, curves);
    if (keyed)
        *rest = keys.transforms[0];
    mk_pool_free(&pool);
    return keyed;
}

static uint32_t add_node(reader *r, const char *name, uint32_t object, uint32_t parent)
{
    const asset *made = &r->assets[object];
    mk_transform rest = made->xform.keys.transforms[0];
    mk_curve *curves = made->curves;
    if (!spend(r, (double)strlen(name)) || (made->xform.inherits && !key_in_world(r, object, &rest, &curves)))
        return MK_NONE;
    parent = made->xform.inherits || made->xform.stands_alone ? MK_NONE : parent;
    uint32_t node = mk_scene_push_node(r->job, r->scene, name, parent, rest);
    for (mk_channel channel = 0; curves && node != MK_NONE && channel <= MK_CHANNEL_SHEAR; channel++) {
        mk_track track = {.channel = channel, .target = node, .curve = curves[channel]};
        if (track.curve.key_count > 0 &&
            !(spend(r, sizeof track + sizeof(float) * (double)track.curve.key_count) &&
              MK_PUSH(r->job, &r->clip->shared.pool, &r->clip->tracks, track)))
            return MK_NONE;
    }
    return node;
}

static bool enter(reader *r, uint32_t child)
{
    const visit *parent = &r->path.items[r->path.count - 1];
    visit at = {.object = r->assets[child].source, .node = parent->node, .visibility = parent->visibility};
    if (!mk_within_limit(r->job, MK_LIMIT_INSTANCES, ++r->visits) ||
        !mk_within_limit(r->job, MK_LIMIT_DEPTH, r->path.count))
        return false;
    const char *name = r->archive->objects.items[child].name;
    const mk_abc_object *object = at.object == MK_NONE ? NULL : &r->archive->objects.items[at.object];
    if (!object || mk_abc_child(&object->properties, ".faceset"))
        return true;
    asset *made = &r->assets[at.object];
    if (made->is_entered)
        return mk_bad_input(r->job, "'%s' is an instance of '%s', which contains it", name, object->name);
    if ((!made->is_read && !read_asset(r, at.object)) ||
        !mk_inherit_visibility(r->job, &r->clip->shared.pool, made->visibility, &r->bytes, &at.visibility))
        return false;
    // Artists name the transform, and the program names its one shape after it.
    bool is_shape = mk_abc_is_shape(object);
    bool shares_node = is_shape && parent->node != MK_NONE && r->assets[parent->object].shape_count == 1;
    if (!shares_node && (at.node = add_node(r, name, at.object, parent->node)) == MK_NONE)
        return false;
    made->is_entered = true;
    return (!is_shape || add_instance(r, &at)) && MK_PUSH(r->job, &r->pool, &r->path, at);
}

static bool walk(reader *r)
{
    bool walked =
        MK_PUSH(r->job, &r->pool, &r->path, (visit){.node = MK_NONE, .visibility = MK_ALWAYS_SHOWN});
    while (walked && r->path.count > 0) {
        visit *at = &r->path.items[r->path.count - 1];
        const mk_abc_object *object = &r->archive->objects.items[at->object];
        if (at->next_child < object->child_count) {
            walked = enter(r, object->first_child + at->next_child++);
        } else {
            r->assets[at->object].is_entered = false;
            r->path.count--;
        }
    }
    return walked;
}

static bool add_clip(reader *r)
{
    const mk_abc_archive *archive = r->archive;
    // Some exporters work out the time between frames as a float.
    double whole = round(archive->frame_rate);
    r->clip->frame_rate = fabs(archive->frame_rate - whole) < 1e-6 * whole ? whole : archive->frame_rate;
    r->clip->duration = archive->end - archive->start;
    mk_shared_retain(&r->clip->shared);
    return mk_scene_push_clip(r->job, r->scene, mk_clip_finished(r->job, r->clip)) != MK_NONE;
}

static bool read_archive(reader *r, const char *path)
{
    const char *stem = mk_path_stem(r->job, &r->pool, path);
    uint32_t count = r->archive->objects.count;
    r->archive->source.reader = &mk_abc_sample_reader;
    r->clip = stem ? mk_clip_begin(r->job, stem) : NULL;
    r->assets = r->clip ? MK_NEW(r->job, &r->pool, asset, count) : NULL;
    if (!r->assets || !mk_names_init(r->job, &r->pool, &r->materials, count) || !find_sources(r) || !walk(r))
        return false;
    if (r->hidden_count > 0)
        mk_warn(r->job, "hidden-dropped", "'%s' is never visible, and is left out%s", r->first_hidden,
                r->hidden_count > 1 ? ", with others like it" : "");
    return !r->archive->changes || add_clip(r);
}

bool mk_read_abc(mk_job *job, const mk_read_request *request, mk_scene *scene)
{
    mk_ranged_file *file = mk_open_streamed(job, request);
    reader r = {.job = job,
                .pool = mk_pool_make(job),
                .scene = scene,
                .archive = file ? mk_abc_open(job, file) : NULL};
    bool read = r.archive && (request->contents.data || mk_ranged_file_list(job, file)) &&
                read_archive(&r, request->path);
    mk_clip_release(r.clip);
    mk_shared_release((mk_shared *)r.archive);
    mk_shared_release((mk_shared *)file);
    mk_pool_free(&r.pool);
    return read;
}
