#include "dress/motion.h"

#include "eval/pose.h"

#include <stdlib.h>

enum {
    MAX_POSES = 256,
    MAX_MATRICES = 1 << 19,
    FEWEST_PER_CLIP = 4,
    MOST_PER_CLIP = 96,
};

bool mk_sample_motion(mk_job *job, mk_pool *pool, const mk_rig *rig, mk_motion *motion)
{
    const mk_scene *scene = rig->scene;
    const mk_clip **clips = MK_NEW(job, pool, const mk_clip *, scene->clips.count + 1);
    if (!clips)
        return false;
    uint32_t count = 0;
    for (uint32_t i = 0; i < scene->clips.count; i++)
        if (scene->clips.items[i]->tracks.count > 0)
            clips[count++] = scene->clips.items[i];
    count = MK_MAX(count, 1);
    uint32_t room = MK_MIN(MAX_POSES, MAX_MATRICES / MK_MAX(rig->count, 1));
    uint32_t taken = MK_MIN(count, room / FEWEST_PER_CLIP), per_clip = MK_MIN(room / taken, MOST_PER_CLIP);
    *motion = (mk_motion){.count = taken * per_clip, .per_clip = per_clip, .bone_count = rig->count};
    motion->worlds = MK_NEW_RAW(job, pool, mk_affine, (size_t)motion->count * rig->count);
    motion->scratch = MK_NEW(job, pool, float, motion->count);
    mk_pose pose;
    if (!motion->worlds || !motion->scratch || !mk_pose_init(job, pool, &pose, scene))
        return false;
    for (uint32_t k = 0; k < motion->count; k++) {
        const mk_clip *clip = clips[(uint64_t)(k / per_clip) * count / taken];
        mk_pose_sample(&pose, clip, clip ? clip->duration * (k % per_clip) / (per_clip - 1) : 0);
        for (uint32_t i = 0; i < rig->count; i++)
            motion->worlds[(size_t)k * rig->count + i] = pose.worlds[i];
    }
    return true;
}

mk_affine mk_mean_local(const mk_motion *motion, uint32_t bone, uint32_t parent)
{
    mk_transform mean = {0};
    float share = 1 / (float)motion->count;
    for (uint32_t k = 0; k < motion->count; k++) {
        const mk_affine *pose = mk_motion_pose(motion, k);
        mk_affine matrix = parent == MK_NONE ? pose[bone] : mk_affine_within(&pose[parent], &pose[bone]);
        mk_transform local = mk_affine_to_transform(&matrix);
        float sign = mk_quat_dot(mean.rotation, local.rotation) < 0 ? -1 : 1;
        mean.rotation = mk_quat_add_scaled(mean.rotation, local.rotation, sign);
        mean.translation = mk_add_scaled(mean.translation, local.translation, share);
        mean.scale = mk_add_scaled(mean.scale, local.scale, share);
    }
    mean.rotation = mk_quat_normalise(mean.rotation);
    return mk_affine_from_transform(&mean);
}

mk_affine mk_mean_world(const mk_motion *motion, const mk_rig *rig, uint32_t bone, const mk_affine *pose)
{
    uint32_t parent = mk_anatomical_parent(rig, bone);
    mk_affine local = mk_mean_local(motion, bone, parent);
    return parent == MK_NONE ? local : mk_affine_mul(&pose[parent], &local);
}

bool mk_never_turns(const mk_motion *motion, uint32_t bone)
{
    mk_quat first = mk_rotation_of(&motion->worlds[bone]);
    for (uint32_t k = 1; k < motion->count; k++)
        if (!(mk_quat_angle_between(first, mk_rotation_of(&mk_motion_pose(motion, k)[bone])) < 1e-3f))
            return false;
    return true;
}

// NaN goes last.
static int ascending(const void *left, const void *right)
{
    float a = *(const float *)left, b = *(const float *)right;
    return isnan(a) || isnan(b) ? (isnan(a) != 0) - (isnan(b) != 0) : (a > b) - (a < b);
}

float mk_quantile(float *values, uint32_t count, float share)
{
    qsort(values, count, sizeof *values, ascending);
    return values[(uint32_t)(share * (float)(count - 1))];
}
