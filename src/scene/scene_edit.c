// The public calls that build and edit a scene. Each checks everything before it changes anything.
#include "base/text.h"
#include "scene/arguments.h"
#include "scene/scene.h"

mk_status mk_end_edit(mk_job *job, mk_scene *scene, uint32_t made, uint32_t *index, mk_error *error)
{
    bool failed = mk_job_failed(job);
    if (index)
        *index = failed ? MK_NONE : made;
    if (!failed)
        scene->edited = true;
    return mk_job_end(job, error);
}

mk_status mk_scene_create(const mk_context *context, mk_scene **scene, mk_error *error)
{
    mk_job job;
    bool begun = mk_job_begin(&job, context);
    if (MK_GIVEN(&job, scene))
        *scene = begun ? mk_scene_begin(&job) : NULL;
    return mk_job_end(&job, error);
}

mk_status mk_scene_copy(const mk_context *context, const mk_scene *scene, mk_scene **copy, mk_error *error)
{
    mk_job job;
    bool begun = mk_job_begin(&job, context) && MK_GIVEN(&job, scene);
    if (MK_GIVEN(&job, copy))
        *copy = begun ? mk_scene_clone(&job, scene) : NULL;
    return mk_job_end(&job, error);
}

bool mk_take_transform(mk_job *job, const char *field, const mk_transform *theirs, mk_transform *ours)
{
    *ours = theirs ? *theirs : mk_transform_identity();
    if (!mk_transform_is_finite(ours))
        return mk_bad_argument(job, field, "is not a finite number");
    // Zero means the default in every other struct, but here it would shrink the node to nothing.
    if (mk_quat_dot(ours->rotation, ours->rotation) == 0 && mk_equal(ours->scale, mk_v3(0, 0, 0)))
        return mk_bad_argument(job, field, "has no rotation and no scale; start from mk_transform_identity");
    ours->rotation = mk_quat_normalise(ours->rotation);
    return true;
}

mk_status mk_scene_add_node(mk_scene *scene, const mk_node_def *def, uint32_t *index, mk_error *error)
{
    mk_job job;
    mk_node_def node;
    mk_transform rest;
    // With parents only ever earlier than their children, no cycle can be made.
    bool valid =
        mk_job_begin_on_scene(&job, scene) && MK_GIVEN(&job, def) &&
        MK_READ_OPTIONS(&job, mk_node_def, &node, def) &&
        MK_REQUIRE(&job, mk_node_def, parent, node.parent == MK_NONE || node.parent < scene->nodes.count,
                   "is %u, but must be MK_NONE or one of the %u earlier nodes, so that parents form no cycle",
                   node.parent, scene->nodes.count) &&
        mk_take_transform(&job, "mk_node_def.transform", node.transform, &rest);
    return mk_end_edit(&job, scene,
                       valid ? mk_scene_push_node(&job, scene, node.name, node.parent, rest) : MK_NONE, index,
                       error);
}

mk_status mk_scene_add_mesh(mk_scene *scene, const mk_mesh *mesh, uint32_t *index, mk_error *error)
{
    mk_job job;
    bool valid = mk_job_begin_on_scene(&job, scene) && MK_GIVEN(&job, mesh);
    return mk_end_edit(&job, scene, valid ? mk_scene_push_mesh(&job, scene, mk_mesh_retain(mesh)) : MK_NONE,
                       index, error);
}

mk_status mk_scene_add_image(mk_scene *scene, const char *name, mk_bytes file, uint32_t *index,
                             mk_error *error)
{
    mk_job job;
    bool valid = mk_job_begin_on_scene(&job, scene) && (file.size == 0 || MK_GIVEN(&job, file.data));
    return mk_end_edit(&job, scene, valid ? mk_scene_push_image(&job, scene, name, file) : MK_NONE, index,
                       error);
}

static bool take_material(mk_job *job, const mk_scene *scene, const mk_material *material, mk_material *ours)
{
    if (!MK_GIVEN(job, material) || !MK_READ_OPTIONS(job, mk_material, ours, material))
        return false;
    const char *fault = mk_material_fault(scene, ours);
    return !fault ||
           mk_bad_argument(job, "mk_material", "has an invalid %s; start from mk_material_init", fault);
}

mk_status mk_scene_add_material(mk_scene *scene, const mk_material *material, uint32_t *index,
                                mk_error *error)
{
    mk_job job;
    mk_material ours;
    bool valid = mk_job_begin_on_scene(&job, scene) && take_material(&job, scene, material, &ours);
    return mk_end_edit(&job, scene, valid ? mk_scene_push_material(&job, scene, &ours) : MK_NONE, index,
                       error);
}

