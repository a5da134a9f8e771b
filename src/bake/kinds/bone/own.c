// The rig that a scene already has. Each instance's mesh is first placed in a rest space that all share,
// which takes constant scales and mirrors out of the bones and lets garments and props use the body's.
#include "bake/kinds/bone/rig.h"

#include "bake/tracks.h"

#include <stdlib.h>
#include <string.h>

enum {
    PROBED_POSES = 32,
    MOST_COMPARED = 64, // bones on one node, when looking for an equal
};

// A bone's matrix is the world matrix of the nearest moving node, if there is one, times `bind`.
typedef struct bone_origin {
    mk_affine bind;
    uint32_t next; // on the same node
} bone_origin;

typedef struct part {
    const mk_slot_span *span;
    uint32_t main_joint; // the palette's entry that carries the most weight
    mk_affine placement; // mesh space to the rest space, in metres
} part;

typedef struct builder {
    mk_job *job;
    mk_pool *pool, *scratch;
    const mk_bake_plan *plan;
    mk_pose pose;
    mk_affine to_gltf;
    mk_affine *palette;
    const bool *moving;    // for each node
    uint32_t *first_bones; // for each node, and last for all those that never move
    float *weights;        // for each entry of the current part's palette
    uint32_t *bones;       // likewise
    MK_ARRAY(mk_own_bone) own;
    MK_ARRAY(bone_origin) origins;
    MK_ARRAY(mk_vec3) pivots;
} builder;

// Those that are not fixed to their parents.
static const bool *find_moving_nodes(mk_job *job, mk_pool *pool, const mk_bake_plan *plan)
{
    const mk_scene *scene = plan->scene;
    bool *moving = MK_NEW(job, pool, bool, scene->nodes.count);
    for (uint32_t c = 0; moving && c < plan->clip_count; c++) {
        if (plan->clips[c].source_clip == MK_NONE)
            continue;
        const mk_clip *clip = scene->clips.items[plan->clips[c].source_clip];
        for (uint32_t i = 0; i < clip->tracks.count; i++)
            if (clip->tracks.items[i].channel <= MK_CHANNEL_SHEAR)
                moving[clip->tracks.items[i].target] = true;
        for (uint32_t i = 0; i < clip->gimbals.count; i++)
            moving[clip->gimbals.items[i].node] = true;
    }
    for (uint32_t node = 0; moving && node < scene->nodes.count; node++)
        moving[node] |= scene->nodes.items[node].inheritance != MK_INHERIT_MATRIX;
    return moving;
}

// As entries of the instance's palette. `alone` is room for those of a vertex that no joint moves.
static const mk_influence *influences_of(const mk_scene *scene, uint32_t instance, uint32_t vertex,
                                         mk_influence *alone, uint32_t *count)
{
    const mk_influence *influences = mk_mesh_influences(mk_instance_mesh(scene, instance), vertex, count);
    if (influences && *count > 0 && scene->instances.items[instance].skin != MK_NONE)
        return influences;
    *alone = (mk_influence){mk_palette_size(scene, instance) - 1, 1};
    *count = 1;
    return alone;
}

// Fills in the builder's weights, and returns the heaviest entry.
static uint32_t weigh_joints(builder *b, const mk_slot_span *span)
{
    uint32_t heaviest = 0, count;
    memset(b->weights, 0, mk_palette_size(b->plan->scene, span->instance) * sizeof *b->weights);
    for (uint32_t i = 0; i < span->count; i++) {
        mk_influence alone;
        const mk_influence *influences =
            influences_of(b->plan->scene, span->instance, span->vertices[i], &alone, &count);
        for (uint32_t k = 0; k < count; k++) {
            b->weights[influences[k].joint] += fmaxf(influences[k].weight, FLT_MIN);
            if (b->weights[influences[k].joint] > b->weights[heaviest])
                heaviest = influences[k].joint;
        }
    }
    return heaviest;
}

