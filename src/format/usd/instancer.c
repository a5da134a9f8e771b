// Points come and go, and may change their prototype. A copy is followed through the samples by its id (or
// else its place in the arrays) and its prototype, and is hidden while it is not among them.
#include "format/usd/instancer.h"

#include "base/text.h"
#include "format/usd/motion.h"

#include <stdlib.h>

typedef enum input {
    PROTOTYPES,
    POSITIONS,
    ORIENTATIONS,
    SCALES,
    IDS,
    HIDDEN_IDS,
    INPUTS
} input;

typedef struct trail {
    uint64_t id;
    uint32_t prototype, last_sample;
    MK_ARRAY(double) times;
    MK_ARRAY(mk_transform) keys;
    MK_ARRAY(double) switches;
    MK_ARRAY(uint8_t) showings;
} trail;

typedef struct follower {
    mk_usd_reader *r;
    mk_fetch fetch;
    const mk_usd_prim *prim;
    const mk_usd_attribute *inputs[INPUTS];
    MK_ARRAY(uint64_t) inactive_ids;
    MK_ARRAY(mk_usd_prim *) prototypes;
    mk_times times;
    MK_ARRAY(trail) trails;
    mk_names identities;         // numbered as the trails are
    MK_ARRAY(uint32_t) previous; // the trail that each place last had
    uint32_t previous_count;
} follower;

