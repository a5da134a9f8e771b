#include "format/xfile/reader.h"
#include "scene/far.h"

#include <string.h>

typedef struct faces {
    mk_x_indices starts, corners;
} faces;

typedef struct skinning {
    MK_ARRAY(mk_point_weight) weights;
    mk_x_indices joints;
    MK_ARRAY(mk_affine) inverse_binds;
    uint32_t missing_count;
    const char *first_missing;
} skinning;

// `anchor` is in the file's axes.
static mk_vec3 *take_vectors(mk_x_numbers *numbers, mk_pool *pool, mk_vec3 anchor, uint32_t *count)
{
    const double *v = mk_x_take_count(numbers, 3, count) ? mk_x_take(numbers, (uint64_t)*count * 3) : NULL;
    mk_vec3 *vectors = v ? MK_NEW_RAW(numbers->job, pool, mk_vec3, *count) : NULL;
    for (size_t i = 0; vectors && i < *count; i++)
        vectors[i] = mk_x_vector(mk_relative_point(v + 3 * i, 1, anchor));
    return vectors;
}

static bool take_faces(mk_x_numbers *numbers, mk_pool *pool, faces *result)
{
    mk_job *job = numbers->job;
    uint32_t count = 0;
    if (!mk_x_take_count(numbers, 1, &count) || !MK_PUSH(job, pool, &result->starts, 0))
        return false;
    for (uint32_t face = 0; face < count; face++) {
        uint32_t corners = 0;
        if (!mk_x_take_count(numbers, 1, &corners) || !MK_RESERVE(job, pool, &result->corners, corners))
            return false;
        for (uint32_t i = 0; i < corners; i++)
            if (!mk_x_take_index(numbers,
                                 &result->corners.items[result->corners.count + mk_x_corner(i, corners)]))
                return false;
        result->corners.count += corners;
        if (!MK_PUSH(job, pool, &result->starts, result->corners.count))
            return false;
    }
    return true;
}

static bool read_surface(mk_x_reader *r, uint32_t object, mk_x_mesh *mesh)
{
    mk_polygons *p = &mesh->polygons;
    mk_x_numbers numbers = mk_x_numbers_of(r, object);
    faces read = {0};
    p->name = mk_x_scene_name(r, object);
    const mk_x_object *given = mk_x_object_at(r, object);
    if (given->numbers.count > 3 && mk_x_find_child(r, object, MK_X_SKIN_WEIGHTS) == MK_NONE)
        p->anchor = mk_x_vector(mk_anchor_at(r->request->options, given->numbers.items + 1, 1));
    p->points = take_vectors(&numbers, mesh->scratch, mk_x_vector(p->anchor), &p->point_count);
    if (!p->name || !p->points || !take_faces(&numbers, mesh->scratch, &read) || !mk_x_expect_end(&numbers))
        return false;
    p->face_starts = read.starts.items;
    p->face_count = read.starts.count - 1;
    p->corner_points = read.corners.items;
    for (uint32_t c = 0; c < read.corners.count; c++)
        if (read.corners.items[c] >= p->point_count)
            return mk_bad_input(r->job, "a face names vertex %u, but this Mesh has %u", read.corners.items[c],
                                p->point_count);
    // Where normals are missing, faces that share a vertex are smooth, as Direct3D makes them.
    uint32_t *groups = MK_NEW_RAW(r->job, mesh->scratch, uint32_t, p->face_count);
    for (uint32_t face = 0; groups && face < p->face_count; face++)
        groups[face] = 1;
    p->face_smoothing_groups = groups;
    return groups != NULL;
}

static bool faces_fit(const faces *normals, uint32_t normal_count, const mk_polygons *p)
{
    if (normals->starts.count != p->face_count + 1 ||
        memcmp(normals->starts.items, p->face_starts, normals->starts.count * sizeof(uint32_t)) != 0)
        return false;
    for (uint32_t c = 0; c < normals->corners.count; c++)
        if (normals->corners.items[c] >= normal_count)
            return false;
    return true;
}