// A part rests where its main joint has it at its largest, as the first frame may scale it to nothing.
static void place_parts(builder *b, part *parts, uint32_t count)
{
    const mk_bake_plan *plan = b->plan;
    uint64_t total = plan->frame_count, probes = MK_MIN(total, PROBED_POSES), passed = 0;
    const mk_manifest_clip *clip = plan->clips;
    for (uint64_t probe = 0; probe < probes; probe++) {
        uint64_t frame = probe * (total - 1) / MK_MAX(probes - 1, 1);
        while (frame >= passed + clip->frame_count)
            passed += clip++->frame_count;
        mk_pose_baked_frame(&b->pose, clip, (uint32_t)(frame - passed));
        for (uint32_t i = 0; i < count; i++) {
            mk_pose_palette(&b->pose, parts[i].span->instance, b->palette);
            const mk_affine *now = &b->palette[parts[i].main_joint];
            if (probe == 0 ||
                fabsf(mk_affine_determinant(now)) > 2 * fabsf(mk_affine_determinant(&parts[i].placement)))
                parts[i].placement = *now;
        }
    }
}

// Where an entry of a palette comes from.
typedef struct joint_source {
    uint32_t list;
    mk_affine bind; // from the mesh's space
    mk_vec3 origin; // of that node, in the mesh's space
} joint_source;

static joint_source source_of(const builder *b, uint32_t index, uint32_t joint)
{
    const mk_scene *scene = b->plan->scene;
    const mk_instance *instance = &scene->instances.items[index];
    joint_source source = {.list = instance->node, .bind = instance->offset};
    bool skinned = joint + 1 < mk_palette_size(scene, index);
    if (skinned) {
        source.list = scene->skins.items[instance->skin].joints[joint];
        source.bind = scene->skins.items[instance->skin].inverse_binds[joint];
    }

    for (; source.list != MK_NONE && !b->moving[source.list];
         source.list = scene->nodes.items[source.list].parent) {
        mk_affine local = mk_affine_from_transform(&scene->nodes.items[source.list].rest);
        source.bind = mk_affine_mul(&local, &source.bind);
    }
    if (source.list == MK_NONE)
        source.list = scene->nodes.count;
    mk_affine inverse;
    mk_affine_invert(&source.bind, &inverse);
    source.origin = inverse.translation;
    return source;
}

// Places the part so that the heaviest of its joints that already has a bone can use that bone.
static void join_skeleton(const builder *b, part *placed)
{
    uint32_t instance = placed->span->instance;
    float heaviest = 0;
    for (uint32_t joint = 0; joint < mk_palette_size(b->plan->scene, instance); joint++) {
        if (!(b->weights[joint] > heaviest))
            continue;
        joint_source source = source_of(b, instance, joint);
        mk_affine inverse;
        if (source.list >= b->plan->scene->nodes.count || b->first_bones[source.list] == MK_NONE ||
            !mk_affine_invert(&b->origins.items[b->first_bones[source.list]].bind, &inverse))
            continue;
        placed->placement = mk_affine_mul(&inverse, &source.bind);
        heaviest = b->weights[joint];
    }
}

static bool is_same_bind(const builder *b, const mk_affine *one, const mk_affine *other)
{
    float scale = fminf(mk_length(one->x), fminf(mk_length(one->y), mk_length(one->z)));
    float linear =
        mk_distance(one->x, other->x) + mk_distance(one->y, other->y) + mk_distance(one->z, other->z);
    return linear <= 1e-5f * scale &&
           mk_distance(one->translation, other->translation) <= 1e-5f * scale * b->plan->size;
}

static uint32_t bone_for(builder *b, const part *placed, const mk_affine *unplace, uint32_t joint)
{
    joint_source source = source_of(b, placed->span->instance, joint);
    bone_origin origin = {mk_affine_mul(&source.bind, unplace), b->first_bones[source.list]};
    for (uint32_t bone = origin.next, tried = 0; bone != MK_NONE && tried < MOST_COMPARED; tried++) {
        if (is_same_bind(b, &b->origins.items[bone].bind, &origin.bind))
            return bone;
        bone = b->origins.items[bone].next;
    }
    mk_own_bone own = {placed->span->instance, joint, mk_affine_mul(unplace, &b->to_gltf)};
    mk_vec3 pivot = mk_affine_point(&placed->placement, source.origin);
    if (!MK_PUSH(b->job, b->pool, &b->own, own) || !MK_PUSH(b->job, b->scratch, &b->origins, origin) ||
        !MK_PUSH(b->job, b->pool, &b->pivots, mk_affine_vector(&b->plan->from_gltf, pivot)))
        return MK_NONE;
    b->first_bones[source.list] = b->own.count - 1;
    return b->own.count - 1;
}

