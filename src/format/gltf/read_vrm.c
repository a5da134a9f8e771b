// The humanoid map of VRM 0.x, VRM 1.0 and VRM animations, which says what part of a body each node is.
#include "format/gltf/reader.h"

#include <string.h>

typedef struct vrm_bone {
    const char *name; // after "left" or "right", if it begins with a capital
    mk_body_part part;
    uint32_t link;
} vrm_bone;

static const vrm_bone vrm_bones[] = {
    {"hips", MK_PART_HIPS, 0},
    {"spine", MK_PART_SPINE, 0},
    {"chest", MK_PART_SPINE, 1},
    {"upperChest", MK_PART_SPINE, 2},
    {"neck", MK_PART_NECK, 0},
    {"head", MK_PART_HEAD, 0},
    {"jaw", MK_PART_JAW, 0},
    {"Eye", MK_PART_EYE, 0},
    {"Shoulder", MK_PART_CLAVICLE, 0},
    {"UpperArm", MK_PART_UPPER_ARM, 0},
    {"LowerArm", MK_PART_FOREARM, 0},
    {"Hand", MK_PART_HAND, 0},
    {"UpperLeg", MK_PART_THIGH, 0},
    {"LowerLeg", MK_PART_SHIN, 0},
    {"Foot", MK_PART_FOOT, 0},
    {"Toes", MK_PART_TOE, 0},
    {"ThumbMetacarpal", MK_PART_THUMB, 0},
    {"ThumbProximal", MK_PART_THUMB, 1},
    {"ThumbIntermediate", MK_PART_THUMB, 1}, // only in 0.x, whose thumb starts at Proximal
    {"ThumbDistal", MK_PART_THUMB, 2},
    {"IndexProximal", MK_PART_INDEX, 0},
    {"IndexIntermediate", MK_PART_INDEX, 1},
    {"IndexDistal", MK_PART_INDEX, 2},
    {"MiddleProximal", MK_PART_MIDDLE, 0},
    {"MiddleIntermediate", MK_PART_MIDDLE, 1},
    {"MiddleDistal", MK_PART_MIDDLE, 2},
    {"RingProximal", MK_PART_RING, 0},
    {"RingIntermediate", MK_PART_RING, 1},
    {"RingDistal", MK_PART_RING, 2},
    {"LittleProximal", MK_PART_LITTLE, 0},
    {"LittleIntermediate", MK_PART_LITTLE, 1},
    {"LittleDistal", MK_PART_LITTLE, 2},
};

static mk_role role_named(const char *name, bool old_thumbs)
{
    mk_side side = strncmp(name, "left", 4) == 0    ? MK_SIDE_LEFT
                   : strncmp(name, "right", 5) == 0 ? MK_SIDE_RIGHT
                                                    : MK_SIDE_CENTRE;
    name += side == MK_SIDE_LEFT ? 4 : side == MK_SIDE_RIGHT ? 5 : 0;
    if (old_thumbs && strcmp(name, "ThumbProximal") == 0)
        name = "ThumbMetacarpal";
    for (const vrm_bone *bone = vrm_bones; bone < vrm_bones + MK_COUNT(vrm_bones); bone++)
        if (strcmp(name, bone->name) == 0 && (side == MK_SIDE_CENTRE) == (name[0] >= 'a'))
            return (mk_role){bone->part, side, bone->link};
    return (mk_role){.part = MK_PART_NONE};
}

// The mesh is whole without the map, so a broken entry only costs a warning. Returns whether it was sound.
static bool assign(mk_gltf_reader *reader, const char *name, const json_t *entry, bool old_thumbs)
{
    const json_t *given = json_object_get(entry, "node");
    double number = json_number_value(given);
    if (!json_is_number(given) || number == -1) // how exporters list a bone that the rig lacks
        return true;
    mk_role role = role_named(name, old_thumbs);
    if (role.part == MK_PART_NONE || !(number >= 0 && number < mk_gltf_count(reader, MK_GLTF_NODES)))
        return false;
    uint32_t index = reader->nodes[(uint32_t)number].index;
    if (index == MK_NONE || reader->scene->nodes.items[index].role.part != MK_PART_NONE)
        return false;
    reader->scene->nodes.items[index].role = role;
    reader->scene->nodes.items[index].is_bone = true;
    return true;
}

static json_t *bones_of(const mk_gltf_reader *reader, const char *extension)
{
    return json_object_get(json_object_get(mk_gltf_extension(reader->root, extension), "humanoid"),
                           "humanBones");
}

bool mk_gltf_read_humanoid(mk_gltf_reader *reader)
{
    json_t *by_name = bones_of(reader, "VRMC_vrm_animation");
    reader->is_vrm_animation = json_object_size(by_name) > 0;
    if (!by_name)
        by_name = bones_of(reader, "VRMC_vrm");
    const json_t *listed = by_name ? NULL : bones_of(reader, "VRM");

    uint32_t broken = 0;
    bool old_thumbs = json_object_get(by_name, "leftThumbIntermediate") != NULL;
    for (void *at = json_object_iter(by_name); at; at = json_object_iter_next(by_name, at))
        broken += !assign(reader, json_object_iter_key(at), json_object_iter_value(at), old_thumbs);
    for (size_t i = 0; i < json_array_size(listed); i++) {
        const json_t *entry = json_array_get(listed, i);
        broken += !assign(reader, mk_gltf_text(entry, "bone", ""), entry, true);
    }
    mk_at(reader->job, NULL, 0);
    if (broken)
        mk_warn(
            reader->job, "reference-broken",
            "%u entries of the VRM humanoid map name no known bone, or no node of their own, and are ignored",
            broken);
    return !mk_job_failed(reader->job);
}

bool mk_gltf_vrm_allows(const mk_gltf_reader *reader, uint32_t node, mk_channel channel)
{
    mk_body_part part = reader->scene->nodes.items[node].role.part;
    return !reader->is_vrm_animation || (channel == MK_CHANNEL_TRANSLATION && part == MK_PART_HIPS) ||
           (channel == MK_CHANNEL_ROTATION && part != MK_PART_NONE && part != MK_PART_EYE);
}