// Normals have faces of their own.
static bool read_normals(mk_x_reader *r, uint32_t object, mk_x_mesh *mesh)
{
    mk_polygons *p = &mesh->polygons;
    mk_x_numbers numbers = mk_x_numbers_of(r, object);
    faces read = {0};
    uint32_t count = 0;
    const float *normals = (const float *)take_vectors(&numbers, mesh->scratch, mk_v3(0, 0, 0), &count);
    if (!normals || (numbers.left && !take_faces(&numbers, mesh->scratch, &read)))
        return false;
    if (faces_fit(&read, count, p))
        p->normals = (mk_corner_stream){normals, count, read.corners.items};
    else if (count == p->point_count)
        p->normals = (mk_corner_stream){normals, count, p->corner_points};
    else
        mk_warn(r->job, "data-malformed",
                "the normals of mesh '%s' do not fit its faces, and are computed instead", p->name);
    return true;
}

bool mk_x_add_attribute(mk_x_reader *r, mk_x_mesh *mesh, mk_attribute_kind kind, const float *values)
{
    const mk_polygons *p = &mesh->polygons;
    mk_corner_attribute added = {
        kind, kind == MK_ATTRIBUTE_UV ? 2 : 4, "", {values, p->point_count, p->corner_points}};
    return values && mk_x_spend(r, 4.0 * added.width * p->point_count) &&
           MK_PUSH(r->job, mesh->scratch, &mesh->attributes, added);
}

static float finite_or(double value, float fallback)
{
    return fabs(value) <= FLT_MAX ? (float)value : fallback;
}

static bool read_uvs(mk_x_reader *r, uint32_t object, mk_x_mesh *mesh)
{
    const mk_polygons *p = &mesh->polygons;
    mk_x_numbers numbers = mk_x_numbers_of(r, object);
    uint32_t count = 0;
    if (!mk_x_take_count(&numbers, 2, &count))
        return false;
    if (count != p->point_count)
        mk_warn(r->job, "data-malformed", "mesh '%s' has %u UVs for %u vertices", p->name, count,
                p->point_count);
    if (!count)
        return true;
    float *uvs = (float *)MK_NEW(r->job, mesh->scratch, mk_vec2, p->point_count);
    for (size_t i = 0; uvs && i < (size_t)MK_MIN(count, p->point_count) * 2; i++)
        uvs[i] = finite_or(numbers.at[i], 0);
    mesh->has_uvs = true;
    return mk_x_add_attribute(r, mesh, MK_ATTRIBUTE_UV, uvs);
}

static bool read_colors(mk_x_reader *r, uint32_t object, mk_x_mesh *mesh)
{
    const mk_polygons *p = &mesh->polygons;
    mk_x_numbers numbers = mk_x_numbers_of(r, object);
    uint32_t count = 0, strays = 0;
    if (!mk_x_visit(r, object) || !mk_x_take_count(&numbers, 5, &count))
        return false;
    if (!count)
        return true;
    mk_vec4 *colors = MK_NEW_RAW(r->job, mesh->scratch, mk_vec4, p->point_count);
    if (!colors)
        return false;
    for (uint32_t i = 0; i < p->point_count; i++)
        colors[i] = (mk_vec4){1, 1, 1, 1};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t point = 0;
        const double *v = mk_x_take_index(&numbers, &point) ? mk_x_take(&numbers, 4) : NULL;
        if (!v)
            return false;
        if (point < p->point_count)
            colors[point] =
                (mk_vec4){finite_or(v[0], 1), finite_or(v[1], 1), finite_or(v[2], 1), finite_or(v[3], 1)};
        strays += point >= p->point_count;
    }
    if (strays)
        mk_warn(r->job, "reference-broken", "%u colours of mesh '%s' are for vertices that it lacks", strays,
                p->name);
    mesh->has_colors = true;
    return mk_x_add_attribute(r, mesh, MK_ATTRIBUTE_COLOR, (const float *)colors);
}

