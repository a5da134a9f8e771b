// An OBJ has one list of points for the whole file. Each group of each object becomes a mesh with the points
// that it uses, in the file's order, so that a point cache of that object fits.
#include "format/obj/obj.h"

#include "base/path.h"
#include "format/legacy_text.h"
#include "format/obj/mtl.h"
#include "scene/smoothing.h"

#include <stdlib.h>
#include <string.h>

typedef MK_ARRAY(uint32_t) index_list;

typedef struct part {
    uint32_t object;
    const char *group;
    index_list runs;
    index_list points; // of the file
} part;

// Where one of the file's materials is among a part's own.
typedef struct local_number {
    uint32_t part; // counted from 1, so that 0 is none
    uint32_t number;
} local_number;

typedef struct builder {
    mk_job *job;
    mk_pool *pool;
    const mk_obj_file *file;
    mk_scene *scene;
    const char *stem;
    part *parts;
    uint32_t part_count;
    mk_names materials;
    mk_corner_stream normals;
    uint32_t *local_points; // within the part that is being built
    local_number *local_materials;
    uint32_t *object_parts, *object_nodes; // for each object
    bool as_one_mesh, warned_of_encoding;
} builder;

// A part's faces, as mk_polygons takes them.
typedef struct part_faces {
    index_list starts, materials, points, file_points, uvs, normals;
    index_list scene_materials; // for each of its own
    bool has_uvs, has_normals;
} part_faces;

static uint32_t run_end(const mk_obj_file *file, uint32_t run)
{
    return run + 1 < file->runs.count ? file->runs.items[run + 1].first_face : file->face_groups.count;
}

static bool find_parts(builder *b)
{
    bool as_one_mesh = b->as_one_mesh;
    const mk_obj_file *file = b->file;
    mk_names names;
    b->parts = MK_NEW(b->job, b->pool, part, (size_t)file->runs.count + 1);
    if (!b->parts || !mk_names_init(b->job, b->pool, &names, file->runs.count) ||
        !mk_names_init(b->job, b->pool, &b->materials, file->runs.count))
        return false;
    b->parts[0].group = "";
    for (uint32_t i = 0; i < file->runs.count; i++) {
        const mk_obj_run *run = &file->runs.items[i];
        uint32_t number = mk_names_add(&names, run->object, run->group);
        part *owner = &b->parts[as_one_mesh ? 0 : number];
        bool mixed = as_one_mesh && names.count > 1;
        owner->object = mixed ? 0 : run->object;
        owner->group = mixed ? "" : run->group;
        if (run->material[0])
            mk_names_add(&b->materials, 0, run->material);
        if (!MK_PUSH(b->job, b->pool, &owner->runs, i) ||
            !mk_check_encoding(b->job, b->pool, run->material, &b->warned_of_encoding))
            return false;
    }
    b->part_count = as_one_mesh ? 1 : MK_MAX(names.count, 1);
    return mk_within_limit(b->job, MK_LIMIT_INSTANCES, b->part_count);
}

// Afterwards, users[point] is the last part to use it, or MK_NONE.
static bool claim_used_points(builder *b, uint32_t *users)
{
    const mk_obj_file *file = b->file;
    memset(users, 0xff, file->points.count * sizeof *users);
    for (uint32_t i = 0; i < b->part_count; i++) {
        part *user = &b->parts[i];
        for (uint32_t r = 0; r < user->runs.count; r++) {
            uint32_t run = user->runs.items[r], end = file->face_starts.items[run_end(file, run)];
            for (uint32_t c = file->face_starts.items[file->runs.items[run].first_face]; c < end; c++) {
                uint32_t point = file->corner_points.items[c];
                if (users[point] != i && !MK_PUSH(b->job, b->pool, &user->points, point))
                    return false;
                users[point] = i;
            }
        }
    }
    return true;
}

// A point that no face uses goes with the one before it or, at the start of an object, with the one after.
static bool claim_unused_points(builder *b, const uint32_t *users)
{
    const mk_obj_file *file = b->file;
    uint32_t owner = MK_NONE, waiting = 0, object = 0;
    for (uint32_t point = 0; point < file->points.count; point++) {
        for (; object < file->objects.count && file->objects.items[object].first_point <= point; object++)
            owner = MK_NONE;
        if (users[point] != MK_NONE)
            owner = users[point];
        else if (owner == MK_NONE && point + 1 == file->points.count)
            owner = b->part_count - 1;
        for (; owner != MK_NONE && waiting <= point; waiting++)
            if (users[waiting] == MK_NONE && !MK_PUSH(b->job, b->pool, &b->parts[owner].points, waiting))
                return false;
    }
    return true;
}

static int compare_indices(const void *a, const void *b)
{
    uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    return (left > right) - (left < right);
}

static void sort_distinct(index_list *list)
{
    uint32_t low = UINT32_MAX, high = 0;
    for (uint32_t i = 0; i < list->count; i++) {
        low = MK_MIN(low, list->items[i]);
        high = MK_MAX(high, list->items[i]);
    }
    if (list->count && high - low != list->count - 1) {
        qsort(list->items, list->count, sizeof *list->items, compare_indices);
        return;
    }
    for (uint32_t i = 0; i < list->count; i++)
        list->items[i] = low + i;
}

