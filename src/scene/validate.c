// The one validator: after it, evaluation trusts every index in a scene.
#include "scene/scene.h"

static bool check_nodes(mk_job *job, const mk_scene *scene)
{
    for (uint32_t i = 0; i < scene->nodes.count; i++) {
        const mk_node *node = &scene->nodes.items[i];
        if (node->parent != MK_NONE && node->parent >= i)
            return mk_bad_input(job, "node '%s' does not come after its parent", node->name);
        if (!mk_transform_is_finite(&node->rest))
            return mk_bad_input(job, "the transform of node '%s' is not a number", node->name);
    }
    return true;
}

static bool check_skin(mk_job *job, const mk_scene *scene, const mk_skin *skin)
{
    for (uint32_t j = 0; j < skin->joint_count; j++) {
        if (skin->joints[j] >= scene->nodes.count)
            return mk_bad_input(job, "joint %u of skin '%s' is not a node", j, skin->name);
        if (!mk_affine_is_finite(&skin->inverse_binds[j]))
            return mk_bad_input(job, "the bind matrix of bone '%s' is not a number",
                                scene->nodes.items[skin->joints[j]].name);
    }
    return true;
}

const char *mk_material_fault(const mk_scene *scene, const mk_material *material)
{
    mk_vec3 factors = {material->metallic, material->roughness, material->alpha_cutoff};
    if (!mk_is_finite(mk_xyz(material->base_color)) || !isfinite(material->base_color.w))
        return "base_color";
    if (!mk_is_finite(material->emissive))
        return "emissive";
    if (!mk_is_finite(factors))
        return "metallic, roughness or alpha_cutoff";
    if ((unsigned)material->alpha_mode > MK_ALPHA_BLEND)
        return "alpha_mode";
    for (int role = 0; role < MK_TEXTURE_ROLES; role++) {
        const mk_texture *texture = &material->textures[role];
        if (texture->image == MK_NONE)
            continue;
        if (texture->image >= scene->images.count)
            return "textures[].image";
        if ((unsigned)texture->wrap_u > MK_WRAP_MIRROR || (unsigned)texture->wrap_v > MK_WRAP_MIRROR)
            return "textures[].wrap_u or wrap_v";
        if (!mk_is_finite(mk_v3(texture->scale.x, texture->scale.y, texture->strength)) ||
            !mk_is_finite(mk_v3(texture->offset.x, texture->offset.y, texture->rotation)))
            return "textures[].scale, offset, rotation or strength";
    }
    return NULL;
}

static bool check_instance(mk_job *job, const mk_scene *scene, uint32_t index, bool allow_nan)
{
    const mk_instance *instance = &scene->instances.items[index];
    if (instance->node >= scene->nodes.count || instance->mesh >= scene->meshes.count ||
        (instance->skin != MK_NONE && instance->skin >= scene->skins.count))
        return mk_bad_input(job, "instance %u refers to a node, mesh or skin that does not exist", index);
    const mk_mesh *mesh = scene->meshes.items[instance->mesh];
    const char *name = mk_instance_name(scene, index);
    if (mesh->has_nan && !allow_nan)
        return mk_bad_input(
            job, "mesh '%s' has vertex data that is not a number (NaN); `meshkiln check` says where", name);
    if (instance->skin != MK_NONE && mesh->joint_count > scene->skins.items[instance->skin].joint_count)
        return mk_bad_input(job, "mesh '%s' is weighted to joint %u, but its skin has %u joints", name,
                            mesh->joint_count - 1, scene->skins.items[instance->skin].joint_count);
    if (!mk_affine_is_finite(&instance->offset))
        return mk_bad_input(job, "the transform of mesh '%s' is not a number", name);
    for (uint32_t s = 0; instance->materials && s < mesh->submesh_count; s++) {
        if (instance->materials[s] != MK_NONE && instance->materials[s] >= scene->materials.count)
            return mk_bad_input(job, "mesh '%s' uses material %u, which does not exist", name,
                                instance->materials[s]);
    }
    for (uint32_t m = 0; instance->morph_weights && m < mesh->morph_count; m++) {
        if (!isfinite(instance->morph_weights[m]))
            return mk_bad_input(job, "a morph weight of mesh '%s' is not a number", name);
    }
    return true;
}

static bool has_target(const mk_scene *scene, const mk_track *track)
{
    if (track->channel == MK_CHANNEL_MORPH)
        return track->target < scene->instances.count &&
               track->element < mk_instance_mesh(scene, track->target)->morph_count;
    return track->channel == MK_CHANNEL_GIMBAL || track->target < scene->nodes.count;
}

