#include "eval/skin_plan.h"

#include "base/hash.h"

#include <string.h>

bool mk_planes_init(mk_job *job, mk_pool *pool, mk_planes *planes, size_t count)
{
    // Whole cache lines, and an odd number of them, so that the planes do not compete for one cache set.
    size_t lines = ((count + MK_KERNEL_SLACK - 1) / MK_KERNEL_SLACK + 1) | 1;
    size_t stride = lines * MK_KERNEL_SLACK;
    float *floats = MK_NEW_RAW(job, pool, float, 3 * stride + MK_KERNEL_SLACK);
    if (!floats)
        return false;
    floats += (-(uintptr_t)floats & (MK_KERNEL_SLACK * sizeof(float) - 1)) / sizeof(float);
    // Kernels read past the last entry in use, and in a tile that may be any.
    size_t unset = count <= MK_TILE ? 0 : count;
    for (size_t axis = 0; axis < 3; axis++) {
        planes->axis[axis] = floats + axis * stride;
        memset(planes->axis[axis] + unset, 0, (stride - unset) * sizeof(float));
    }
    return true;
}

bool mk_surface_init(mk_job *job, mk_pool *pool, mk_surface *surface, size_t count, bool normals,
                     bool tangents)
{
    *surface = (mk_surface){0};
    return mk_planes_init(job, pool, &surface->position, count) &&
           (!normals || mk_planes_init(job, pool, &surface->normal, count)) &&
           (!tangents || mk_planes_init(job, pool, &surface->tangent, count));
}

void mk_planes_copy(mk_planes to, mk_planes from, size_t count)
{
    for (size_t axis = 0; axis < 3 && to.axis[0] && from.axis[0]; axis++)
        memcpy(to.axis[axis], from.axis[axis], count * sizeof(float));
}

typedef struct bone_set {
    const mk_mesh *mesh;
    const mk_influence *influences;
    uint32_t count;
} bone_set;

static bone_set bones_of(const mk_mesh *mesh, uint32_t vertex)
{
    if (!mesh->influence_starts)
        return (bone_set){mesh, NULL, 0};
    const uint32_t *start = mesh->influence_starts + vertex;
    return (bone_set){mesh, mesh->influences + start[0], start[1] - start[0]};
}

static const mk_influence *find_joint(const bone_set *set, uint32_t joint)
{
    for (uint32_t i = 0; i < set->count; i++)
        if (set->influences[i].joint == joint)
            return &set->influences[i];
    return NULL;
}

// Past this many influences, comparing sets costs more than sharing a run saves.
enum {
    MOST_SHARED_BONES = 64
};

static bool has_same_bones(const void *wanted, uint32_t vertex)
{
    const bone_set *set = wanted;
    bone_set other = bones_of(set->mesh, vertex);
    if (other.count != set->count || other.count > MOST_SHARED_BONES)
        return false;
    for (uint32_t i = 0; i < other.count; i++)
        if (!find_joint(set, other.influences[i].joint))
            return false;
    return true;
}

// The same for any order of the joints.
static uint64_t hash_bones(const bone_set *set)
{
    uint64_t sum = 0;
    for (uint32_t i = 0; i < set->count; i++) {
        uint64_t mixed = (set->influences[i].joint + UINT64_C(1)) * UINT64_C(0x9e3779b97f4a7c15);
        sum += mixed ^ (mixed >> 29);
    }
    return mk_hash(0, &sum, sizeof sum);
}

// For each entry, the first vertex that follows the same bones.
static bool find_leaders(mk_job *job, mk_pool *pool, const mk_mesh *mesh, const uint32_t *vertices,
                         uint32_t count, uint32_t *leaders)
{
    mk_hash_table table;
    if (!mk_hash_table_init(job, pool, &table, count))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        bone_set set = bones_of(mesh, vertices[i]);
        if (i > 0 && has_same_bones(&set, leaders[i - 1]))
            leaders[i] = leaders[i - 1];
        else if (set.count > MOST_SHARED_BONES)
            leaders[i] = vertices[i];
        else
            leaders[i] = mk_hash_intern(&table, hash_bones(&set), has_same_bones, &set, vertices[i]);
    }
    return true;
}

