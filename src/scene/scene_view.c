// The public views of a scene.
#include "scene/scene.h"

#define COUNT(scene, table) ((scene) ? (scene)->table.count : 0)
#define ITEM(scene, table, index) ((index) < COUNT(scene, table) ? &(scene)->table.items[index] : NULL)

uint32_t mk_scene_node_count(const mk_scene *scene)
{
    return COUNT(scene, nodes);
}

uint32_t mk_scene_mesh_count(const mk_scene *scene)
{
    return COUNT(scene, meshes);
}

uint32_t mk_scene_skin_count(const mk_scene *scene)
{
    return COUNT(scene, skins);
}

uint32_t mk_scene_image_count(const mk_scene *scene)
{
    return COUNT(scene, images);
}

uint32_t mk_scene_material_count(const mk_scene *scene)
{
    return COUNT(scene, materials);
}

uint32_t mk_scene_instance_count(const mk_scene *scene)
{
    return COUNT(scene, instances);
}

uint32_t mk_scene_clip_count(const mk_scene *scene)
{
    return COUNT(scene, clips);
}

const char *mk_scene_node_name(const mk_scene *scene, uint32_t node)
{
    return node < COUNT(scene, nodes) ? scene->nodes.items[node].name : NULL;
}

uint32_t mk_scene_node_parent(const mk_scene *scene, uint32_t node)
{
    return node < COUNT(scene, nodes) ? scene->nodes.items[node].parent : MK_NONE;
}

mk_transform mk_scene_node_transform(const mk_scene *scene, uint32_t node)
{
    return node < COUNT(scene, nodes) ? scene->nodes.items[node].rest : mk_transform_identity();
}

const mk_mesh *mk_scene_mesh(const mk_scene *scene, uint32_t index)
{
    return index < COUNT(scene, meshes) ? scene->meshes.items[index] : NULL;
}

const char *mk_scene_image_name(const mk_scene *scene, uint32_t image)
{
    return image < COUNT(scene, images) ? scene->images.items[image]->name : NULL;
}

mk_bytes mk_scene_image_file(const mk_scene *scene, uint32_t image)
{
    return image < COUNT(scene, images) ? scene->images.items[image]->file : (mk_bytes){NULL, 0};
}

const char *mk_scene_skin_name(const mk_scene *scene, uint32_t skin)
{
    return skin < COUNT(scene, skins) ? scene->skins.items[skin].name : NULL;
}

uint32_t mk_scene_instance_node(const mk_scene *scene, uint32_t instance)
{
    return instance < COUNT(scene, instances) ? scene->instances.items[instance].node : MK_NONE;
}

uint32_t mk_scene_instance_mesh(const mk_scene *scene, uint32_t instance)
{
    return instance < COUNT(scene, instances) ? scene->instances.items[instance].mesh : MK_NONE;
}

uint32_t mk_scene_instance_skin(const mk_scene *scene, uint32_t instance)
{
    return instance < COUNT(scene, instances) ? scene->instances.items[instance].skin : MK_NONE;
}

mk_mat4 mk_scene_instance_offset(const mk_scene *scene, uint32_t instance)
{
    const mk_instance *found = ITEM(scene, instances, instance);
    return mk_affine_to_mat4(found ? &found->offset : &MK_AFFINE_IDENTITY);
}

uint32_t mk_scene_instance_layers(const mk_scene *scene, uint32_t instance)
{
    return instance < COUNT(scene, instances) ? scene->instances.items[instance].layers : 0;
}

const char *mk_scene_clip_name(const mk_scene *scene, uint32_t clip)
{
    return clip < COUNT(scene, clips) ? scene->clips.items[clip]->name : NULL;
}

double mk_scene_clip_duration(const mk_scene *scene, uint32_t clip)
{
    return clip < COUNT(scene, clips) ? scene->clips.items[clip]->duration : 0;
}

bool mk_scene_clip_loops(const mk_scene *scene, uint32_t clip)
{
    return clip < COUNT(scene, clips) && scene->clips.items[clip]->loop;
}

const mk_material *mk_scene_material(const mk_scene *scene, uint32_t index)
{
    return ITEM(scene, materials, index);
}

uint32_t mk_scene_instance_material(const mk_scene *scene, uint32_t instance, uint32_t submesh)
{
    const mk_instance *found = ITEM(scene, instances, instance);
    return found && submesh < mk_instance_mesh(scene, instance)->submesh_count
               ? mk_instance_material(found, submesh)
               : MK_NONE;
}

const uint32_t *mk_scene_skin_joints(const mk_scene *scene, uint32_t skin, uint32_t *count)
{
    const mk_skin *found = ITEM(scene, skins, skin);
    if (count)
        *count = found ? found->joint_count : 0;
    return found ? found->joints : NULL;
}

mk_mat4 mk_scene_skin_inverse_bind(const mk_scene *scene, uint32_t skin, uint32_t joint)
{
    const mk_skin *found = ITEM(scene, skins, skin);
    return mk_affine_to_mat4(found && joint < found->joint_count ? &found->inverse_binds[joint]
                                                                 : &MK_AFFINE_IDENTITY);
}

uint32_t mk_scene_find_node(const mk_scene *scene, const char *name)
{
    for (uint32_t i = 0; name && i < COUNT(scene, nodes); i++) {
        if (strcmp(scene->nodes.items[i].name, name) == 0)
            return i;
    }
    return MK_NONE;
}

mk_status mk_scene_find_clip(const mk_scene *scene, const char *name, uint32_t *clip, mk_error *error)
{
    mk_job job;
    if (mk_job_begin_on_scene(&job, scene) && MK_GIVEN(&job, name) && MK_GIVEN(&job, clip)) {
        mk_job_enter_file(&job, mk_scene_main_file(scene));
        mk_find_clip(&job, scene, name, clip);
    }
    return mk_job_end(&job, error);
}

void mk_scene_clip_changes(const mk_scene *scene, uint32_t clip, mk_instance_changes *changes)
{
    const mk_clip *found = scene && changes ? mk_clip_at(scene, clip) : NULL;
    for (uint32_t i = 0; found && i < found->vertex_tracks.count; i++) {
        const mk_vertex_frames *frames = found->vertex_tracks.items[i].frames;
        mk_instance_changes *own = &changes[found->vertex_tracks.items[i].instance];
        own->mesh |= frames->read_mesh != NULL;
        own->positions |= !frames->read_mesh && !frames->keeps_shape;
        own->colors |= frames->has_colors;
    }
    for (uint32_t i = 0; found && i < found->visibility_tracks.count; i++)
        changes[found->visibility_tracks.items[i].instance].visibility = true;
}
