#include "format/obj/frame.h"

#include "base/text.h"
#include "format/obj/mtl.h"
#include "scene/polygons.h"

enum {
    MOST_MATERIALS = 4096
};

bool mk_obj_form_init(mk_job *job, mk_pool *pool, const char *name, mk_obj_form *form)
{
    *form = (mk_obj_form){.name = mk_name_copy(job, pool, name)};
    return form->name && mk_names_init(job, pool, &form->materials, MOST_MATERIALS);
}

static bool add_materials(mk_job *job, mk_pool *pool, const mk_names *added, mk_obj_form *form)
{
    if (form->materials.count + added->count > MOST_MATERIALS)
        return mk_fail(job, MK_ERROR_LIMIT, "the sequence has over %d materials", MOST_MATERIALS);
    for (uint32_t i = 0; i < added->count; i++) {
        const char *name = mk_format(job, pool, "%s", added->entries[i].text);
        if (!name)
            return false;
        uint32_t number = mk_names_add(&form->materials, 0, name);
        form->materials.entries[number].value = number;
    }
    return true;
}

bool mk_obj_form_include(mk_job *job, mk_pool *pool, const mk_read_request *request, const mk_obj_file *file,
                         mk_obj_form *form, mk_scene *scene)
{
    form->has_uvs |= file->uvs.count > 0;
    form->has_colors |= file->colors.count > 0;
    mk_pool scratch = mk_pool_make(job);
    mk_names added;
    bool done = mk_names_init(job, &scratch, &added, file->runs.count);
    for (uint32_t i = 0; done && i < file->runs.count; i++) {
        const char *name = file->runs.items[i].material;
        if (name[0] && mk_names_value(&form->materials, 0, name) == MK_NONE)
            mk_names_add(&added, 0, name);
    }
    done = done && (added.count == 0 ||
                    (add_materials(job, pool, &added, form) &&
                     mk_mtl_read(job, request, file->libraries.items, file->libraries.count, &added, scene)));
    mk_pool_free(&scratch);
    return done;
}

typedef struct faces {
    MK_ARRAY(uint32_t) starts, materials, groups, points, uvs, normals;
} faces;

static bool list_faces(mk_job *job, mk_pool *pool, const mk_obj_form *form, const mk_obj_file *file,
                       faces *out)
{
    bool listed = MK_PUSH(job, pool, &out->starts, 0);
    for (uint32_t face = 0, run = 0, submesh = 0; listed && face < file->face_groups.count; face++) {
        for (; run < file->runs.count && file->runs.items[run].first_face <= face; run++) {
            uint32_t material = mk_names_value(&form->materials, 0, file->runs.items[run].material);
            submesh = material == MK_NONE ? 0 : material + 1;
        }
        uint32_t start = file->face_starts.items[face], count = file->face_starts.items[face + 1] - start;
        listed =
            count < 3 || (MK_EXTEND(job, pool, &out->points, file->corner_points.items + start, count) &&
                          MK_EXTEND(job, pool, &out->uvs, file->corner_uvs.items + start, count) &&
                          MK_EXTEND(job, pool, &out->normals, file->corner_normals.items + start, count) &&
                          MK_PUSH(job, pool, &out->starts, out->points.count) &&
                          MK_PUSH(job, pool, &out->materials, submesh) &&
                          MK_PUSH(job, pool, &out->groups, file->face_groups.items[face]));
    }
    return listed;
}

mk_mesh *mk_obj_frame_mesh(mk_job *job, const mk_obj_form *form, const mk_obj_file *file)
{
    mk_pool pool = mk_pool_make(job);
    faces f = {0};
    bool listed = list_faces(job, &pool, form, file, &f);
    const mk_corner_attribute attributes[] = {
        {MK_ATTRIBUTE_UV, 2, "", {(const float *)file->uvs.items, file->uvs.count, f.uvs.items}},
        {MK_ATTRIBUTE_COLOR, 4, "", {(const float *)file->colors.items, file->colors.count, f.points.items}}};
    mk_polygons polygons = {
        .name = form->name,
        .points = file->points.items,
        .point_count = file->points.count,
        .face_starts = f.starts.items,
        .face_count = f.materials.count,
        .corner_points = f.points.items,
        .face_materials = f.materials.items,
        .material_count = form->materials.count + 1,
        .face_smoothing_groups = f.groups.items,
        .normals = {(const float *)file->normals.items, file->normals.count, f.normals.items},
        .attributes = form->has_uvs ? attributes : attributes + 1,
        .attribute_count = (uint32_t)form->has_uvs + form->has_colors,
        .quiet = true};
    mk_mesh *mesh = listed ? mk_mesh_from_polygons(job, &polygons) : NULL;
    mk_pool_free(&pool);
    return mesh;
}
