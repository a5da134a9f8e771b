#include "format/visibility.h"

static bool shows(uint8_t own, bool parent_shows)
{
    return own == MK_AS_PARENT ? parent_shows : own == MK_SHOWN;
}

bool mk_inherit_visibility(mk_job *job, mk_pool *pool, mk_visibility_keys keys, double *bytes,
                           mk_visibility_track *track)
{
    if (keys.count == 0 || (keys.count == 1 && keys.values[0] == MK_AS_PARENT))
        return true;
    *bytes += sizeof(double) * ((double)keys.count + track->switch_count);
    if (!mk_within_limit(job, MK_LIMIT_INFLATED_BYTES, *bytes))
        return false;
    const mk_visibility_track parent = *track;
    bool parent_shows = parent.shown_at_first;
    bool shown = track->shown_at_first = shows(keys.values[0], parent_shows);
    MK_ARRAY(double) switches = {0};
    for (uint32_t key = 1, passed = 0; key < keys.count || passed < parent.switch_count;) {
        double time = fmin(key < keys.count ? keys.times[key] : INFINITY,
                           passed < parent.switch_count ? parent.switches[passed] : INFINITY);
        while (key < keys.count && !(keys.times[key] > time + MK_FRAME_SLACK))
            key++;
        for (; passed < parent.switch_count && !(parent.switches[passed] > time + MK_FRAME_SLACK); passed++)
            parent_shows = !parent_shows;
        if (shown == shows(keys.values[key - 1], parent_shows))
            continue;
        shown = !shown;
        if (!MK_PUSH(job, pool, &switches, time))
            return false;
    }
    track->switches = switches.items;
    track->switch_count = switches.count;
    return true;
}
