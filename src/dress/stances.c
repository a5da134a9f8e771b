// The offset undoes the toe's slip while that is planted, and else the ankle's, so the foot still rolls. Over
// a stance it averages zero, which changes the motion least.
#include "dress/stances.h"

static const float fade_time = 0.25f;   // seconds
static const float most_offset = 0.25f; // legs; past this the foot is being dragged, and follows
static const float drift_speed = 0.2f;  // legs a second; up or down any faster, a toe is landing or leaving

enum {
    LAPS = 3 // a loop is worked out between two copies of itself, so that its ends still meet
};

// What a foot does from one key to the next.
typedef struct foot_step {
    double time; // of the first of the two
    bool planted;
    mk_vec3 slip;
} foot_step;

static foot_step step_at(const mk_stances *stances, uint32_t k)
{
    const mk_foot_paths *paths = stances->paths;
    int point = stances->contacts->planted[stances->side][MK_TOE][k] ? MK_TOE : MK_ANKLE;
    const mk_vec3 *path = paths->points[stances->side][point];
    float seconds = paths->times[k + 1] - paths->times[k];
    float most_rise = point == MK_TOE && stances->toe_bends ? drift_speed * paths->leg_length * seconds : 0;
    mk_vec3 slip = mk_add_scaled(mk_sub(path[k + 1], path[k]), stances->contacts->ground_velocity, -seconds);
    slip.y = fminf(fmaxf(slip.y, -most_rise), most_rise);
    return (foot_step){paths->times[k], stances->contacts->planted[stances->side][point][k], slip};
}

static void hold_stance(const foot_step *steps, uint32_t first, uint32_t last, float most, mk_vec3 *offsets)
{
    mk_vec3 sum = offsets[first] = mk_v3(0, 0, 0);
    for (uint32_t k = first; k < last; k++) {
        offsets[k + 1] = mk_sub(offsets[k], steps[k].slip);
        sum = mk_add(sum, offsets[k + 1]);
    }
    for (uint32_t k = first; k <= last; k++) {
        mk_vec3 offset = mk_add_scaled(offsets[k], sum, -1 / (float)(last - first + 1));
        offsets[k] = mk_clamp_length(offset, most);
    }
}

// From 1 at no time to 0 at `span`, level at both ends.
static float fade(double time, double span)
{
    double left = time < span ? 1 - time / span : 0;
    return (float)(left * left * (3 - 2 * left));
}

// `first` and `last` are held by stances, unless the clip begins or ends in this swing; then they are zero.
static void fade_swing(const foot_step *steps, uint32_t first, uint32_t last, mk_vec3 *offsets)
{
    double span = fmin(steps[last].time - steps[first].time, fade_time);
    for (uint32_t k = first + 1; k < last; k++)
        offsets[k] = mk_add_scaled(mk_scale(offsets[first], fade(steps[k].time - steps[first].time, span)),
                                   offsets[last], fade(steps[last].time - steps[k].time, span));
}

// The key at which the stance or swing that begins at `first` ends.
static uint32_t end_of_phase(const foot_step *steps, uint32_t first, uint32_t count)
{
    uint32_t last = first + 1;
    while (last < count && steps[last].planted == steps[first].planted)
        last++;
    return last;
}

// How far the toe moves over the ground while it is down, with these offsets or none.
static float slide(const mk_stances *stances, const mk_vec3 *offsets)
{
    const mk_foot_paths *paths = stances->paths;
    const mk_vec3 *toes = paths->points[stances->side][MK_TOE];
    float sum = 0;
    for (uint32_t k = 0; k + 1 < paths->count; k++) {
        if (fmaxf(toes[k].y, toes[k + 1].y) > stances->contacts->low_toes[stances->side] &&
            !step_at(stances, k).planted)
            continue;
        mk_vec3 step = mk_add_scaled(mk_sub(toes[k + 1], toes[k]), stances->contacts->ground_velocity,
                                     paths->times[k] - paths->times[k + 1]);
        step = offsets ? mk_add(step, mk_sub(offsets[k + 1], offsets[k])) : step;
        sum += sqrtf(step.x * step.x + step.z * step.z);
    }
    return sum;
}

const mk_vec3 *mk_hold_stances(mk_job *job, mk_pool *pool, const mk_stances *stances)
{
    const mk_foot_paths *paths = stances->paths;
    uint32_t lap = paths->count - 1, laps = stances->loops ? LAPS : 1, count = laps * lap;
    foot_step *steps = MK_NEW(job, pool, foot_step, (size_t)count + 1);
    mk_vec3 *offsets = MK_NEW(job, pool, mk_vec3, (size_t)count + 1);
    if (!steps || !offsets)
        return NULL;
    for (uint32_t k = 0; k <= count; k++) {
        uint32_t laps_done = k / lap;
        steps[k] = step_at(stances, k % lap);
        steps[k].time += laps_done * (double)paths->times[lap];
    }
    for (uint32_t k = 0; k < count; k = end_of_phase(steps, k, count))
        if (steps[k].planted)
            hold_stance(steps, k, end_of_phase(steps, k, count), most_offset * paths->leg_length, offsets);
    for (uint32_t k = 0; k < count; k = end_of_phase(steps, k, count))
        if (!steps[k].planted)
            fade_swing(steps, k, end_of_phase(steps, k, count), offsets);

    offsets += (size_t)(laps / 2) * lap;
    // A foot that never lifts may have crept over a lap.
    mk_vec3 creep = stances->loops ? mk_sub(offsets[lap], offsets[0]) : mk_v3(0, 0, 0);
    for (uint32_t k = 0; k <= lap; k++)
        offsets[k] = mk_add_scaled(offsets[k], creep, 0.5f - (float)k / (float)lap);
    // A foot that is dragged along the floor must make up there for being held.
    if (slide(stances, offsets) > slide(stances, NULL) + 1e-3f * paths->leg_length)
        memset(offsets, 0, paths->count * sizeof *offsets);
    return offsets;
}