// For the whole file at once, as a smoothing group may span several meshes.
static bool complete_normals(builder *b)
{
    const mk_obj_file *file = b->file;
    mk_polygons whole = {
        .points = file->points.items,
        .point_count = file->points.count,
        .face_starts = file->face_starts.items,
        .face_count = file->face_groups.count,
        .corner_points = file->corner_points.items,
        .face_smoothing_groups = file->face_groups.items,
        .normals = {(const float *)file->normals.items, file->normals.count, file->corner_normals.items}};
    return mk_complete_normals(b->job, b->pool, &whole, &b->normals);
}

static bool gather_run(builder *b, mk_pool *pool, uint32_t part_index, uint32_t run, part_faces *faces)
{
    const mk_obj_file *file = b->file;
    mk_job *job = b->job;
    uint32_t material = mk_names_value(&b->materials, 0, file->runs.items[run].material);
    local_number *local = &b->local_materials[material == MK_NONE ? b->materials.count : material];
    if (local->part != part_index + 1) {
        *local = (local_number){part_index + 1, faces->scene_materials.count};
        if (!MK_PUSH(job, pool, &faces->scene_materials, material))
            return false;
    }
    for (uint32_t face = file->runs.items[run].first_face; face < run_end(file, run); face++) {
        for (uint32_t c = file->face_starts.items[face]; c < file->face_starts.items[face + 1]; c++) {
            uint32_t point = file->corner_points.items[c], uv = file->corner_uvs.items[c];
            faces->has_uvs = faces->has_uvs || uv != MK_NONE;
            faces->has_normals = faces->has_normals || file->corner_normals.items[c] != MK_NONE;
            if (!MK_PUSH(job, pool, &faces->points, b->local_points[point]) ||
                !MK_PUSH(job, pool, &faces->uvs, uv) ||
                !MK_PUSH(job, pool, &faces->normals, b->normals.indices ? b->normals.indices[c] : c) ||
                (file->colors.count && !MK_PUSH(job, pool, &faces->file_points, point)))
                return false;
        }
        if (!MK_PUSH(job, pool, &faces->starts, faces->points.count) ||
            !MK_PUSH(job, pool, &faces->materials, local->number))
            return false;
    }
    return true;
}

static mk_mesh *build_mesh(builder *b, mk_pool *scratch, uint32_t index, const char *name, part_faces *faces)
{
    const mk_obj_file *file = b->file;
    part *from = &b->parts[index];
    sort_distinct(&from->points);
    mk_vec3 *points = MK_NEW_RAW(b->job, scratch, mk_vec3, from->points.count);
    if (!points || !MK_PUSH(b->job, scratch, &faces->starts, 0))
        return NULL;
    for (uint32_t i = 0; i < from->points.count; i++) {
        points[i] = file->points.items[from->points.items[i]];
        b->local_points[from->points.items[i]] = i;
    }
    for (uint32_t r = 0; r < from->runs.count; r++)
        if (!gather_run(b, scratch, index, from->runs.items[r], faces))
            return NULL;

    mk_corner_attribute attributes[2];
    uint32_t attribute_count = 0;
    if (faces->has_uvs)
        attributes[attribute_count++] = (mk_corner_attribute){
            MK_ATTRIBUTE_UV, 2, "", {(const float *)file->uvs.items, file->uvs.count, faces->uvs.items}};
    if (faces->file_points.count)
        attributes[attribute_count++] = (mk_corner_attribute){
            MK_ATTRIBUTE_COLOR,
            4,
            "",
            {(const float *)file->colors.items, file->colors.count, faces->file_points.items}};
    mk_polygons polygons = {.name = name,
                            .anchor = file->anchor,
                            .points = points,
                            .point_count = from->points.count,
                            .face_starts = faces->starts.items,
                            .face_count = faces->materials.count,
                            .corner_points = faces->points.items,
                            .face_materials = faces->materials.items,
                            .material_count = MK_MAX(faces->scene_materials.count, 1),
                            .normals = {b->normals.values, b->normals.value_count, faces->normals.items},
                            .attributes = attributes,
                            .attribute_count = attribute_count};
    // One mesh has the file's faces in their order, and so can take its smoothing groups as they are.
    if (b->as_one_mesh && !faces->has_normals) {
        polygons.normals = (mk_corner_stream){0};
        polygons.face_smoothing_groups = file->face_groups.items;
        polygons.will_deform = true;
    }
    mk_mesh *mesh = mk_mesh_from_polygons(b->job, &polygons);
    if (mesh)
        mesh->normals_follow_surface = !faces->has_normals;
    return mesh;
}

static uint32_t add_named_node(builder *b, const char *name, uint32_t parent)
{
    if (!mk_check_encoding(b->job, b->pool, name, &b->warned_of_encoding))
        return MK_NONE;
    return mk_scene_push_node(b->job, b->scene, name, parent, mk_transform_identity());
}