static bool check_vertex_track(mk_job *job, const mk_scene *scene, const mk_clip *clip,
                               const mk_vertex_track *track)
{
    if (track->instance >= scene->instances.count ||
        (track->final && track->space_node != MK_NONE && track->space_node >= scene->nodes.count))
        return mk_bad_input(job, "clip '%s' moves a mesh that does not exist", clip->name);
    const mk_vertex_frames *frames = track->frames;
    const mk_mesh *mesh = mk_instance_mesh(scene, track->instance);
    if (frames->sample)
        return true;
    if ((!frames->read_mesh && frames->point_count != mesh->point_count) || frames->frame_count == 0)
        return mk_bad_input(job, "clip '%s' has %u frames of %u vertices, but mesh '%s' has %u vertices",
                            clip->name, frames->frame_count, frames->point_count, mesh->name,
                            mesh->point_count);
    for (uint32_t f = 0; f < frames->frame_count; f++) {
        bool valid = isfinite(frames->times[f] - track->time_offset) &&
                     (f == 0 || frames->times[f] >= frames->times[f - 1]);
        for (size_t p = 0; frames->points && p < frames->point_count; p++)
            valid &= mk_is_finite(frames->points[(size_t)f * frames->point_count + p]);
        if (!valid)
            return mk_bad_input(
                job, "frame %u of clip '%s' is out of order, or has a position that is not a number", f,
                clip->name);
    }
    return true;
}

bool mk_check_clip_targets(mk_job *job, const mk_scene *scene, const mk_clip *clip)
{
    for (uint32_t i = 0; i < clip->tracks.count; i++) {
        if (!has_target(scene, &clip->tracks.items[i]))
            return mk_bad_input(job, "clip '%s' drives a node or morph that does not exist", clip->name);
    }
    for (uint32_t i = 0; i < clip->gimbals.count; i++) {
        if (clip->gimbals.items[i].node >= scene->nodes.count)
            return mk_bad_input(job, "clip '%s' drives a node that does not exist", clip->name);
    }
    for (uint32_t i = 0; i < clip->vertex_tracks.count; i++) {
        if (!check_vertex_track(job, scene, clip, &clip->vertex_tracks.items[i]))
            return false;
    }
    for (uint32_t i = 0; i < clip->visibility_tracks.count; i++) {
        if (clip->visibility_tracks.items[i].instance >= scene->instances.count)
            return mk_bad_input(job, "clip '%s' hides a mesh that does not exist", clip->name);
    }
    return true;
}

// Instances multiply everything that their mesh and skin hold, so a small file can describe a huge scene.
static bool check_size(mk_job *job, const mk_scene *scene)
{
    double vertices = 0;
    for (uint32_t i = 0; i < scene->instances.count; i++) {
        const mk_mesh *mesh = mk_instance_mesh(scene, i);
        uint32_t skin = scene->instances.items[i].skin;
        double others = mesh->index_count / 8.0 + mesh->morph_count + mesh->submesh_count +
                        (skin == MK_NONE ? 0 : scene->skins.items[skin].joint_count);
        vertices += MK_MAX(mesh->vertex_count, floor(others));
    }
    return mk_within_limit(job, MK_LIMIT_VERTICES, vertices);
}

bool mk_scene_validate(mk_job *job, const mk_scene *scene, bool allow_nan)
{
    bool valid =
        mk_within_limit(job, MK_LIMIT_INSTANCES, MK_MAX(scene->nodes.count, scene->instances.count)) &&
        check_nodes(job, scene);
    for (uint32_t i = 0; valid && i < scene->skins.count; i++)
        valid = check_skin(job, scene, &scene->skins.items[i]);
    for (uint32_t i = 0; valid && i < scene->materials.count; i++) {
        const mk_material *material = &scene->materials.items[i];
        const char *fault = mk_material_fault(scene, material);
        valid = !fault || mk_bad_input(job, "material '%s' has an invalid %s", material->name, fault);
    }
    for (uint32_t i = 0; valid && i < scene->instances.count; i++)
        valid = check_instance(job, scene, i, allow_nan);
    for (uint32_t i = 0; valid && i < scene->clips.count; i++)
        valid = mk_check_clip_targets(job, scene, scene->clips.items[i]);
    return valid && check_size(job, scene);
}
