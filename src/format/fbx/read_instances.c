// Puts each model's geometry on its node.
#include "format/fbx/reader.h"

static void warn_of_other_geometry(fbx_reader *reader, fbx_text type, const char *name)
{
    static const char *const surfaces[] = {"Nurb",  "Nurbs", "NurbsSurface", "TrimNurbsSurface",
                                           "Patch", "Subdiv"};
    for (size_t i = 0; i < MK_COUNT(surfaces); i++)
        if (fbx_is(type, surfaces[i]) && mk_fbx_notice(reader, FBX_NOTICE_NURBS_SURFACE))
            mk_warn(
                reader->job, "surface-dropped",
                "NURBS, patch and subdivision surfaces are not read, such as '%s'; convert them to polygons "
                "when exporting",
                name);
    if ((fbx_is(type, "NurbsCurve") || fbx_is(type, "Line")) &&
        mk_fbx_notice(reader, FBX_NOTICE_CURVE_OBJECT))
        mk_warn(reader->job, "surface-dropped", "NURBS curves and lines are not read, such as '%s'", name);
}

// Version 6100 stores the mesh in every model that shows it. Copies have the same attribute name.
static fbx_object *embedded_geometry(fbx_reader *reader, fbx_object *model)
{
    fbx_text name = fbx_child_string(model->record, "NodeAttributeName");
    if (!mk_fbx_child(model->record, "Vertices"))
        return mk_fbx_lookup(&reader->named_geometries, NULL, name);
    if (name.size == 0)
        return model;
    fbx_object *first = mk_fbx_intern(&reader->named_geometries, NULL, name, model);
    return fbx_first_source(model, FBX_DEFORMER, NULL) ? model : first;
}

static fbx_geometry *read_geometry(fbx_reader *reader, fbx_object *object, const char *node_name)
{
    if (object->geometry)
        return object->geometry;
    const char *name = object->name.size > 0 ? mk_fbx_name(reader, object->name) : node_name;
    fbx_geometry *geometry = MK_NEW(reader->job, reader->pool, fbx_geometry, 1);
    if (!name || !geometry)
        return NULL;
    *geometry = (fbx_geometry){.object = object, .mesh = MK_NONE, .skin = MK_NONE};
    object->geometry = geometry;
    return mk_fbx_read_mesh(reader, geometry, name) ? geometry : NULL;
}

static bool add_instance(fbx_reader *reader, fbx_object *model, fbx_object *object)
{
    mk_scene *scene = reader->scene;
    fbx_geometry *geometry = read_geometry(reader, object, scene->nodes.items[model->index].name);
    if (!geometry || geometry->mesh == MK_NONE)
        return geometry != NULL;
    if (!mk_fbx_visit_object(&reader->tree, model) ||
        !mk_within_limit(reader->job, MK_LIMIT_INSTANCES, scene->instances.count + 1.0))
        return false;
    uint32_t index = mk_scene_push_instance(reader->job, scene, model->index, geometry->mesh);
    if (index == MK_NONE)
        return false;
    mk_instance *instance = &scene->instances.items[index];
    instance->offset = mk_fbx_geometric_transform(reader, model);
    return mk_fbx_read_materials(reader, geometry, model, instance) &&
           mk_fbx_bind_instance(reader, geometry, instance) &&
           mk_fbx_use_morphs(reader, geometry, model, index) && mk_fbx_read_cache(reader, geometry, index);
}

static bool add_instances(fbx_reader *reader, fbx_object *model)
{
    const char *name = reader->scene->nodes.items[model->index].name;
    if (!mk_progress(reader->job, "reading", 0.5 * model->index / reader->models.count) ||
        !mk_fbx_visit_object(&reader->tree, model))
        return false;
    warn_of_other_geometry(reader, model->type, name);
    fbx_object *embedded = embedded_geometry(reader, model);
    if (embedded)
        return add_instance(reader, model, embedded);
    FBX_EACH_SOURCE (link, model, FBX_GEOMETRY, NULL) {
        warn_of_other_geometry(reader, link->source->type, name);
        if (fbx_is(link->source->type, "Mesh") && !add_instance(reader, model, link->source))
            return false;
    }
    return true;
}

// A LOD group shows one child at a time, the finest first. Marks the nodes of the others.
static bool mark_coarser_levels(fbx_reader *reader, const fbx_object *group, bool *skipped)
{
    uint32_t levels = 0;
    FBX_EACH_SOURCE (link, group, FBX_MODEL, NULL) {
        if (reader->scene->nodes.items[link->source->index].parent == group->index && levels++ > 0)
            skipped[link->source->index] = true;
    }
    if (levels > 1)
        mk_warn(reader->job, "choice-guessed", "of the %u levels of LOD group '%s', only the first is read",
                levels, reader->scene->nodes.items[group->index].name);
    return mk_fbx_visit_object(&reader->tree, group);
}

bool mk_fbx_read_instances(fbx_reader *reader)
{
    bool *skipped = MK_NEW(reader->job, reader->pool, bool, reader->models.count);
    if (!skipped || !mk_fbx_dictionary_init(&reader->tree, &reader->named_geometries, reader->models.count))
        return false;
    for (uint32_t node = 0; node < reader->models.count; node++) {
        fbx_object *model = reader->models.items[node];
        uint32_t parent = reader->scene->nodes.items[node].parent;
        skipped[node] |= parent != MK_NONE && skipped[parent];
        if (!model)
            continue;
        // Version 6100 may keep here a mesh that other models show.
        if (skipped[node])
            embedded_geometry(reader, model);
        else if (!add_instances(reader, model) ||
                 (fbx_is(model->type, "LodGroup") && !mark_coarser_levels(reader, model, skipped)))
            return false;
    }
    return true;
}
