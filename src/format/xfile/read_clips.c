// An AnimationSet holds an Animation for each frame, and that holds lists of keys. Matrix keys are taken
// apart and blended as the others are, which is what Direct3D does. What no list drives stays as the frame
// has it.
#include "base/number.h"
#include "format/xfile/reader.h"

#include <stdlib.h>

enum {
    CHANNELS = MK_CHANNEL_SHEAR + 1
};

// Clocks that tick this slowly count frames.
#define FASTEST_FRAME_RATE 120

typedef struct key {
    double tick;
    uint32_t order;
    mk_transform value;
} key;

// A frame's curves in one clip. A later list of keys replaces an earlier one.
typedef struct motion {
    uint32_t frame;
    mk_curve curves[CHANNELS];
} motion;

typedef struct clip_reader {
    mk_x_reader *reader;
    mk_job *job;
    mk_pool scratch;
    mk_clip *clip;
    double ticks_per_second;
    MK_ARRAY(motion) motions;
    uint32_t *motion_numbers; // for each object; stale unless that motion names it back
    uint32_t orphan_count;    // animations of absent frames
    const char *first_orphan;
} clip_reader;

static bool take_key(mk_x_numbers *numbers, uint32_t type, key *result)
{
    static const uint32_t widths[] = {4, 3, 3, 16, 16};
    const double *tick = mk_x_take(numbers, 1);
    uint32_t width = 0;
    if (!tick || !mk_x_take_index(numbers, &width))
        return false;
    if (width != widths[type] || !(fabs(*tick) <= UINT32_MAX))
        return mk_bad_input(numbers->job, "key %u, at tick %g, has %u values; keys of type %u have %u",
                            result->order, *tick, width, type, widths[type]);
    result->tick = *tick;
    if (width == 16) {
        mk_affine matrix;
        if (!mk_x_take_matrix(numbers, &matrix))
            return false;
        result->value = mk_affine_to_transform(&matrix);
        return true;
    }
    const double *v = mk_x_take(numbers, width);
    if (!v)
        return false;
    result->value = mk_transform_identity();
    if (type == MK_X_KEY_ROTATION)
        result->value.rotation = mk_x_rotation((mk_quat){(float)v[1], (float)v[2], (float)v[3], (float)v[0]});
    else if (type == MK_X_KEY_SCALE)
        result->value.scale = mk_v3((float)v[0], (float)v[1], (float)v[2]);
    else
        result->value.translation = mk_x_vector(mk_v3((float)v[0], (float)v[1], (float)v[2]));
    return mk_transform_is_finite(&result->value) ||
           mk_bad_input(numbers->job, "key %u, at tick %g, is not finite", result->order, *tick);
}

static int compare_keys(const void *a, const void *b)
{
    const key *left = a, *right = b;
    if (left->tick != right->tick)
        return left->tick < right->tick ? -1 : 1;
    return (left->order > right->order) - (left->order < right->order);
}

static bool make_curve(clip_reader *c, const key *keys, const float *times, uint32_t count,
                       mk_channel channel, mk_curve *curve)
{
    uint32_t width = channel == MK_CHANNEL_ROTATION ? 4 : 3;
    void *values = mk_alloc_raw(c->job, &c->clip->shared.pool, count, width * sizeof(float));
    for (uint32_t i = 0; values && i < count; i++) {
        const mk_transform *t = &keys[i].value;
        if (channel == MK_CHANNEL_ROTATION)
            ((mk_quat *)values)[i] = mk_quat_normalise(t->rotation);
        else
            ((mk_vec3 *)values)[i] = channel == MK_CHANNEL_TRANSLATION ? t->translation
                                     : channel == MK_CHANNEL_SCALE     ? t->scale
                                                                       : t->shear;
    }
    *curve = (mk_curve){.width = width, .key_count = count, .times = times, .values = values};
    return values != NULL;
}

static bool is_sheared(mk_vec3 shear)
{
    return !mk_equal(shear, mk_v3(0, 0, 0));
}

