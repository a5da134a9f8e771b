// A node for each joint, in the zero pose, and one clip. The format has no specification to speak of: where
// programs disagree, this follows Blender unless the numbers show otherwise.
#include "format/bvh/bvh.h"

#include "base/path.h"
#include "format/bvh/parse.h"
#include "format/legacy_text.h"

typedef struct reader {
    mk_job *job;
    mk_bvh bvh;
    bool positions_add; // to the OFFSET; otherwise they replace it
    mk_clip *clip;
    const float *times;
    double key_bytes;
} reader;

static bool has_property(const mk_bvh *bvh, const mk_bvh_joint *joint, mk_property property)
{
    for (uint32_t i = 0; i < joint->channel_count; i++)
        if (bvh->channels.items[joint->first_channel + i].property == property)
            return true;
    return false;
}

// Rotations multiply in the order listed, and positions apply outside them wherever they are listed.
static mk_transform joint_at(const mk_bvh *bvh, const mk_bvh_joint *joint, uint32_t frame, bool positions_add)
{
    static const mk_vec3 axes[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    const float *row = bvh->values.items + (size_t)frame * bvh->channels.count;
    float position[] = {joint->offset.x, joint->offset.y, joint->offset.z}, scale[] = {1, 1, 1};
    mk_quat rotation = MK_QUAT_IDENTITY;
    for (uint32_t i = joint->first_channel; i < joint->first_channel + joint->channel_count; i++) {
        int axis = bvh->channels.items[i].axis;
        if (bvh->channels.items[i].property == MK_TRANSLATION)
            position[axis] = row[i] + (positions_add ? position[axis] : 0);
        else if (bvh->channels.items[i].property == MK_SCALE)
            scale[axis] = row[i];
        else
            rotation = mk_quat_mul(
                rotation, mk_quat_from_axis_angle(axes[axis], fmodf(row[i], 360) * MK_RADIANS_PER_DEGREE));
    }
    return (mk_transform){.translation = {position[0], position[1], position[2]},
                          .rotation = rotation,
                          .scale = {scale[0], scale[1], scale[2]}};
}

// Bones keep their length, so positions that stay near zero where the OFFSET is not must be meant to add.
// A root travels, and says nothing of this.
static bool positions_add(const mk_bvh *bvh)
{
    int64_t votes = 0;
    for (const mk_bvh_joint *joint = bvh->joints.items; joint != MK_END(bvh->joints); joint++) {
        float length = mk_length(joint->offset);
        if (joint->parent == MK_NONE || length == 0 || !has_property(bvh, joint, MK_TRANSLATION))
            continue;
        bool collapses = true;
        for (uint32_t frame = 0; collapses && frame < bvh->frame_count; frame++)
            collapses = mk_length(joint_at(bvh, joint, frame, false).translation) < length / 2;
        votes += collapses ? 1 : -1;
    }
    return votes > 0;
}

static bool add_track(reader *r, uint32_t node, mk_property property)
{
    const mk_bvh *bvh = &r->bvh;
    mk_curve curve = {
        .width = mk_channel_width((mk_channel)property), .key_count = bvh->frame_count, .times = r->times};
    r->key_bytes += sizeof(float) * (double)curve.width * curve.key_count;
    if (!mk_within_limit(r->job, MK_LIMIT_INFLATED_BYTES, r->key_bytes))
        return false;
    float *values = MK_NEW_RAW(r->job, &r->clip->shared.pool, float, (size_t)curve.width *curve.key_count);
    if (!values)
        return false;
    mk_quat last = MK_QUAT_IDENTITY;
    for (uint32_t frame = 0; frame < curve.key_count; frame++) {
        mk_transform now = joint_at(bvh, &bvh->joints.items[node], frame, r->positions_add);
        // Angles wrap, and not every program that a converted clip reaches takes the short way round.
        last = mk_quat_scale(now.rotation, mk_quat_dot(now.rotation, last) < 0 ? -1 : 1);
        const void *value = property == MK_ROTATION ? (const void *)&last
                            : property == MK_SCALE  ? &now.scale
                                                    : &now.translation;
        memcpy(values + (size_t)frame * curve.width, value, curve.width * sizeof(float));
    }
    curve.values = values;
    mk_track track = {.channel = (mk_channel)property, .target = node, .curve = curve};
    return MK_PUSH(r->job, &r->clip->shared.pool, &r->clip->tracks, track);
}

static bool add_clip(reader *r, const char *name, mk_scene *scene)
{
    const mk_bvh *bvh = &r->bvh;
    r->clip = name ? mk_clip_begin(r->job, name) : NULL;
    if (!r->clip || mk_scene_push_clip(r->job, scene, r->clip) == MK_NONE)
        return false;
    float *times = MK_NEW_RAW(r->job, &r->clip->shared.pool, float, bvh->frame_count);
    if (!times)
        return false;
    for (uint32_t frame = 0; frame < bvh->frame_count; frame++)
        times[frame] = (float)(frame * bvh->frame_time);
    r->times = times;
    r->clip->duration = times[bvh->frame_count - 1];
    r->clip->frame_rate = (float)(1 / bvh->frame_time);

    r->positions_add = positions_add(bvh);
    if (r->positions_add)
        mk_warn(r->job, "choice-guessed",
                "its joints' position channels stay near zero, so they are added to each OFFSET, and do not "
                "replace it");
    for (uint32_t node = 0; node < bvh->joints.count; node++)
        for (mk_property property = MK_TRANSLATION; property <= MK_SCALE; property++)
            if (has_property(bvh, &bvh->joints.items[node], property) && !add_track(r, node, property))
                return false;
    return mk_clip_finish(r->job, r->clip);
}

static bool add_nodes(mk_job *job, mk_pool *pool, const mk_bvh *bvh, mk_scene *scene)
{
    bool warned = false;
    for (uint32_t i = 0; i < bvh->joints.count; i++) {
        const mk_bvh_joint *joint = &bvh->joints.items[i];
        mk_transform rest = mk_transform_identity();
        rest.translation = joint->offset;
        if (!mk_check_encoding(job, pool, joint->name, &warned) ||
            mk_scene_push_node(job, scene, joint->name, joint->parent, rest) == MK_NONE)
            return false;
        scene->nodes.items[i].is_bone = true;
    }
    return true;
}

bool mk_read_bvh(mk_job *job, const mk_read_request *request, mk_scene *scene)
{
    mk_pool pool = mk_pool_make(job);
    reader r = {.job = job};
    scene->is_capture = true;
    bool read = mk_parse_bvh(job, &pool, request->contents, request->options->text_encoding, &r.bvh);
    mk_at(job, NULL, 0);
    read = read && add_nodes(job, &pool, &r.bvh, scene);
    if (read && r.bvh.frame_count == 0)
        mk_warn(job, "clips-absent", "it has no frames, only a skeleton");
    else if (read)
        read = add_clip(&r, mk_path_stem(job, &pool, request->path), scene);
    mk_pool_free(&pool);
    return read;
}