static bool check_skin_fits(mk_job *job, const char *field, const mk_scene *scene, uint32_t skin,
                            const mk_mesh *mesh)
{
    return skin == MK_NONE || mesh->joint_count <= scene->skins.items[skin].joint_count ||
           mk_bad_argument(job, field, "the mesh's influences name joint %u, but the skin has %u joints",
                           mesh->joint_count - 1, scene->skins.items[skin].joint_count);
}

static bool check_instance_def(mk_job *job, const mk_scene *scene, const mk_instance_def *def)
{
    if (!mk_check_index(job, "mk_instance_def.node", def->node, scene->nodes.count, "nodes") ||
        !mk_check_index(job, "mk_instance_def.mesh", def->mesh, scene->meshes.count, "meshes") ||
        !mk_check_floats(job, "mk_instance_def.offset", def->offset, 1, 16))
        return false;
    const mk_mesh *mesh = scene->meshes.items[def->mesh];
    if (def->skin && *def->skin != MK_NONE &&
        (!mk_check_index(job, "mk_instance_def.skin", *def->skin, scene->skins.count, "skins") ||
         !check_skin_fits(job, "mk_instance_def.skin", scene, *def->skin, mesh)))
        return false;
    if (!MK_REQUIRE(job, mk_instance_def, material_count,
                    def->material_count == (def->materials ? mesh->submesh_count : 0),
                    "is %u, but the mesh has %u submeshes and materials is %sNULL", def->material_count,
                    mesh->submesh_count, def->materials ? "not " : ""))
        return false;
    for (uint32_t i = 0; def->materials && i < def->material_count; i++) {
        if (def->materials[i] != MK_NONE &&
            !mk_check_index(job, mk_name_field("mk_instance_def.materials", i, "").text, def->materials[i],
                            scene->materials.count, "materials"))
            return false;
    }
    return true;
}

static uint32_t add_instance(mk_job *job, mk_scene *scene, const mk_instance_def *def)
{
    const uint32_t *materials =
        def->materials ? MK_COPY(job, &scene->pool, uint32_t, def->materials, def->material_count) : NULL;
    uint32_t index = mk_job_failed(job) ? MK_NONE : mk_scene_push_instance(job, scene, def->node, def->mesh);
    if (index != MK_NONE) {
        mk_instance *instance = &scene->instances.items[index];
        instance->skin = def->skin ? *def->skin : MK_NONE;
        instance->materials = materials;
        instance->offset = def->offset ? mk_affine_from_mat4(def->offset) : MK_AFFINE_IDENTITY;
        instance->layers = def->layers != 0 ? def->layers : 1;
    }
    return index;
}

mk_status mk_scene_add_instance(mk_scene *scene, const mk_instance_def *def, uint32_t *index, mk_error *error)
{
    mk_job job;
    mk_instance_def ours;
    bool valid = mk_job_begin_on_scene(&job, scene) && MK_GIVEN(&job, def) &&
                 MK_READ_OPTIONS(&job, mk_instance_def, &ours, def) && check_instance_def(&job, scene, &ours);
    return mk_end_edit(&job, scene, valid ? add_instance(&job, scene, &ours) : MK_NONE, index, error);
}

mk_status mk_scene_set_transform(mk_scene *scene, uint32_t node, const mk_transform *transform,
                                 mk_error *error)
{
    mk_job job;
    mk_transform rest;
    if (mk_job_begin_on_scene(&job, scene) &&
        mk_check_index(&job, "node", node, scene->nodes.count, "nodes") &&
        mk_take_transform(&job, "transform", transform, &rest))
        scene->nodes.items[node].rest = rest;
    return mk_end_edit(&job, scene, node, NULL, error);
}

static bool begin_on_instance(mk_job *job, const mk_scene *scene, uint32_t instance)
{
    return mk_job_begin_on_scene(job, scene) &&
           mk_check_index(job, "instance", instance, scene->instances.count, "instances");
}

mk_status mk_scene_set_layers(mk_scene *scene, uint32_t instance, uint32_t layers, mk_error *error)
{
    mk_job job;
    if (begin_on_instance(&job, scene, instance))
        scene->instances.items[instance].layers = layers;
    return mk_end_edit(&job, scene, instance, NULL, error);
}