static bool store_keys(clip_reader *c, uint32_t type, const key *keys, uint32_t count, motion *to)
{
    float *times = MK_NEW_RAW(c->job, &c->clip->shared.pool, float, count);
    if (!times)
        return false;
    const mk_x_reader *r = c->reader;
    bool sheared = is_sheared(r->scene->nodes.items[r->results[to->frame].nodes.items[0]].rest.shear);
    for (uint32_t i = 0; i < count; i++) {
        times[i] = (float)(keys[i].tick / c->ticks_per_second);
        sheared = sheared || is_sheared(keys[i].value.shear);
    }
    c->clip->duration = fmax(c->clip->duration, keys[count - 1].tick / c->ticks_per_second);
    bool matrix = type >= MK_X_KEY_DOCUMENTED_MATRIX, scale = matrix || type == MK_X_KEY_SCALE;
    const bool driven[CHANNELS] = {[MK_CHANNEL_TRANSLATION] = matrix || type == MK_X_KEY_POSITION,
                                   [MK_CHANNEL_ROTATION] = matrix || type == MK_X_KEY_ROTATION,
                                   [MK_CHANNEL_SCALE] = scale,
                                   [MK_CHANNEL_SHEAR] = scale && sheared};
    for (int channel = 0; channel < CHANNELS; channel++)
        if (driven[channel] && !make_curve(c, keys, times, count, (mk_channel)channel, &to->curves[channel]))
            return false;
    return true;
}

static bool read_keys(clip_reader *c, uint32_t object, motion *to)
{
    mk_x_numbers numbers = mk_x_numbers_of(c->reader, object);
    uint32_t type = 0, count = 0;
    if (!mk_x_take_index(&numbers, &type) || !mk_x_take_count(&numbers, 5, &count))
        return false;
    if (type > MK_X_KEY_MATRIX)
        return mk_bad_input(c->job, "%u is not a type of AnimationKey", type);
    key *keys =
        mk_x_spend(c->reader, (double)count * sizeof(key)) ? MK_NEW(c->job, &c->scratch, key, count) : NULL;
    if (!keys)
        return false;
    bool ascending = true;
    for (uint32_t i = 0; i < count; i++) {
        keys[i].order = i;
        if (!take_key(&numbers, type, &keys[i]))
            return false;
        ascending = ascending && (i == 0 || keys[i - 1].tick <= keys[i].tick);
    }
    if (!ascending)
        qsort(keys, count, sizeof *keys, compare_keys);
    if (numbers.left)
        mk_warn(c->job, "data-malformed",
                "an AnimationKey has more than the %u keys that it counts; the others are left out", count);
    bool stored = !count || store_keys(c, type, keys, count, to);
    mk_free(&c->scratch, keys);
    return stored;
}

// The object that an animation moves: a frame, or a mesh that has none. MK_NONE if it is absent.
static uint32_t find_target(clip_reader *c, uint32_t animation)
{
    const mk_x_reader *r = c->reader;
    uint32_t target = mk_x_find_child(r, animation, MK_X_FRAME);
    if (target == MK_NONE)
        target = mk_x_find_child(r, animation, MK_X_MESH);
    if (target != MK_NONE && r->results[target].nodes.count)
        return target;
    uint32_t reference = mk_x_object_at(r, animation)->first_child;
    while (reference != MK_NONE && mk_x_object_at(r, reference)->kind != MK_X_REFERENCE)
        reference = mk_x_object_at(r, reference)->next_sibling;
    if (c->orphan_count++ == 0)
        c->first_orphan = reference == MK_NONE ? "" : mk_x_object_at(r, reference)->name;
    return MK_NONE;
}

static bool read_animation(clip_reader *c, uint32_t animation)
{
    const mk_x_reader *r = c->reader;
    uint32_t frame = find_target(c, animation);
    if (frame == MK_NONE)
        return true;
    uint32_t *number = &c->motion_numbers[frame];
    if (*number >= c->motions.count || c->motions.items[*number].frame != frame) {
        *number = c->motions.count;
        if (!MK_PUSH(c->job, &c->scratch, &c->motions, (motion){.frame = frame}))
            return false;
    }
    MK_X_EACH_CHILD(r, animation, child)
    {
        uint32_t keys = mk_x_resolve(r, child, MK_X_KEYS);
        if (keys != MK_NONE && !read_keys(c, keys, &c->motions.items[*number]))
            return false;
    }
    return true;
}

// Every copy of a frame moves.
static bool add_tracks(clip_reader *c, const motion *from)
{
    const mk_x_indices *nodes = &c->reader->results[from->frame].nodes;
    for (int channel = 0; channel < CHANNELS; channel++) {
        mk_track track = {.channel = (mk_channel)channel, .curve = from->curves[channel]};
        if (!mk_x_spend(c->reader, (double)nodes->count * (sizeof track + (double)track.curve.key_count)))
            return false;
        for (uint32_t i = 0; track.curve.key_count && i < nodes->count; i++) {
            track.target = nodes->items[i];
            if (!MK_PUSH(c->job, &c->clip->shared.pool, &c->clip->tracks, track))
                return false;
        }
    }
    return true;
}

