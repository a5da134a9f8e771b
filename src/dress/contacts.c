// A point is planted while it keeps still on the ground, at any height, so that stairs count. A toe that is
// on the floor and bears the weight is planted even as it skates, as it does in poor captures and in runs.
// Under a clip that walks in place the ground moves: its velocity is the median of the toes' while they are
// at their lowest. Lengths are in legs, so one set of thresholds suits every body.
#include "dress/contacts.h"

#include "dress/motion.h"

static const float speed_window = 0.02f; // seconds either side of a step, to average a capture's jitter
static const float still_speed = 0.2f;   // legs a second
static const float uneven_pace = 0.3f;   // how far a cycle strays from the ground's speed, as a share of it
static const float skid = 0.1f; // how fast a runner's foot still slips, as a share of the clip's travel
static const float shortest_contact = 0.05f; // seconds; a foot also stops for an instant as it turns back
static const float shortest_swing = 0.12f;   // seconds; anything less is noise...
static const float stepping_factor = 4;      // ...unless it is this many times too fast
static const float settling_time = 0.1f;     // for this long around a contact, the foot may be moving...
static const float settling_factor = 2.5f;   // ...this many times as fast
static const float low_height = 0.03f;       // legs above a point's lowest
static const float skating_speed = 1;        // legs a second; a foot that swings is faster

// For each step from one time to the next.
static mk_vec3 *velocities_of(mk_job *job, mk_pool *pool, const mk_foot_paths *paths, const mk_vec3 *points)
{
    const float *times = paths->times;
    mk_vec3 *velocities = MK_NEW(job, pool, mk_vec3, paths->count - 1);
    for (uint32_t k = 0, first = 0, last = 1; velocities && k + 1 < paths->count; k++) {
        while (times[first] < times[k] - speed_window)
            first++;
        while (last + 1 < paths->count && times[last + 1] <= times[k + 1] + speed_window)
            last++;
        if (times[last] > times[first])
            velocities[k] = mk_scale(mk_sub(points[last], points[first]), 1 / (times[last] - times[first]));
    }
    return velocities;
}

static float travel_speed(const mk_foot_paths *paths)
{
    uint32_t last = paths->count - 1;
    mk_vec3 way = {0, 0, 0};
    for (int side = 0; side < 2; side++)
        way = mk_add(way, mk_sub(paths->points[side][MK_ANKLE][last], paths->points[side][MK_ANKLE][0]));
    float duration = paths->times[last] - paths->times[0];
    return duration > 0 ? mk_length(way) / (2 * duration) : 0;
}

// Not the very lowest, which may be a calibration pose in the first frame.
static float low_level(const mk_foot_paths *paths, int side, float *scratch)
{
    for (uint32_t k = 0; k < paths->count; k++)
        scratch[k] = paths->points[side][MK_TOE][k].y;
    return mk_quantile(scratch, paths->count, 0.05f) + low_height * paths->leg_length;
}

static bool find_ground_velocity(mk_job *job, mk_pool *pool, const mk_foot_paths *paths,
                                 mk_vec3 *velocities[2][MK_FOOT_POINTS], mk_vec3 *ground)
{
    size_t most = 2 * (size_t)paths->count;
    mk_vec3 *steps = MK_NEW_RAW(job, pool, mk_vec3, most);
    float *xs = MK_NEW_RAW(job, pool, float, most), *zs = MK_NEW_RAW(job, pool, float, most);
    float *heights = MK_NEW_RAW(job, pool, float, paths->count);
    if (!steps || !xs || !zs || !heights)
        return false;
    uint32_t count = 0;
    for (int side = 0; side < 2; side++) {
        const mk_vec3 *toes = paths->points[side][MK_TOE];
        float low = low_level(paths, side, heights);
        for (uint32_t k = 0; k + 1 < paths->count; k++) {
            steps[count] = velocities[side][MK_TOE][k];
            xs[count] = steps[count].x;
            zs[count] = steps[count].z;
            count += toes[k].y <= low && toes[k + 1].y <= low;
        }
    }
    *ground = mk_v3(0, 0, 0);
    if (count == 0)
        return true;
    mk_vec3 median = {mk_quantile(xs, count, 0.5f), 0, mk_quantile(zs, count, 0.5f)};
    // Feet also skid under a body that travels, and shuffle all ways in a dance.
    uint32_t agreeing = 0;
    for (uint32_t i = 0; i < count; i++)
        agreeing += mk_dot(steps[i], median) > 0.25f * mk_dot(median, median);
    if (3 * agreeing > 2 * count &&
        mk_length(median) > fmaxf(still_speed * paths->leg_length, 2 * travel_speed(paths)))
        *ground = median;
    return true;
}