// Two joints may have become one bone, which leaves the slot an unused influence.
static void bind_slot(const builder *b, uint32_t instance, uint32_t vertex, mk_influence *out)
{
    mk_influence alone;
    uint32_t count, used = 0;
    const mk_influence *influences = influences_of(b->plan->scene, instance, vertex, &alone, &count);
    for (uint32_t k = 0; k < count; k++) {
        uint32_t bone = b->bones[influences[k].joint], at = 0;
        while (at < used && out[at].joint != bone)
            at++;
        used = MK_MAX(used, at + 1);
        out[at] = (mk_influence){bone, out[at].weight + influences[k].weight};
    }
}

static bool bind_part(builder *b, part *placed, mk_binding *binding)
{
    const mk_slot_span *span = placed->span;
    weigh_joints(b, span);
    join_skeleton(b, placed);
    mk_affine unplace;
    if (!mk_affine_invert(&placed->placement, &unplace))
        placed->placement = MK_AFFINE_IDENTITY;
    for (uint32_t joint = 0; joint < mk_palette_size(b->plan->scene, span->instance); joint++) {
        b->bones[joint] = b->weights[joint] > 0 ? bone_for(b, placed, &unplace, joint) : 0;
        if (b->bones[joint] == MK_NONE)
            return false;
    }
    const mk_mesh *mesh = mk_instance_mesh(b->plan->scene, span->instance);
    mk_affine to_rest = mk_affine_mul(&b->plan->from_gltf, &placed->placement);
    mk_affine for_normals = mk_affine_for_normals(&to_rest);
    for (uint32_t i = 0; i < span->count; i++) {
        uint32_t slot = span->first + i, vertex = span->vertices[i];
        binding->rest[slot] = mk_affine_point(&to_rest, mesh->positions[vertex]);
        if (binding->normals)
            binding->normals[slot] = mk_normalise(mk_affine_vector(&for_normals, mesh->normals[vertex]));
        if (binding->tangents)
            binding->tangents[slot] =
                mk_normalise(mk_affine_vector(&to_rest, mk_xyz(mesh->tangents[vertex])));
        bind_slot(b, span->instance, vertex, binding->influences + binding->starts[slot]);
    }
    return true;
}

static bool allocate_binding(mk_job *job, mk_pool *pool, const mk_bake_plan *plan, mk_binding *binding)
{
    uint32_t slots = plan->slots.count;
    *binding = (mk_binding){.slot_count = slots,
                            .rest = MK_NEW(job, pool, mk_vec3, slots),
                            .normals = plan->options->no_normals ? NULL : MK_NEW(job, pool, mk_vec3, slots),
                            .tangents = plan->options->tangents ? MK_NEW(job, pool, mk_vec3, slots) : NULL,
                            .starts = MK_NEW(job, pool, uint32_t, (size_t)slots + 1)};
    if (mk_job_failed(job))
        return false;
    uint64_t total = 0;
    for (uint32_t s = 0; s < plan->slots.span_count; s++) {
        const mk_slot_span *span = &plan->slots.spans[s];
        for (uint32_t i = 0, count; i < span->count; i++) {
            mk_influence alone;
            influences_of(plan->scene, span->instance, span->vertices[i], &alone, &count);
            total += count;
            binding->starts[span->first + i + 1] = (uint32_t)total;
        }
    }
    if (total > INT32_MAX)
        return mk_fail(job, MK_ERROR_LIMIT, "the meshes have too many weights for bone mode");
    binding->influences = MK_NEW(job, pool, mk_influence, total);
    return binding->influences != NULL;
}

static void drop_unused_influences(mk_binding *binding)
{
    for (uint32_t slot = 0, from = 0, to = 0; slot < binding->slot_count; slot++) {
        for (; from < binding->starts[slot + 1]; from++)
            if (binding->influences[from].weight > 0 || to == binding->starts[slot])
                binding->influences[to++] = binding->influences[from];
        binding->starts[slot + 1] = to;
    }
}