bool mk_order_by_bones(mk_job *job, const mk_mesh *mesh, uint32_t *vertices, uint32_t count)
{
    if (!mesh->influence_starts)
        return true;
    mk_pool pool = mk_pool_make(job);
    uint32_t *leaders = MK_NEW_RAW(job, &pool, uint32_t, count);
    uint32_t *before = MK_COPY(job, &pool, uint32_t, vertices, count);
    uint32_t *starts = MK_NEW(job, &pool, uint32_t, (size_t)mesh->vertex_count + 1);
    bool ok = leaders && before && starts && find_leaders(job, &pool, mesh, vertices, count, leaders);
    if (ok) {
        for (uint32_t i = 0; i < count; i++)
            starts[leaders[i] + 1]++;
        for (uint32_t v = 0; v < mesh->vertex_count; v++)
            starts[v + 1] += starts[v];
        for (uint32_t i = 0; i < count; i++)
            vertices[starts[leaders[i]]++] = before[i];
    }
    mk_pool_free(&pool);
    return ok;
}

static bool gather_rest(mk_job *job, mk_pool *pool, mk_skin_plan *plan)
{
    const mk_mesh *mesh = plan->mesh;
    bool tangents = mesh->normals && mesh->tangents;
    if (!mk_surface_init(job, pool, &plan->rest, plan->count, mesh->normals, tangents))
        return false;
    for (uint32_t i = 0; i < plan->count; i++) {
        uint32_t vertex = plan->vertices[i];
        mk_planes_set(plan->rest.position, i, mesh->positions[vertex]);
        if (mesh->normals)
            mk_planes_set(plan->rest.normal, i, mesh->normals[vertex]);
        if (tangents)
            mk_planes_set(plan->rest.tangent, i, mk_xyz(mesh->tangents[vertex]));
    }
    return true;
}

static bone_set bones_of_entry(const mk_skin_plan *plan, uint32_t entry)
{
    return plan->palette_size > 1 ? bones_of(plan->mesh, plan->vertices[entry]) : (bone_set){0};
}

static uint32_t run_length(const mk_skin_plan *plan, uint32_t first)
{
    uint32_t most = MK_MIN(plan->count - first, MK_TILE - first % MK_TILE);
    if (plan->palette_size <= 1)
        return most;
    bone_set set = bones_of_entry(plan, first);
    uint32_t length = 1;
    while (length < most && has_same_bones(&set, plan->vertices[first + length]))
        length++;
    return length;
}

// Bones go in ascending order, so that a vertex's result does not depend on which run it is in.
static void list_bones(const mk_skin_plan *plan, const bone_set *set, uint32_t *bones)
{
    bones[0] = plan->palette_size - 1;
    for (uint32_t i = 0; i < set->count; i++) {
        uint32_t at = i;
        uint32_t joint = set->influences[i].joint;
        for (; at > 0 && bones[at - 1] > joint && set->count <= MOST_SHARED_BONES; at--)
            bones[at] = bones[at - 1];
        bones[at] = joint;
    }
}

static void list_weights(const mk_skin_plan *plan, const mk_skin_run *run, uint32_t first, float *weights)
{
    for (uint32_t i = 0; i < run->vertex_count; i++) {
        bone_set set = bones_of_entry(plan, first + i);
        for (uint32_t k = 1; k < set.count; k++) {
            const mk_influence *found =
                set.count > MOST_SHARED_BONES ? &set.influences[k] : find_joint(&set, run->bones[k]);
            weights[(size_t)(k - 1) * run->vertex_count + i] = found ? found->weight : 0;
        }
    }
}