static bool check_replacement(mk_job *job, const mk_scene *scene, uint32_t index, const mk_mesh *mesh)
{
    const mk_mesh *old = scene->meshes.items[index];
    if (mesh->submesh_count != old->submesh_count || mesh->morph_count != old->morph_count)
        return mk_bad_argument(job, "mesh", "has %u submeshes and %u morphs, where the old one has %u and %u",
                               mesh->submesh_count, mesh->morph_count, old->submesh_count, old->morph_count);
    for (uint32_t i = 0; i < scene->instances.count; i++) {
        if (scene->instances.items[i].mesh == index &&
            !check_skin_fits(job, "mesh", scene, scene->instances.items[i].skin, mesh))
            return false;
    }
    for (uint32_t c = 0; c < scene->clips.count; c++) {
        const mk_clip *clip = scene->clips.items[c];
        for (uint32_t t = 0; t < clip->vertex_tracks.count; t++) {
            const mk_vertex_track *track = &clip->vertex_tracks.items[t];
            bool fits = track->frames->sample
                            ? mesh->vertex_count == old->vertex_count
                            : !track->frames->read_mesh && mesh->point_count == old->point_count;
            if (scene->instances.items[track->instance].mesh == index && !fits)
                return mk_bad_argument(job, "mesh", "has other vertices than those that clip '%s' moves",
                                       clip->name);
        }
    }
    return true;
}

mk_status mk_scene_set_mesh(mk_scene *scene, uint32_t index, const mk_mesh *mesh, mk_error *error)
{
    mk_job job;
    if (mk_job_begin_on_scene(&job, scene) &&
        mk_check_index(&job, "index", index, scene->meshes.count, "meshes") && MK_GIVEN(&job, mesh) &&
        check_replacement(&job, scene, index, mesh))
        mk_scene_replace_mesh(scene, index, mk_mesh_retain(mesh));
    return mk_end_edit(&job, scene, index, NULL, error);
}

mk_status mk_scene_set_material(mk_scene *scene, uint32_t index, const mk_material *material, mk_error *error)
{
    mk_job job;
    mk_material ours;
    if (mk_job_begin_on_scene(&job, scene) &&
        mk_check_index(&job, "index", index, scene->materials.count, "materials") &&
        take_material(&job, scene, material, &ours)) {
        // A material that is set every frame keeps its name, and then needs no memory.
        const char *name = scene->materials.items[index].name;
        ours.name =
            ours.name && strcmp(ours.name, name) == 0 ? name : mk_name_copy(&job, &scene->pool, ours.name);
        if (ours.name)
            scene->materials.items[index] = ours;
    }
    return mk_end_edit(&job, scene, index, NULL, error);
}

mk_status mk_scene_unshare_mesh(mk_scene *scene, uint32_t instance, uint32_t *index, mk_error *error)
{
    mk_job job;
    uint32_t made = MK_NONE;
    if (begin_on_instance(&job, scene, instance))
        made = mk_scene_push_mesh(&job, scene, mk_mesh_retain(mk_instance_mesh(scene, instance)));
    if (made != MK_NONE)
        scene->instances.items[instance].mesh = made;
    return mk_end_edit(&job, scene, made, index, error);
}

static uint32_t unshare_material(mk_job *job, mk_scene *scene, uint32_t index, uint32_t submesh)
{
    mk_instance *instance = &scene->instances.items[index];
    uint32_t count = mk_instance_mesh(scene, index)->submesh_count;
    uint32_t *materials = mk_check_index(job, "submesh", submesh, count, "submeshes")
                              ? MK_NEW(job, &scene->pool, uint32_t, count)
                              : NULL;
    if (!materials)
        return MK_NONE;
    for (uint32_t i = 0; i < count; i++)
        materials[i] = mk_instance_material(instance, i);
    mk_material copy =
        materials[submesh] == MK_NONE ? mk_default_material() : scene->materials.items[materials[submesh]];
    materials[submesh] = mk_scene_push_material(job, scene, &copy);
    if (materials[submesh] != MK_NONE)
        instance->materials = materials;
    return materials[submesh];
}

mk_status mk_scene_unshare_material(mk_scene *scene, uint32_t instance, uint32_t submesh, uint32_t *index,
                                    mk_error *error)
{
    mk_job job;
    bool valid = begin_on_instance(&job, scene, instance);
    return mk_end_edit(&job, scene, valid ? unshare_material(&job, scene, instance, submesh) : MK_NONE, index,
                       error);
}
