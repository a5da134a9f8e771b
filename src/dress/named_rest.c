// A rest pose from a file that the user names. It is taken before the bones are paired, so that pairing by
// shape sees it too.
#include "dress/rest.h"
#include "dress/same_skeleton.h"
#include "eval/pose.h"

// With no skin, a file of one clip means that clip's first frame: a BVH has no other way to hold a pose.
static bool init_named(mk_job *job, mk_pool *pool, mk_rig *rig, const mk_scene *named)
{
    mk_pose pose;
    if (!mk_rig_init(job, pool, rig, named, named->nodes.count, named->instances.count) ||
        !mk_pose_init(job, pool, &pose, named))
        return false;
    if (rig->joint_count == 0 && named->clips.count == 1) {
        mk_pose_sample(&pose, named->clips.items[0], 0);
        mk_rig_use_pose(rig, pose.worlds);
    }
    return true;
}

bool mk_take_named_rest(mk_job *job, mk_pool *pool, mk_rig *rig, const mk_scene *named)
{
    const mk_scene *scene = rig->scene;
    mk_affine *pose = MK_NEW(job, pool, mk_affine, rig->count);
    mk_pairs pairs;
    mk_motion motion;
    mk_skeleton_match match;
    if (!pose || !mk_rig_init(job, pool, &pairs.source, scene, rig->count, scene->instances.count) ||
        !init_named(job, pool, &pairs.target, named) ||
        !mk_pair_rigs(job, pool, &pairs, MK_MATCH_NAME, NULL) || !mk_sample_motion(job, pool, rig, &motion) ||
        !mk_compare_skeletons(job, pool, &pairs, &motion, &match))
        return false;
    if (!match.same_axes) {
        const char *file = mk_scene_main_file(named);
        return mk_bad_input(
            job,
            "the rest pose in %s is of another skeleton: the bones' names or axes differ. Name the "
            "model that these clips were made for",
            file ? file : "the given scene");
    }
    if (!mk_pose_as_target(job, pool, &pairs, &motion, match.scale, pose))
        return false;
    mk_rig_use_pose(rig, pose);
    return true;
}