// The steps' `speeds` are over the ground, as shares of the most that counts as still.
static void mark_planted(const mk_foot_paths *paths, const float *speeds, bool *planted)
{
    const float *times = paths->times;
    uint32_t end = paths->count - 2;
    for (uint32_t start = 0; start <= end; start++) {
        if (!(speeds[start] < 1))
            continue;
        uint32_t stop = start;
        while (stop < end && speeds[stop + 1] < 1)
            stop++;
        uint32_t first = start, last = stop;
        while (first > 0 && !planted[first - 1] && speeds[first - 1] < settling_factor &&
               times[start] - times[first - 1] <= settling_time)
            first--;
        while (last < end && speeds[last + 1] >= 1 && speeds[last + 1] < settling_factor &&
               times[last + 2] - times[stop + 1] <= settling_time)
            last++;
        // One that the clip's end cuts short may go on in the next lap.
        bool lasts = times[last + 1] - times[first] >= shortest_contact;
        for (uint32_t k = first; k <= last && (lasts || start == 0 || stop == end); k++)
            planted[k] = true;
        start = stop;
    }
}

static void close_gaps(const mk_foot_paths *paths, const float *speeds, bool *planted)
{
    for (uint32_t k = 0, lifted = MK_NONE; k + 1 < paths->count; k++) {
        if (!planted[k] && speeds[k] > stepping_factor)
            lifted = MK_NONE;
        if (!planted[k])
            continue;
        if (lifted != MK_NONE && paths->times[k] - paths->times[lifted] < shortest_swing)
            memset(planted + lifted, true, k - lifted);
        lifted = k + 1;
    }
}

// The slower foot bears the weight.
static void excuse_skating(const mk_foot_paths *grounded, int side, float low,
                           mk_vec3 *velocities[2][MK_FOOT_POINTS], mk_vec3 ground, float most, float *speeds)
{
    const mk_vec3 *toes = grounded->points[side][MK_TOE];
    for (uint32_t k = 0; k + 1 < grounded->count; k++) {
        float own = mk_distance(velocities[side][MK_TOE][k], ground);
        float other = fminf(mk_distance(velocities[1 - side][MK_TOE][k], ground),
                            mk_distance(velocities[1 - side][MK_ANKLE][k], ground));
        if (fmaxf(toes[k].y, toes[k + 1].y) <= low && own < fminf(other, most))
            speeds[k] = fminf(speeds[k], 0.9f);
    }
}

bool mk_find_contacts(mk_job *job, mk_pool *pool, const mk_foot_paths *paths, const mk_foot_paths *grounded,
                      float toe_height, mk_contacts *contacts)
{
    mk_vec3 *velocities[2][MK_FOOT_POINTS];
    for (int side = 0; side < 2; side++)
        for (int point = 0; point < MK_FOOT_POINTS; point++) {
            velocities[side][point] = velocities_of(job, pool, paths, paths->points[side][point]);
            contacts->planted[side][point] = MK_NEW(job, pool, bool, paths->count);
        }
    float *speeds = MK_NEW_RAW(job, pool, float, paths->count);
    if (mk_job_failed(job) || !find_ground_velocity(job, pool, paths, velocities, &contacts->ground_velocity))
        return false;

    float still = still_speed * paths->leg_length;
    float slack = uneven_pace * mk_length(contacts->ground_velocity) + skid * travel_speed(paths);
    float *lows = contacts->low_toes;
    for (int side = 0; side < 2; side++)
        lows[side] = fminf(low_level(grounded, side, speeds), toe_height);
    for (int side = 0; side < 2; side++)
        for (int point = 0; point < MK_FOOT_POINTS; point++) {
            for (uint32_t k = 0; k + 1 < paths->count; k++)
                speeds[k] =
                    (mk_distance(velocities[side][point][k], contacts->ground_velocity) - slack) / still;
            if (point == MK_TOE)
                excuse_skating(grounded, side, lows[side], velocities, contacts->ground_velocity,
                               skating_speed * paths->leg_length + slack, speeds);
            mark_planted(paths, speeds, contacts->planted[side][point]);
            close_gaps(paths, speeds, contacts->planted[side][point]);
        }
    return true;
}