static int ascending(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

// Points that repeat an id are told apart by their places.
static trail *find_trail(follower *f, uint32_t place, uint64_t id, uint32_t prototype, uint32_t sample)
{
    mk_job *job = f->r->job;
    mk_pool *pool = f->fetch.pool;
    while (f->previous.count <= place)
        if (!MK_PUSH(job, pool, &f->previous, MK_NONE))
            return NULL;
    uint32_t *number = &f->previous.items[place];
    trail *found = *number == MK_NONE ? NULL : &f->trails.items[*number];
    for (uint32_t repeat = 0;
         !found || found->id != id || found->prototype != prototype || found->last_sample == sample;
         repeat = place + 1) {
        const char *key = mk_format(job, pool, "%llx %x", (unsigned long long)id, repeat);
        if (!key || !mk_names_reserve(job, pool, &f->identities))
            return NULL;
        *number = mk_names_add(&f->identities, prototype, key);
        if (*number < f->trails.count)
            mk_free(pool, key);
        else if (!mk_within_limit(job, MK_LIMIT_INSTANCES, *number + 1.0) ||
                 !mk_usd_reader_spend(f->r, sizeof(trail) + sizeof(mk_usd_copy)) ||
                 !MK_PUSH(job, pool, &f->trails,
                          (trail){.id = id, .prototype = prototype, .last_sample = MK_NONE}))
            return NULL;
        found = &f->trails.items[*number];
    }
    return found;
}

static bool add_switch(follower *f, trail *t, uint32_t sample, mk_showing showing)
{
    return MK_PUSH(f->r->job, &f->r->pool, &t->switches, f->times.items[sample]) &&
           MK_PUSH(f->r->job, &f->r->pool, &t->showings, showing);
}

static bool add_key(follower *f, trail *t, double time, mk_transform key)
{
    return mk_usd_reader_spend(f->r, 2 * sizeof key) && MK_PUSH(f->r->job, f->fetch.pool, &t->times, time) &&
           MK_PUSH(f->r->job, f->fetch.pool, &t->keys, key);
}

// Unless it `glides` from the sample before, it stays where it was until just before this one.
static bool extend(follower *f, trail *t, uint32_t sample, mk_transform key, bool glides)
{
    bool is_new = t->last_sample == MK_NONE, returns = is_new || t->last_sample + 1 < sample;
    double time = f->times.items[sample];
    if (returns && ((sample > 0 && !add_switch(f, t, t->last_sample + 1, MK_HIDDEN)) ||
                    !add_switch(f, t, sample, MK_AS_PARENT)))
        return false;
    if (!is_new && (returns || !glides)) {
        time -= MK_FRAME_SLACK;
        if (!add_key(f, t, time, t->keys.items[t->keys.count - 1]))
            return false;
    }
    t->last_sample = sample;
    return add_key(f, t, time, key);
}

static bool follow_sample(follower *f, const mk_fetch *now, uint32_t sample)
{
    uint32_t counts[INPUTS] = {0};
    const uint32_t *prototypes = mk_fetch_indices(now, f->inputs[PROTOTYPES], &counts[PROTOTYPES]);
    const mk_vec3 *positions = (mk_vec3 *)mk_fetch_blended(now, f->inputs[POSITIONS], &counts[POSITIONS]);
    const mk_quat *turns = (mk_quat *)mk_fetch_blended(now, f->inputs[ORIENTATIONS], &counts[ORIENTATIONS]);
    const mk_vec3 *scales = (mk_vec3 *)mk_fetch_blended(now, f->inputs[SCALES], &counts[SCALES]);
    const uint64_t *ids = mk_fetch_ids(now, f->inputs[IDS], &counts[IDS]);
    const uint64_t *invisible = mk_fetch_ids(now, f->inputs[HIDDEN_IDS], &counts[HIDDEN_IDS]);
    MK_ARRAY(uint64_t) hidden = {0};
    if (!prototypes || !positions || !turns || !scales || !ids || !invisible ||
        !MK_RESERVE(now->job, now->pool, &hidden, 1) ||
        !MK_EXTEND(now->job, now->pool, &hidden, invisible, counts[HIDDEN_IDS]) ||
        !MK_EXTEND(now->job, now->pool, &hidden, f->inactive_ids.items, f->inactive_ids.count))
        return false;
    qsort(hidden.items, hidden.count, sizeof(uint64_t), ascending);
    uint32_t count = MK_MIN(counts[PROTOTYPES], counts[POSITIONS] / 3), faulty = counts[PROTOTYPES] - count;
    bool has_ids = counts[IDS] >= count, glides = has_ids || count == f->previous_count;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t id = has_ids ? ids[i] : i;
        mk_transform key = {.translation = positions[i],
                            .rotation =
                                i < counts[ORIENTATIONS] / 4 ? mk_quat_normalise(turns[i]) : MK_QUAT_IDENTITY,
                            .scale = i < counts[SCALES] / 3 ? scales[i] : mk_v3(1, 1, 1)};
        bool is_sound = prototypes[i] < f->prototypes.count && f->prototypes.items[prototypes[i]] &&
                        mk_transform_is_finite(&key);
        faulty += !is_sound;
        if (!is_sound || bsearch(&id, hidden.items, hidden.count, sizeof id, ascending))
            continue;
        trail *t = find_trail(f, i, id, prototypes[i], sample);
        if (!t || !extend(f, t, sample, key, glides))
            return false;
    }
    if (faulty > 0)
        mk_warn(now->job, "reference-broken",
                "points of '%s' are left out where they have no prototype or no position", f->prim->path);
    f->previous_count = count;
    double work = hidden.count;
    for (input i = 0; i < INPUTS; i++)
        work += counts[i];
    return mk_usd_reader_spend(f->r, work) &&
           mk_progress(now->job, "reading", (double)sample / f->times.count);
}