// Appends the scene's index of each material that the list holds or refers to; MK_NONE for an absent one.
static bool read_listed_materials(mk_x_reader *r, uint32_t list, mk_pool *scratch, mk_x_indices *materials)
{
    MK_X_EACH_CHILD(r, list, child)
    {
        uint32_t material = mk_x_resolve(r, child, MK_X_MATERIAL);
        if (material == MK_NONE && mk_x_object_at(r, child)->kind != MK_X_REFERENCE)
            continue;
        if (material == MK_NONE)
            mk_warn(r->job, "reference-broken", "the file lacks material '%s'",
                    mk_x_object_at(r, child)->name);
        else if (r->results[material].index == MK_NONE && !mk_x_read_material(r, material))
            return false;
        if (!MK_PUSH(r->job, scratch, materials, material == MK_NONE ? MK_NONE : r->results[material].index))
            return false;
    }
    return true;
}

// A list with fewer indices than there are faces repeats its last.
static bool read_material_list(mk_x_reader *r, uint32_t list, mk_x_mesh *mesh, mk_x_indices *materials)
{
    mk_polygons *p = &mesh->polygons;
    uint32_t *face_materials = MK_NEW_RAW(r->job, mesh->scratch, uint32_t, p->face_count);
    if (!face_materials || !mk_x_visit(r, list) || !read_listed_materials(r, list, mesh->scratch, materials))
        return false;
    mk_x_numbers numbers = mk_x_numbers_of(r, list);
    uint32_t claimed = 0, count = 0;
    if (!mk_x_take_index(&numbers, &claimed) || !mk_x_take_index(&numbers, &count))
        return false;
    count = (uint32_t)MK_MIN(count, numbers.left);
    bool strays = false;
    for (uint32_t face = 0; face < p->face_count; face++) {
        double index = count ? numbers.at[MK_MIN(face, count - 1)] : 0;
        bool listed = index >= 0 && index < materials->count;
        face_materials[face] = listed ? (uint32_t)index : materials->count;
        strays = strays || !listed;
    }
    if (strays && claimed)
        mk_warn(r->job, "reference-broken", "some faces of mesh '%s' name a material that it does not list",
                p->name);
    p->face_materials = face_materials;
    p->material_count = MK_MAX(materials->count + strays, 1);
    return true;
}

static bool read_weights(mk_x_reader *r, uint32_t object, mk_x_mesh *mesh, skinning *skin)
{
    mk_x_numbers numbers = mk_x_numbers_of(r, object);
    const char *name = mk_x_object_at(r, object)->strings[0];
    uint32_t count = 0;
    if (!name)
        return mk_bad_input(r->job, "this SkinWeights names no frame");
    if (!mk_x_take_count(&numbers, 2, &count))
        return false;
    mk_x_numbers points = numbers;
    const double *lists = mk_x_take(&numbers, (uint64_t)count * 2);
    mk_affine inverse_bind;
    if (!lists || !mk_x_take_matrix(&numbers, &inverse_bind))
        return false;
    uint32_t frame = mk_names_value(&r->labels, MK_X_FRAME, name);
    bool missing = frame == MK_NONE || !r->results[frame].nodes.count;
    if (missing && !count)
        return true;
    if (missing && skin->missing_count++ == 0)
        skin->first_missing = name;
    // Other readers give an absent bone a frame at the origin; so do we, to show the same.
    uint32_t joint = missing ? mk_scene_push_node(r->job, r->scene, name, MK_NONE, mk_transform_identity())
                             : r->results[frame].nodes.items[0];
    if (joint == MK_NONE)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        mk_point_weight weight = {.joint = skin->joints.count,
                                  .weight = finite_or(lists[(size_t)count + i], 0)};
        if (!mk_x_take_index(&points, &weight.point))
            return false;
        if (weight.point >= mesh->polygons.point_count)
            return mk_bad_input(r->job, "this SkinWeights names vertex %u, but the mesh has %u", weight.point,
                                mesh->polygons.point_count);
        if (weight.weight > 0 && !MK_PUSH(r->job, mesh->scratch, &skin->weights, weight))
            return false;
    }
    return MK_PUSH(r->job, mesh->scratch, &skin->joints, joint) &&
           MK_PUSH(r->job, mesh->scratch, &skin->inverse_binds, inverse_bind);
}