static bool find_runs(mk_job *job, mk_pool *pool, mk_skin_plan *plan)
{
    MK_ARRAY(mk_skin_run) runs = {0};
    uint32_t *tile_runs = MK_NEW(job, pool, uint32_t, plan->count / MK_TILE + 2);
    size_t bone_total = 0;
    size_t weight_total = 0;
    for (uint32_t first = 0; tile_runs && first < plan->count;) {
        mk_skin_run run = {run_length(plan, first), MK_MAX(bones_of_entry(plan, first).count, 1), NULL, NULL};
        if (!MK_PUSH(job, pool, &runs, run))
            return false;
        tile_runs[first / MK_TILE + 1] = runs.count;
        bone_total += run.bone_count;
        weight_total += (size_t)(run.bone_count - 1) * run.vertex_count;
        first += run.vertex_count;
    }
    uint32_t *bones = MK_NEW(job, pool, uint32_t, bone_total);
    float *weights = MK_NEW(job, pool, float, weight_total + MK_KERNEL_SLACK);
    if (!tile_runs || !bones || !weights)
        return false;
    for (uint32_t r = 0, first = 0; r < runs.count; r++) {
        mk_skin_run *run = &runs.items[r];
        bone_set set = bones_of_entry(plan, first);
        run->bones = bones;
        run->weights = weights;
        list_bones(plan, &set, bones);
        list_weights(plan, run, first, weights);
        bones += run->bone_count;
        weights += (size_t)(run->bone_count - 1) * run->vertex_count;
        first += run->vertex_count;
    }
    plan->runs = runs.items;
    plan->tile_runs = tile_runs;
    return true;
}

// Scratch for laying out morph targets.
typedef struct block_maker {
    uint32_t *entry_of_vertex; // MK_NONE for a vertex that the plan lacks
    uint32_t *place_of_block;  // MK_NONE between shapes
    uint32_t *first_entries;
} block_maker;

static bool make_blocks(mk_job *job, mk_pool *pool, const block_maker *maker, const mk_shape *shape,
                        const mk_vec3 *offsets, mk_morph_blocks *blocks)
{
    uint32_t count = 0;
    for (uint32_t i = 0; offsets && i < shape->count; i++) {
        uint32_t entry = maker->entry_of_vertex[shape->vertices[i]];
        if (entry == MK_NONE || mk_equal(offsets[i], mk_v3(0, 0, 0)) ||
            maker->place_of_block[entry / MK_MORPH_BLOCK] != MK_NONE)
            continue;
        maker->place_of_block[entry / MK_MORPH_BLOCK] = count;
        maker->first_entries[count++] = entry - entry % MK_MORPH_BLOCK;
    }
    if (count == 0)
        return true;
    float *deltas = MK_NEW(job, pool, float, (size_t)count * 3 * MK_MORPH_BLOCK);
    *blocks = (mk_morph_blocks){count, MK_COPY(job, pool, uint32_t, maker->first_entries, count), deltas};
    if (!deltas || !blocks->first_vertex)
        return false;
    for (uint32_t i = 0; i < shape->count; i++) {
        uint32_t entry = maker->entry_of_vertex[shape->vertices[i]];
        uint32_t place = entry == MK_NONE ? MK_NONE : maker->place_of_block[entry / MK_MORPH_BLOCK];
        for (size_t axis = 0; axis < 3 && place != MK_NONE; axis++)
            deltas[((size_t)place * 3 + axis) * MK_MORPH_BLOCK + entry % MK_MORPH_BLOCK] =
                mk_axis(offsets[i], (unsigned)axis);
    }
    for (uint32_t b = 0; b < count; b++)
        maker->place_of_block[maker->first_entries[b] / MK_MORPH_BLOCK] = MK_NONE;
    return true;
}

static bool block_maker_init(mk_job *job, mk_pool *pool, const mk_skin_plan *plan, block_maker *maker)
{
    size_t blocks = plan->count / MK_MORPH_BLOCK + 1;
    maker->entry_of_vertex = MK_NEW_RAW(job, pool, uint32_t, plan->mesh->vertex_count);
    maker->place_of_block = MK_NEW_RAW(job, pool, uint32_t, blocks);
    maker->first_entries = MK_NEW_RAW(job, pool, uint32_t, blocks);
    if (!maker->entry_of_vertex || !maker->place_of_block || !maker->first_entries)
        return false;
    memset(maker->entry_of_vertex, 0xff, plan->mesh->vertex_count * sizeof(uint32_t));
    memset(maker->place_of_block, 0xff, blocks * sizeof(uint32_t));
    for (uint32_t i = 0; i < plan->count; i++)
        maker->entry_of_vertex[plan->vertices[i]] = i;
    return true;
}