static bool read_inactive_ids(follower *f)
{
    const mk_usd_opinions *opinions = &f->prim->opinions;
    for (uint32_t i = opinions->count; i-- > 0;) {
        for (mk_usd_edit edit = MK_USD_SET; edit < MK_USD_REORDER; edit++) {
            mk_usd_datum given = {mk_usd_layer_of(&opinions->items[i]), NULL};
            if (!(given.value = mk_usd_edit_of(given.layer, mk_usd_spec_of(&opinions->items[i], NULL),
                                               MK_USD_INACTIVE_IDS, edit)))
                continue;
            uint32_t count, kept = 0;
            uint64_t *ids = mk_usd_numbers(f->r->job, f->fetch.pool, given, MK_USD_AS_IDS, &count);
            if (!ids || !mk_usd_reader_spend(f->r, 8.0 * count + f->inactive_ids.count))
                return false;
            qsort(ids, count, sizeof *ids, ascending);
            for (uint32_t k = 0; edit != MK_USD_SET && k < f->inactive_ids.count; k++)
                if (!bsearch(&f->inactive_ids.items[k], ids, count, sizeof *ids, ascending))
                    f->inactive_ids.items[kept++] = f->inactive_ids.items[k];
            f->inactive_ids.count = kept;
            if (edit != MK_USD_DELETE && !MK_EXTEND(f->r->job, f->fetch.pool, &f->inactive_ids, ids, count))
                return false;
        }
    }
    return true;
}

static bool find_inputs(follower *f)
{
    static const char *const names[INPUTS] = {"protoIndices", "positions", "orientations",
                                              "scales",       "ids",       "invisibleIds"};
    mk_usd_stage *stage = f->r->stage;
    f->inputs[ORIENTATIONS] = mk_usd_find(stage, f->prim, "orientationsf");
    for (input i = 0; i < INPUTS; i++)
        if (!mk_add_times(&f->fetch,
                          f->inputs[i] ? f->inputs[i]
                                       : (f->inputs[i] = mk_usd_find(stage, f->prim, names[i])),
                          &f->times))
            return false;
    mk_usd_items paths = mk_usd_paths(stage, f->prim, "prototypes", MK_USD_TARGETS);
    for (uint32_t i = 0; i < paths.count; i++)
        if (!MK_PUSH(f->r->job, f->fetch.pool, &f->prototypes,
                     mk_usd_prim_at(stage, mk_usd_text(&paths.items[i].value))))
            return false;
    if (mk_usd_find(stage, f->prim, "primvars:displayColor"))
        mk_warn(f->r->job, "attribute-dropped",
                "the colours that '%s' gives its copies are left out; unpack it into meshes", f->prim->path);
    return mk_settle_times(&f->fetch, &f->times) && read_inactive_ids(f) && !mk_job_failed(f->r->job);
}

static bool make_copy(follower *f, trail *t, mk_usd_copy *copy)
{
    if (t->last_sample + 1 < f->times.count && !add_switch(f, t, t->last_sample + 1, MK_HIDDEN))
        return false;
    *copy = (mk_usd_copy){f->prototypes.items[t->prototype], t->id,
                          .visibility = {t->switches.count, t->switches.items, t->showings.items}};
    return mk_usd_key_motion(f->r, (mk_transform_keys){t->keys.count, t->times.items, t->keys.items},
                             &copy->motion);
}

mk_usd_copies *mk_usd_read_copies(mk_usd_reader *r, const mk_usd_prim *instancer)
{
    mk_pool pool = mk_pool_make(r->job), of_sample = mk_pool_make(r->job);
    follower f = {.r = r, .fetch = mk_usd_fetch(r->stage, &pool, instancer), .prim = instancer};
    mk_fetch now = mk_usd_fetch(r->stage, &of_sample, instancer);
    mk_usd_copies *copies = MK_NEW(r->job, &r->pool, mk_usd_copies, 1);
    bool read = copies && find_inputs(&f);
    for (uint32_t sample = 0; read && sample < f.times.count; sample++) {
        now.time = f.times.items[sample];
        read = follow_sample(&f, &now, sample);
        mk_pool_free(&of_sample);
    }
    read = read && (copies->items = MK_NEW(r->job, &r->pool, mk_usd_copy, f.trails.count));
    for (uint32_t i = 0; read && i < f.trails.count; i++)
        read = make_copy(&f, &f.trails.items[i], &copies->items[copies->count++]);
    mk_pool_free(&pool);
    return read ? copies : NULL;
}