// An object with several groups is their parent.
static uint32_t add_node(builder *b, const part *from)
{
    const char *object = b->file->objects.items[from->object].name;
    if (!object[0])
        return add_named_node(b, from->group[0] ? from->group : b->stem, MK_NONE);
    uint32_t *node = &b->object_nodes[from->object];
    if (*node == MK_NONE)
        *node = add_named_node(b, object, MK_NONE);
    bool alone = b->object_parts[from->object] == 1 || !from->group[0];
    return alone || *node == MK_NONE ? *node : add_named_node(b, from->group, *node);
}

static bool add_part(builder *b, mk_pool *scratch, uint32_t index)
{
    mk_scene *scene = b->scene;
    uint32_t node = add_node(b, &b->parts[index]);
    if (node == MK_NONE)
        return false;
    part_faces faces = {0};
    uint32_t mesh = mk_scene_push_mesh(b->job, scene,
                                       build_mesh(b, scratch, index, scene->nodes.items[node].name, &faces));
    uint32_t instance = mesh == MK_NONE ? MK_NONE : mk_scene_push_instance(b->job, scene, node, mesh);
    if (instance == MK_NONE)
        return false;
    uint32_t count = scene->meshes.items[mesh]->submesh_count;
    uint32_t *materials = MK_NEW_RAW(b->job, &scene->pool, uint32_t, count);
    for (uint32_t i = 0; materials && i < count; i++)
        materials[i] = i < faces.scene_materials.count ? faces.scene_materials.items[i] : MK_NONE;
    scene->instances.items[instance].materials = materials;
    return materials != NULL;
}

static void warn_of_omissions(mk_job *job, const mk_obj_file *file)
{
    if (file->has_free_form)
        mk_warn(job, "surface-dropped",
                "free-form curves and surfaces (NURBS) are left out; export them as polygons");
    if (file->unknown_keyword)
        mk_warn(job, "content-unknown",
                "lines that start with unknown words, such as '%.40s', are passed over",
                file->unknown_keyword);
    if (file->dangling_indices)
        mk_warn(job, "reference-broken",
                "faces name %u UVs or normals that the file lacks; they are left out",
                file->dangling_indices);
    if (file->short_faces)
        mk_warn(job, "data-malformed", "%u faces have fewer than three corners", file->short_faces);
    if (!file->face_groups.count)
        mk_warn(job, "mesh-empty", "the file has %s",
                file->points.count ? "vertices but no faces" : "no vertices");
}

bool mk_obj_build(mk_job *job, mk_pool *pool, const mk_read_request *request, const mk_obj_file *file,
                  bool as_one_mesh, mk_scene *scene, mk_obj_layout *layout)
{
    builder b = {.job = job, .pool = pool, .file = file, .scene = scene, .as_one_mesh = as_one_mesh};
    warn_of_omissions(job, file);
    uint32_t *users = MK_NEW_RAW(job, pool, uint32_t, file->points.count);
    if (!users || !find_parts(&b) || !claim_used_points(&b, users) || !claim_unused_points(&b, users) ||
        !complete_normals(&b) ||
        !mk_mtl_read(job, request, file->libraries.items, file->libraries.count, &b.materials, scene))
        return false;
    b.stem = mk_path_stem(job, pool, request->path);
    b.local_points = MK_NEW(job, pool, uint32_t, file->points.count);
    b.local_materials = MK_NEW(job, pool, local_number, (size_t)b.materials.count + 1);
    b.object_parts = MK_NEW(job, pool, uint32_t, file->objects.count);
    b.object_nodes = MK_NEW_RAW(job, pool, uint32_t, file->objects.count);
    layout->points = MK_NEW(job, pool, const uint32_t *, b.part_count);
    if (!b.stem || !b.local_points || !b.local_materials || !b.object_parts || !b.object_nodes ||
        !layout->points)
        return false;
    memset(b.object_nodes, 0xff, file->objects.count * sizeof *b.object_nodes);
    for (uint32_t i = 0; i < b.part_count; i++)
        b.object_parts[b.parts[i].object]++;
    bool built = true;
    for (uint32_t i = 0; built && i < b.part_count; i++) {
        mk_pool scratch = mk_pool_make(job);
        built = add_part(&b, &scratch, i);
        layout->points[i] = b.parts[i].points.items;
        mk_pool_free(&scratch);
    }
    return built;
}

bool mk_read_obj(mk_job *job, const mk_read_request *request, mk_scene *scene)
{
    // A cache with no mesh selected is for all the file's points, which its groups may share.
    const mk_load_options *options = request->options;
    bool as_one_mesh = options->cache && !options->select_count && !options->exclude_count;
    mk_pool pool = mk_pool_make(job);
    mk_obj_file file;
    mk_obj_layout layout;
    bool read = mk_obj_parse(job, &pool, request->contents, options, &file) &&
                mk_obj_build(job, &pool, request, &file, as_one_mesh, scene, &layout);
    mk_pool_free(&pool);
    return read;
}