static bool lay_out_morphs(mk_job *job, mk_pool *pool, mk_skin_plan *plan)
{
    const mk_mesh *mesh = plan->mesh;
    uint32_t *starts = MK_NEW(job, pool, uint32_t, (size_t)mesh->morph_count + 1);
    if (!starts)
        return false;
    for (uint32_t m = 0; m < mesh->morph_count; m++)
        starts[m + 1] = starts[m] + mesh->morphs[m].shape_count;
    mk_shape_blocks *shapes = MK_NEW(job, pool, mk_shape_blocks, starts[mesh->morph_count]);
    plan->morph_shapes = starts;
    plan->shapes = shapes;

    mk_pool scratch = mk_pool_make(job);
    block_maker maker;
    bool ok = shapes && block_maker_init(job, &scratch, plan, &maker);
    for (uint32_t m = 0; ok && m < mesh->morph_count; m++) {
        for (uint32_t s = 0; ok && s < mesh->morphs[m].shape_count; s++) {
            const mk_shape *shape = &mesh->morphs[m].shapes[s];
            mk_shape_blocks *blocks = &shapes[starts[m] + s];
            ok = make_blocks(job, pool, &maker, shape, shape->positions, &blocks->position) &&
                 make_blocks(job, pool, &maker, shape, shape->normals, &blocks->normal) &&
                 make_blocks(job, pool, &maker, shape, shape->tangents, &blocks->tangent);
        }
    }
    mk_pool_free(&scratch);
    return ok;
}

const mk_skin_plan *mk_skin_plan_create(mk_job *job, mk_pool *pool, const mk_mesh *mesh,
                                        uint32_t palette_size, const uint32_t *vertices, uint32_t count)
{
    mk_skin_plan *plan = MK_NEW(job, pool, mk_skin_plan, 1);
    if (!plan)
        return NULL;
    *plan = (mk_skin_plan){.mesh = mesh, .palette_size = palette_size, .count = count, .vertices = vertices};
    bool ok = gather_rest(job, pool, plan) && find_runs(job, pool, plan) &&
              (mesh->morph_count == 0 || lay_out_morphs(job, pool, plan));
    return ok ? plan : NULL;
}

// An attribute is copied to the scratch planes only when some shape changes it.
static void add_blocks(const mk_kernels *kernels, mk_planes *current, mk_planes scratch, uint32_t count,
                       const mk_morph_blocks *blocks, float weight)
{
    if (blocks->count == 0 || !scratch.axis[0] || !current->axis[0])
        return;
    if (current->axis[0] != scratch.axis[0]) {
        mk_planes_copy(scratch, *current, count);
        *current = scratch;
    }
    kernels->morph(scratch, blocks, weight);
}

void mk_skin_plan_morph(const mk_skin_plan *plan, const mk_kernels *kernels, const float *weights,
                        const mk_surface *scratch, mk_surface *surface)
{
    for (uint32_t m = 0; m < plan->mesh->morph_count; m++) {
        const mk_morph *morph = &plan->mesh->morphs[m];
        mk_shape_mix mix = mk_morph_mix(morph, weights[m]);
        for (size_t i = 0; i < 2; i++) {
            float weight = mix.weights[i];
            if (!mix.shapes[i] || weight == 0)
                continue;
            const mk_shape_blocks *shape =
                &plan->shapes[plan->morph_shapes[m] + (mix.shapes[i] - morph->shapes)];
            add_blocks(kernels, &surface->position, scratch->position, plan->count, &shape->position, weight);
            add_blocks(kernels, &surface->normal, scratch->normal, plan->count, &shape->normal, weight);
            add_blocks(kernels, &surface->tangent, scratch->tangent, plan->count, &shape->tangent, weight);
        }
    }
}

uint32_t mk_skin_plan_tile(const mk_skin_plan *plan, const mk_kernels *kernels, const mk_affine *palette,
                           const mk_surface *in, uint32_t first, const mk_surface *out)
{
    const uint32_t *runs = plan->tile_runs + first / MK_TILE;
    uint32_t count = MK_MIN(plan->count - first, MK_TILE);
    mk_skin_task task = {plan->runs + runs[0], runs[1] - runs[0], (const float *)palette,
                         mk_surface_from(in, first), *out};
    kernels->skin(&task);
    if (out->normal.axis[0])
        kernels->normalize(out->normal, mk_planes_from(plan->rest.normal, first), count);
    if (out->tangent.axis[0])
        kernels->normalize(out->tangent, mk_planes_from(plan->rest.tangent, first), count);
    return count;
}