static bool fill_clip(clip_reader *c, uint32_t set)
{
    const mk_x_reader *r = c->reader;
    c->motions.count = 0;
    MK_X_EACH_CHILD(r, set, child)
    {
        uint32_t animation = mk_x_resolve(r, child, MK_X_ANIMATION);
        if (animation == MK_NONE || (set == 0 && r->results[animation].referenced))
            continue;
        r->results[animation].referenced = true;
        if (!mk_x_visit(c->reader, animation) || !read_animation(c, animation))
            return false;
    }
    for (uint32_t i = 0; i < c->motions.count; i++)
        if (!add_tracks(c, &c->motions.items[i]))
            return false;
    c->clip->frame_rate =
        c->ticks_per_second > 1 && c->ticks_per_second <= FASTEST_FRAME_RATE ? c->ticks_per_second : 0;
    return true;
}

static bool read_set(clip_reader *c, uint32_t set)
{
    const char *name = mk_x_scene_name(c->reader, set);
    char numbered[32];
    mk_print(numbered, sizeof numbered, "animation_%u", c->reader->scene->clips.count);
    c->clip = name ? mk_clip_begin(c->job, name[0] ? name : numbered) : NULL;
    bool filled = c->clip && fill_clip(c, set);
    return mk_scene_push_clip(c->job, c->reader->scene, mk_clip_finished(c->job, c->clip)) != MK_NONE &&
           filled;
}

// The ticks a second that the object declares; 0 if it does not.
static double declared_ticks(const mk_x_object *object)
{
    bool given = object->kind == MK_X_TICKS && object->numbers.count;
    return given && object->numbers.items[0] >= 1 && object->numbers.items[0] <= UINT32_MAX
               ? object->numbers.items[0]
               : 0;
}

// For the sets that come before any declaration.
static double first_ticks(const mk_x_reader *r)
{
    double declared = 0, asked = r->request->options->ticks_per_second;
    for (uint32_t i = 0; declared == 0 && i < r->document.objects.count; i++)
        declared = declared_ticks(mk_x_object_at(r, i));
    mk_at(r->job, NULL, 0);
    if (declared == 0 && asked <= 0)
        mk_warn(r->job, "timing-guessed",
                "the file has no AnimTicksPerSecond, so %d is assumed; if clips are too short, pass "
                "--ticks-per-second 30",
                MK_X_DEFAULT_TICKS);
    if (declared > 0 && asked > 0 && asked != declared)
        mk_warn(r->job, "option-ignored",
                "the file declares %g ticks a second; --ticks-per-second is only for files that do not",
                declared);
    return declared > 0 ? declared : asked > 0 ? asked : MK_X_DEFAULT_TICKS;
}

static bool has_loose_animations(const mk_x_reader *r)
{
    MK_X_EACH_CHILD(r, 0, child)
    {
        if (mk_x_object_at(r, child)->kind == MK_X_ANIMATION && !r->results[child].referenced)
            return true;
    }
    return false;
}

static bool read_sets(clip_reader *c)
{
    const mk_x_reader *r = c->reader;
    double first = 0;
    double declared = 0; // most recently
    for (uint32_t i = 0; i < r->document.objects.count; i++) {
        const mk_x_object *object = mk_x_object_at(r, i);
        if (declared_ticks(object) > 0)
            declared = declared_ticks(object);
        if (object->kind != MK_X_ANIMATION_SET)
            continue;
        if (first == 0)
            first = first_ticks(r);
        c->ticks_per_second = declared > 0 ? declared : first;
        if (!read_set(c, i))
            return false;
    }
    // The oldest files have animations and no set: the root stands in for one.
    if (!has_loose_animations(r))
        return true;
    c->ticks_per_second = first > 0 ? first : first_ticks(r);
    return read_set(c, 0);
}

bool mk_x_read_clips(mk_x_reader *r)
{
    clip_reader c = {.reader = r, .job = r->job, .scratch = mk_pool_make(r->job)};
    c.motion_numbers = MK_NEW(r->job, &c.scratch, uint32_t, r->document.objects.count);
    bool read = c.motion_numbers && read_sets(&c);
    mk_pool_free(&c.scratch);
    mk_at(r->job, NULL, 0);
    if (read && c.orphan_count)
        mk_warn(r->job, "reference-broken",
                "%u animations are for frames that the file lacks, such as '%s', and are left out",
                c.orphan_count, c.first_orphan);
    return read;
}