static bool read_skin(mk_x_reader *r, uint32_t object, mk_x_mesh *mesh)
{
    skinning skin = {0};
    MK_X_EACH_CHILD(r, object, child)
    {
        if (mk_x_object_at(r, child)->kind == MK_X_SKIN_WEIGHTS && !read_weights(r, child, mesh, &skin))
            return false;
    }
    mk_at(r->job, r->document.place_kind, mk_x_object_at(r, object)->place);
    if (skin.missing_count)
        mk_warn(r->job, "reference-broken",
                "mesh '%s' is weighted to %u frames that the file lacks, such as '%s'; they are taken to "
                "stand at the origin, so export again with every bone",
                mesh->polygons.name, skin.missing_count, skin.first_missing);
    if (!skin.weights.count)
        return true;
    mesh->polygons.weights = skin.weights.items;
    mesh->polygons.weight_count = skin.weights.count;
    mk_skin made = {mesh->polygons.name, skin.joints.count, skin.joints.items, skin.inverse_binds.items};
    r->results[object].skin = mk_scene_push_skin(r->job, r->scene, &made);
    return r->results[object].skin != MK_NONE;
}

// The plain templates go first: they hold set 0, and packed vertex data adds to them.
static bool read_attributes(mk_x_reader *r, uint32_t object, mk_x_mesh *mesh)
{
    uint32_t normals = mk_x_find_child(r, object, MK_X_NORMALS);
    if (normals != MK_NONE && !(mk_x_visit(r, normals) && read_normals(r, normals, mesh)))
        return false;
    MK_X_EACH_CHILD(r, object, child)
    {
        uint32_t uvs = mk_x_resolve(r, child, MK_X_UVS), colors = mk_x_resolve(r, child, MK_X_COLORS);
        if ((uvs != MK_NONE && !read_uvs(r, uvs, mesh)) ||
            (colors != MK_NONE && !read_colors(r, colors, mesh)))
            return false;
    }
    MK_X_EACH_CHILD(r, object, child)
    {
        mk_x_kind kind = mk_x_object_at(r, child)->kind;
        if ((kind == MK_X_DECL_DATA || kind == MK_X_FVF_DATA) && !mk_x_read_vertex_data(r, child, mesh))
            return false;
    }
    mesh->polygons.attributes = mesh->attributes.items;
    mesh->polygons.attribute_count = mesh->attributes.count;
    return mk_x_finish_tangents(r, mesh);
}

static bool read_whole_mesh(mk_x_reader *r, uint32_t object, mk_x_mesh *mesh)
{
    mk_x_indices materials = {0};
    uint32_t list = mk_x_find_child(r, object, MK_X_MATERIAL_LIST);
    if (!read_surface(r, object, mesh) || !read_attributes(r, object, mesh) ||
        (list != MK_NONE && !read_material_list(r, list, mesh, &materials)) || !read_skin(r, object, mesh))
        return false;
    mk_x_result *result = &r->results[object];
    result->index = mk_scene_push_mesh(r->job, r->scene, mk_mesh_from_polygons(r->job, &mesh->polygons));
    if (result->index == MK_NONE)
        return false;
    uint32_t count = r->scene->meshes.items[result->index]->submesh_count;
    uint32_t *assigned = MK_NEW_RAW(r->job, &r->scene->pool, uint32_t, count);
    for (uint32_t i = 0; assigned && i < count; i++)
        assigned[i] = i < materials.count ? materials.items[i] : MK_NONE;
    result->materials = assigned;
    return assigned != NULL;
}

bool mk_x_read_mesh(mk_x_reader *r, uint32_t object)
{
    mk_pool scratch = mk_pool_make(r->job);
    mk_x_mesh mesh = {.scratch = &scratch, .polygons.material_count = 1};
    bool read = read_whole_mesh(r, object, &mesh);
    mk_pool_free(&scratch);
    return read;
}
