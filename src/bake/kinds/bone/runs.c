// The kernel skins runs of slots that follow the same bones. A vector takes as long for one slot as for many,
// so short runs are joined, each bone weighing nothing where a slot lacks it. Where neighbours share too few
// bones even for that, as with a fitted rig, slots go one at a time, and a vector holds a column of their
// matrix.
#include "bake/kinds/bone/runs.h"

// A run takes in a slot that brings other bones only while it has fewer slots than this, and gets no more
// bones.
enum {
    SHORT_RUN = MK_KERNEL_SLACK,
    MOST_JOINED_BONES = 16
};

static const double MOST_RUN_BONES_A_SLOT = 0.5;

typedef struct run_maker {
    const mk_binding *binding;
    const mk_subset *subset;
    uint32_t *places; // for each bone, one more than its place in the current run; 0 if it has none
    MK_ARRAY(uint32_t) bones;
    MK_ARRAY(float) weights;
} run_maker;

static uint32_t count_new_bones(const run_maker *m, uint32_t slot)
{
    uint32_t count = 0;
    for (uint32_t i = m->binding->starts[slot]; i < m->binding->starts[slot + 1]; i++)
        count += m->places[m->binding->influences[i].joint] == 0;
    return count;
}

// Appends the bones of the run that starts at `first`, and gives its counts.
static bool take_slots(mk_job *job, mk_pool *pool, run_maker *m, uint32_t first, mk_skin_run *run)
{
    const mk_binding *binding = m->binding;
    for (; first + run->vertex_count < m->subset->count; run->vertex_count++) {
        uint32_t slot = mk_subset_slot(m->subset, first + run->vertex_count),
                 added = count_new_bones(m, slot);
        uint32_t own = binding->starts[slot + 1] - binding->starts[slot];
        bool alike = added == 0 && own == run->bone_count;
        if (run->vertex_count > 0 && !alike &&
            (run->vertex_count >= SHORT_RUN || run->bone_count + added > MOST_JOINED_BONES))
            break;
        for (uint32_t i = binding->starts[slot]; added > 0 && i < binding->starts[slot + 1]; i++) {
            uint32_t bone = binding->influences[i].joint;
            if (m->places[bone] == 0 && !MK_PUSH(job, pool, &m->bones, bone))
                return false;
            m->places[bone] = m->places[bone] ? m->places[bone] : ++run->bone_count;
        }
    }
    return true;
}

// With room after them for the kernel to read.
static bool add_weights(mk_job *job, mk_pool *pool, run_maker *m, uint32_t first, const mk_skin_run *run)
{
    size_t count = (size_t)(run->bone_count - 1) * run->vertex_count;
    if (!MK_RESERVE(job, pool, &m->weights, count + MK_KERNEL_SLACK))
        return false;
    float *weights =
        memset(m->weights.items + m->weights.count, 0, (count + MK_KERNEL_SLACK) * sizeof(float));
    m->weights.count += (uint32_t)count;
    for (uint32_t v = 0; v < run->vertex_count; v++) {
        uint32_t slot = mk_subset_slot(m->subset, first + v);
        for (uint32_t i = m->binding->starts[slot]; i < m->binding->starts[slot + 1]; i++) {
            mk_influence influence = m->binding->influences[i];
            if (m->places[influence.joint] > 1)
                weights[(size_t)(m->places[influence.joint] - 2) * run->vertex_count + v] += influence.weight;
        }
    }
    return true;
}

static bool find_runs(mk_job *job, mk_pool *pool, run_maker *m, mk_slot_skinner *skinner)
{
    MK_ARRAY(mk_skin_run) runs = {0};
    for (uint32_t first = 0; first < m->subset->count; first += runs.items[runs.count - 1].vertex_count) {
        mk_skin_run run = {0};
        if (!take_slots(job, pool, m, first, &run) || !add_weights(job, pool, m, first, &run) ||
            !MK_PUSH(job, pool, &runs, run))
            return false;
        for (uint32_t i = m->bones.count - run.bone_count; i < m->bones.count; i++)
            m->places[m->bones.items[i]] = 0;
    }
    const uint32_t *bones = m->bones.items;
    const float *weights = m->weights.items;
    for (uint32_t r = 0; r < runs.count; r++) {
        mk_skin_run *run = &runs.items[r];
        run->bones = bones;
        run->weights = weights;
        bones += run->bone_count;
        weights += (size_t)(run->bone_count - 1) * run->vertex_count;
    }
    skinner->runs = m->bones.count < m->subset->count * MOST_RUN_BONES_A_SLOT ? runs.items : NULL;
    skinner->run_count = runs.count;
    return true;
}

bool mk_slot_skinner_init(mk_job *job, mk_pool *pool, const mk_binding *binding, const mk_subset *subset,
                          bool normals, mk_slot_skinner *skinner)
{
    *skinner = (mk_slot_skinner){.binding = binding, .subset = subset};
    run_maker m = {
        .binding = binding, .subset = subset, .places = MK_NEW(job, pool, uint32_t, binding->bone_count)};
    if (!m.places || !mk_surface_init(job, pool, &skinner->rest, subset->count, normals, false))
        return false;
    for (uint32_t i = 0; i < subset->count; i++) {
        mk_planes_set(skinner->rest.position, i, binding->rest[mk_subset_slot(subset, i)]);
        if (normals)
            mk_planes_set(skinner->rest.normal, i, binding->normals[mk_subset_slot(subset, i)]);
    }
    return find_runs(job, pool, &m, skinner);
}

typedef float column __attribute__((vector_size(4 * sizeof(float))));

// Its last lane is whatever follows.
static column load_column(const mk_affine *bone, size_t index)
{
    column value;
    memcpy(&value, (const char *)bone + index * sizeof(mk_vec3), sizeof value);
    return value;
}

static mk_vec3 vector_of(column value)
{
    return mk_v3(value[0], value[1], value[2]);
}

static void skin_singly(const mk_slot_skinner *skinner, const mk_affine *bones, mk_surface in, mk_surface out)
{
    const mk_binding *binding = skinner->binding;
    for (uint32_t i = 0; i < skinner->subset->count; i++) {
        uint32_t slot = mk_subset_slot(skinner->subset, i);
        column x = {0}, y = {0}, z = {0}, translation = {0};
        for (uint32_t k = binding->starts[slot]; k < binding->starts[slot + 1]; k++) {
            mk_influence influence = binding->influences[k];
            x += load_column(&bones[influence.joint], 0) * influence.weight;
            y += load_column(&bones[influence.joint], 1) * influence.weight;
            z += load_column(&bones[influence.joint], 2) * influence.weight;
            translation += load_column(&bones[influence.joint], 3) * influence.weight;
        }
        mk_vec3 rest = mk_planes_get(in.position, i);
        mk_planes_set(out.position, i, vector_of(x * rest.x + y * rest.y + z * rest.z + translation));
        if (!out.normal.axis[0])
            continue;
        mk_affine turn =
            mk_affine_for_normals(&(mk_affine){.x = vector_of(x), .y = vector_of(y), .z = vector_of(z)});
        mk_planes_set(out.normal, i, mk_affine_vector(&turn, mk_planes_get(in.normal, i)));
    }
}

void mk_skin_slots(const mk_slot_skinner *skinner, const mk_kernels *kernels, const mk_affine *bones,
                   const mk_surface *in, const mk_surface *out)
{
    if (skinner->runs)
        kernels->skin(&(mk_skin_task){skinner->runs, skinner->run_count, (const float *)bones, *in, *out});
    else
        skin_singly(skinner, bones, *in, *out);
}