// A pivot far from the model would cost every rest position its precision.
static void rein_in_pivots(mk_binding *binding)
{
    mk_box box = mk_box_of_points(binding->rest, binding->slot_count);
    mk_vec3 centre = mk_box_centre(box);
    float reach = 4 * mk_box_diagonal(box);
    for (uint32_t bone = 0; bone < binding->bone_count; bone++)
        if (!(mk_distance(binding->pivots[bone], centre) <= reach))
            binding->pivots[bone] = centre;
}

static int larger_first(const void *one, const void *other)
{
    const mk_slot_span *a = ((const part *)one)->span, *b = ((const part *)other)->span;
    return a->count != b->count ? (a->count < b->count ? 1 : -1)
                                : (a->first > b->first) - (a->first < b->first);
}

static bool bind_parts(builder *b, mk_binding *binding)
{
    const mk_scene *scene = b->plan->scene;
    const mk_slots *slots = &b->plan->slots;
    uint32_t largest = 0;
    for (uint32_t s = 0; s < slots->span_count; s++)
        largest = MK_MAX(largest, mk_palette_size(scene, slots->spans[s].instance));
    part *parts = MK_NEW(b->job, b->scratch, part, slots->span_count);
    b->palette = MK_NEW(b->job, b->scratch, mk_affine, largest);
    b->weights = MK_NEW(b->job, b->scratch, float, largest);
    b->bones = MK_NEW(b->job, b->scratch, uint32_t, largest);
    b->first_bones = MK_NEW(b->job, b->scratch, uint32_t, (size_t)scene->nodes.count + 1);
    b->moving = find_moving_nodes(b->job, b->scratch, b->plan);
    if (mk_job_failed(b->job) || !mk_pose_init(b->job, b->scratch, &b->pose, scene))
        return false;
    memset(b->first_bones, 0xff, ((size_t)scene->nodes.count + 1) * sizeof *b->first_bones);
    for (uint32_t s = 0; s < slots->span_count; s++)
        parts[s] = (part){.span = &slots->spans[s], .main_joint = weigh_joints(b, &slots->spans[s])};
    qsort(parts, slots->span_count, sizeof *parts, larger_first);
    place_parts(b, parts, slots->span_count);
    for (uint32_t s = 0; s < slots->span_count; s++)
        if (!bind_part(b, &parts[s], binding))
            return false;
    binding->bone_count = b->own.count;
    binding->pivots = b->pivots.items;
    drop_unused_influences(binding);
    return true;
}

static const bool *find_soft_slots(mk_job *job, mk_pool *pool, const mk_bake_plan *plan)
{
    const mk_instance_traits *traits = mk_find_instance_traits(job, pool, plan->scene);
    bool *soft = traits ? MK_NEW(job, pool, bool, plan->slots.count) : NULL;
    for (uint32_t s = 0; soft && s < plan->slots.span_count; s++) {
        const mk_slot_span *span = &plan->slots.spans[s];
        const mk_mesh *mesh = mk_instance_mesh(plan->scene, span->instance);
        if (mesh->morph_count > 0 || mesh->dual_quaternion_shares || traits[span->instance].vertex_tracks)
            for (uint32_t i = 0; i < span->count; i++)
                soft[span->first + i] = true;
    }
    return soft;
}

bool mk_own_rig(mk_job *job, mk_pool *pool, const mk_bake_plan *plan, mk_baked_rig *rig)
{
    mk_pool scratch = mk_pool_make(job);
    builder b = {.job = job, .pool = pool, .scratch = &scratch, .plan = plan};
    mk_affine_invert(&plan->from_gltf, &b.to_gltf);
    *rig = (mk_baked_rig){.soft = find_soft_slots(job, pool, plan)};
    bool ok = rig->soft && allocate_binding(job, pool, plan, &rig->binding) && bind_parts(&b, &rig->binding);
    rig->own = b.own.items;
    rig->own_count = b.own.count;
    // Morphs that never change become part of the rest pose.
    mk_subset soft;
    ok = ok && mk_subset_of(job, &scratch, plan, rig->soft, &soft) &&
         mk_settle_rig(job, plan, &soft, true, rig);
    if (ok)
        rein_in_pivots(&rig->binding);
    mk_pool_free(&scratch);
    return ok;
}
