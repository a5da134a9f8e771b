// A geometry's points, faces and material slots.
#include "format/fbx/reader.h"
#include "scene/far.h"

static bool read_points(fbx_reader *reader, mk_pool *pool, const fbx_object *mesh, mk_polygons *polygons)
{
    fbx_numbers *numbers = &reader->numbers[0];
    if (!mk_fbx_numbers(&reader->tree, mk_fbx_child(mesh->record, "Vertices"), numbers))
        return false;
    if (numbers->count % 3 != 0)
        return mk_bad_input(reader->job, "'%s' has %u coordinates, which is not three for each vertex",
                            polygons->name, numbers->count);
    polygons->point_count = numbers->count / 3;
    if (!mk_within_limit(reader->job, MK_LIMIT_VERTICES, polygons->point_count))
        return false;
    if (polygons->point_count > 0 && !fbx_first_source(mesh, FBX_DEFORMER, NULL))
        polygons->anchor = mk_anchor_at(reader->request->options, numbers->items, reader->metres);
    mk_vec3 *points = MK_NEW_RAW(reader->job, pool, mk_vec3, polygons->point_count);
    for (size_t i = 0; points && i < polygons->point_count; i++)
        points[i] = mk_relative_point(&numbers->items[3 * i], reader->metres, polygons->anchor);
    polygons->points = points;
    return points != NULL;
}

// The last corner of each face is stored with its bits inverted.
static bool read_faces(fbx_reader *reader, mk_pool *pool, const fbx_record *mesh, mk_polygons *polygons)
{
    fbx_numbers *numbers = &reader->numbers[0];
    if (!mk_fbx_numbers(&reader->tree, mk_fbx_child(mesh, "PolygonVertexIndex"), numbers))
        return false;
    uint32_t *points = MK_NEW_RAW(reader->job, pool, uint32_t, numbers->count);
    uint32_t *starts = MK_NEW_RAW(reader->job, pool, uint32_t, (size_t)numbers->count + 1);
    if (!points || !starts)
        return false;
    starts[0] = 0;
    for (uint32_t corner = 0; corner < numbers->count; corner++) {
        double stored = numbers->items[corner];
        double point = stored < 0 ? -stored - 1 : stored;
        points[corner] = fbx_index(point, polygons->point_count);
        if (points[corner] == MK_NONE)
            return mk_bad_input(reader->job, "face %u of '%s' uses vertex %.0f, but there are %u",
                                polygons->face_count, polygons->name, point, polygons->point_count);
        if (stored < 0 || corner + 1 == numbers->count)
            starts[++polygons->face_count] = corner + 1;
    }
    polygons->corner_points = points;
    polygons->face_starts = starts;
    return true;
}

static uint32_t count_materials(const fbx_object *model)
{
    uint32_t count = 0;
    FBX_EACH_SOURCE (link, model, FBX_MATERIAL, NULL)
        count++;
    return count;
}

// As many as any model that shows the geometry has materials, and at least one.
static bool count_slots(fbx_reader *reader, const fbx_object *object, uint32_t *slots)
{
    *slots = MK_MAX(1, count_materials(object));
    for (const fbx_link *link = object->targets; link && object->kind == FBX_GEOMETRY;
         link = link->next_target) {
        uint32_t count = count_materials(link->target);
        *slots = MK_MAX(*slots, count);
        if (!mk_fbx_spend(&reader->tree, (double)link->target->source_count * sizeof *link))
            return false;
    }
    return true;
}

// Only the slots that faces use become submeshes, in the slots' order.
static bool read_face_materials(fbx_reader *reader, mk_pool *pool, fbx_geometry *geometry,
                                mk_polygons *polygons)
{
    const fbx_record *element = mk_fbx_child(geometry->object->record, "LayerElementMaterial");
    fbx_numbers *numbers = &reader->numbers[0];
    uint32_t slots;
    if (!count_slots(reader, geometry->object, &slots) ||
        !mk_fbx_numbers(&reader->tree, mk_fbx_child(element, "Materials"), numbers))
        return false;
    uint32_t *materials = MK_NEW_RAW(reader->job, pool, uint32_t, polygons->face_count);
    uint32_t *of_slot = MK_NEW_RAW(reader->job, pool, uint32_t, slots); // its first face, then its submesh
    if (!materials || !of_slot)
        return false;
    memset(of_slot, 0xff, slots * sizeof *of_slot);

    fbx_mapping mapping = mk_fbx_mapping(element);
    for (uint32_t face = polygons->face_count; face-- > 0;) {
        uint32_t at = fbx_mapped(mapping, polygons, face, polygons->face_starts[face]);
        uint32_t slot = numbers->count ? fbx_index(numbers->items[MK_MIN(at, numbers->count - 1)], slots) : 0;
        materials[face] = slot == MK_NONE ? 0 : slot;
        of_slot[materials[face]] = face;
    }
    for (uint32_t slot = 0; slot < slots; slot++) {
        if (of_slot[slot] == MK_NONE)
            continue;
        if (!MK_PUSH(reader->job, reader->pool, &geometry->submeshes, (fbx_submesh){slot, of_slot[slot]}))
            return false;
        of_slot[slot] = polygons->material_count++;
    }
    for (uint32_t face = 0; face < polygons->face_count; face++)
        materials[face] = of_slot[materials[face]];
    polygons->face_materials = materials;
    return true;
}

static bool read_polygons(fbx_reader *reader, mk_pool *pool, fbx_geometry *geometry, const char *name)
{
    const fbx_record *record = geometry->object->record;
    mk_polygons polygons = {.name = name};
    if (!read_points(reader, pool, geometry->object, &polygons) ||
        !read_faces(reader, pool, record, &polygons))
        return false;
    if (polygons.face_count == 0) {
        if (polygons.point_count > 0)
            mk_warn(reader->job, "mesh-empty", "the mesh '%s' has no faces, and is left out", name);
        return true;
    }
    if (!read_face_materials(reader, pool, geometry, &polygons) ||
        !mk_fbx_read_corners(reader, pool, record, &polygons) ||
        !mk_fbx_read_skin(reader, pool, geometry, &polygons) ||
        !mk_fbx_read_morphs(reader, pool, geometry, &polygons) || !mk_fbx_visit(&reader->tree, record))
        return false;
    mk_mesh *mesh = mk_mesh_from_polygons(reader->job, &polygons);
    geometry->mesh = mk_scene_push_mesh(reader->job, reader->scene, mesh);
    return geometry->mesh != MK_NONE && mk_fbx_derive_shape_normals(reader, pool, mesh);
}

bool mk_fbx_read_mesh(fbx_reader *reader, fbx_geometry *geometry, const char *name)
{
    mk_pool pool = mk_pool_make(reader->job);
    bool ok = read_polygons(reader, &pool, geometry, name);
    mk_pool_free(&pool);
    return ok;
}
