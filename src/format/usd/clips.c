// `active` says which clip plays from which time, and `times` maps the stage's time to the clips' by straight
// lines. An attribute gets a sample wherever a clip has one, a clip starts, or that map bends.
#include "format/usd/clips.h"

#include "base/text.h"
#include "base/warning.h"
#include "scene/frames.h"

// In time codes: how long before a jump in `times` the earlier side is sampled.
#define BEFORE_A_JUMP 0.01

typedef enum setting {
    ASSETS,
    TEMPLATE,
    PRIM_PATH,
    MANIFEST,
    ACTIVE,
    TIMES,
    FIRST,
    LAST,
    STRIDE,
    LEAD,
    BRIDGES_GAPS,
    SETTINGS
} setting;

static const char *const KEYS[SETTINGS] = {"assetPaths",
                                           "templateAssetPath",
                                           "primPath",
                                           "manifestAssetPath",
                                           "active",
                                           "times",
                                           "templateStartTime",
                                           "templateEndTime",
                                           "templateStride",
                                           "templateActiveOffset",
                                           "interpolateMissingClipValues"};

typedef struct pair {
    double time, value;
} pair;

typedef MK_ARRAY(pair) pairs;

typedef struct mk_usd_clips {
    mk_usd_datum settings[SETTINGS];
    bool is_open, bridges_gaps;
    const mk_usd_layer *manifest;
    MK_ARRAY(const mk_usd_layer *) layers; // NULL for one that is absent
    pairs active, times;
} mk_usd_clips;

// Each setting is the strongest that these give. `*declarer` names the files, or is NULL if none does.
static void find_settings(const mk_usd_opinion *opinions, uint32_t count, const char *name,
                          mk_usd_clips *clips, const mk_usd_opinion **declarer)
{
    *declarer = NULL;
    for (uint32_t i = count; i-- > 0;) {
        mk_usd_datum sets = mk_usd_strongest(&opinions[i], 1, NULL, MK_USD_CLIPS);
        const mk_usd_value *set = mk_usd_entry(sets.value, name);
        for (setting s = 0; set && s < SETTINGS; s++) {
            const mk_usd_value *value = mk_usd_entry(set, KEYS[s]);
            clips->settings[s] = value ? (mk_usd_datum){sets.layer, value} : clips->settings[s];
            *declarer = value && s <= TEMPLATE ? &opinions[i] : *declarer;
        }
    }
}

bool mk_usd_add_clips(mk_usd_loader *loader, mk_usd_opinions *opinions, uint32_t first, uint32_t count)
{
    mk_usd_opinions added = {0};
    const mk_usd_opinion *fellows = opinions->items + first, *declarer;
    for (uint32_t i = 0; i < count; i++) {
        const mk_usd_value *sets = mk_usd_strongest(&fellows[i], 1, NULL, MK_USD_CLIPS).value;
        for (uint32_t s = 0; mk_usd_is(sets, MK_USD_DICTIONARY) && s < sets->count; s++) {
            mk_usd_clips *clips =
                mk_usd_spend(loader, 8.0 * count * sets->count) ? MK_USD_NEW(loader, mk_usd_clips, 1) : NULL;
            if (!clips)
                return false;
            find_settings(fellows, count, sets->keys[s], clips, &declarer);
            mk_usd_opinion made = fellows[i];
            made.clips = clips;
            made.clip_path = mk_usd_text(clips->settings[PRIM_PATH].value);
            made.chosen_sets = UINT64_MAX;
            if (declarer == &fellows[i] && !MK_PUSH(loader->job, loader->pool, &added, made))
                return false;
        }
    }
    for (uint32_t i = 0; i < added.count; i++)
        if (!mk_usd_insert_opinion(loader, opinions, added.items[i]))
            return false;
    return true;
}

// Sorted, with those of one time in the file's order.
static bool read_pairs(mk_usd_loader *loader, mk_usd_datum datum, pairs *out)
{
    uint32_t count;
    double *numbers = mk_usd_numbers(loader->job, loader->pool, datum, MK_USD_AS_DOUBLES, &count);
    if (!numbers || !mk_usd_spend(loader, 16.0 * count))
        return false;
    for (size_t i = 0; i < count / 2; i++) {
        pair next = {numbers[2 * i], numbers[2 * i + 1]};
        if (!isfinite(next.time) || !isfinite(next.value))
            return mk_usd_damaged(loader->job, datum.layer, "a time of its value clips is not a number");
        if (!MK_PUSH(loader->job, loader->pool, out, next))
            return false;
        size_t at = i;
        for (; at > 0 && out->items[at - 1].time > next.time; at--)
            out->items[at] = out->items[at - 1];
        out->items[at] = next;
        if (!mk_usd_spend(loader, (double)(i - at)))
            return false;
    }
    return true;
}

static bool open_listed(mk_usd_files *files, mk_usd_clips *clips)
{
    mk_usd_loader *loader = files->loader;
    mk_usd_datum assets = clips->settings[ASSETS];
    for (uint32_t i = 0; i < mk_usd_list_count(assets.value); i++) {
        const mk_usd_layer *layer;
        if (!mk_usd_require_layer(files, assets.layer, mk_usd_text(&assets.value->items[i]), &layer) ||
            !MK_PUSH(loader->job, loader->pool, &clips->layers, layer))
            return false;
    }
    if (!read_pairs(loader, clips->settings[ACTIVE], &clips->active) ||
        !read_pairs(loader, clips->settings[TIMES], &clips->times))
        return false;
    for (uint32_t i = 0; i < clips->active.count; i++)
        if (clips->active.items[i].value < 0 || clips->active.items[i].value >= clips->layers.count)
            return mk_usd_damaged(loader->job, assets.layer, "value clip %g is made active, but there are %u",
                                  clips->active.items[i].value, clips->layers.count);
    return true;
}

// "fluid.###.usd", or "fluid.###.##.usd" for times between frames.
static const char *fill_template(mk_usd_loader *loader, const char *pattern, double time)
{
    const char *whole = pattern + strcspn(pattern, "#"), *rest = whole + strspn(whole, "#");
    int digits = (int)(rest - whole), decimals = *rest == '.' ? (int)strspn(rest + 1, "#") : 0;
    int extra = decimals ? decimals + 1 : 0;
    return mk_format(loader->job, loader->pool, "%.*s%0*.*f%s", (int)(whole - pattern), pattern,
                     digits + extra, decimals, decimals ? time : trunc(time), rest + extra);
}

static bool open_numbered(mk_usd_files *files, mk_usd_clips *clips)
{
    mk_job *job = files->loader->job;
    mk_pool *pool = files->loader->pool;
    mk_usd_datum pattern = clips->settings[TEMPLATE];
    double first = mk_usd_number(job, clips->settings[FIRST], 0),
           last = mk_usd_number(job, clips->settings[LAST], 0);
    double stride = mk_usd_number(job, clips->settings[STRIDE], 1),
           lead = mk_usd_number(job, clips->settings[LEAD], 0);
    if (stride <= 0 || last < first)
        return mk_usd_damaged(job, pattern.layer, "the template of its value clips does not run forwards");
    double count = floor((last - first) / stride + 1e-6) + 1;
    bool opened = mk_check_name_length(job, strlen(mk_usd_text(pattern.value))) &&
                  mk_within_limit(job, MK_LIMIT_FRAMES, count);
    for (uint32_t i = 0; opened && i < count; i++) {
        double time = first + i * stride;
        const char *asset = fill_template(files->loader, mk_usd_text(pattern.value), time);
        const mk_usd_layer *layer = NULL;
        opened = asset && mk_usd_open_layer(files, pattern.layer, asset, &layer) &&
                 (!layer || (MK_PUSH(job, pool, &clips->active, (pair){time + lead, clips->layers.count}) &&
                             MK_PUSH(job, pool, &clips->times, (pair){time, time}) &&
                             MK_PUSH(job, pool, &clips->layers, layer)));
    }
    if (opened && clips->layers.count < count)
        mk_warn_in(job, "frames-absent", pattern.layer->path,
                   "only %u of the %.0f value clips '%s' were found", clips->layers.count, count,
                   mk_usd_text(pattern.value));
    return opened;
}

static bool open_clips(mk_usd_files *files, mk_usd_clips *clips)
{
    mk_usd_datum manifest = clips->settings[MANIFEST];
    clips->is_open = true;
    clips->bridges_gaps = mk_usd_number(files->loader->job, clips->settings[BRIDGES_GAPS], 0) != 0;
    return (!*mk_usd_text(manifest.value) ||
            mk_usd_require_layer(files, manifest.layer, manifest.value->text, &clips->manifest)) &&
           (clips->settings[ASSETS].value ? open_listed : open_numbered)(files, clips);
}

typedef struct collector {
    mk_usd_loader *loader;
    const mk_usd_clips *clips;
    mk_usd_samples *samples;
    mk_usd_retiming retiming; // from the declaring layer's time to the stage's
    // The clip at hand, and when it plays.
    mk_usd_datum given;
    double from, until;
    pair start;    // when it is made active, and its own time then
    uint32_t knot; // the last of `times` up to that
} collector;

// `names` is the path of a prim, with a NUL for each slash.
static uint32_t find_attribute(const mk_usd_layer *layer, const char *names, size_t length,
                               const char *attribute)
{
    uint32_t spec = layer ? 0 : MK_NONE;
    for (size_t at = 1; at < length; at += strlen(names + at) + 1)
        spec = mk_usd_child_spec(layer, spec, names + at, false);
    return mk_usd_child_spec(layer, spec, attribute, true);
}

static bool add_sample(collector *c, double time, mk_usd_sample sample)
{
    mk_usd_samples *all = c->samples;
    return (all->times.count > 0 && time <= all->times.items[all->times.count - 1]) ||
           (mk_usd_spend(c->loader, sizeof time + sizeof sample) &&
            MK_PUSH(c->loader->job, c->loader->pool, &all->times, time) &&
            MK_PUSH(c->loader->job, c->loader->pool, &all->values, sample));
}

static bool add_clip_sample(collector *c, pair at)
{
    const mk_usd_value *given = c->given.value;
    mk_frame_blend blend = mk_frames_around(given->codes, given->count, at.value);
    mk_usd_sample sample = {
        .datum = {c->given.layer, &given->items[blend.share > 1 - 1e-6f ? blend.second : blend.first]}};
    if (blend.share >= 1e-6f && blend.share <= 1 - 1e-6f)
        sample = (mk_usd_sample){sample.datum, &given->items[blend.second], blend.share};
    return at.time < c->from || at.time >= c->until || add_sample(c, at.time, sample);
}

// Times come in order, and the clip's start takes its place among them.
static bool sample_clip(collector *c, double time, double clip_time)
{
    return (time < c->start.time || add_clip_sample(c, c->start)) &&
           add_clip_sample(c, (pair){time, clip_time});
}

static double value_between(pair a, pair b, double time)
{
    return b.time > a.time ? a.value + (b.value - a.value) * (time - a.time) / (b.time - a.time) : b.value;
}

// The clip's own samples, where `a` to `b` maps the stage's time to its time.
static bool sample_span(collector *c, pair a, pair b)
{
    const mk_usd_value *given = c->given.value;
    double slope = (b.value - a.value) / (b.time - a.time);
    uint32_t low = mk_last_time_reached(given->codes, given->count, fmin(a.value, b.value));
    uint32_t high = mk_last_time_reached(given->codes, given->count, fmax(a.value, b.value));
    for (uint32_t i = low; slope != 0 && i <= high; i++) {
        double code = given->codes[slope > 0 ? i : high - (i - low)],
               time = a.time + (code - a.value) / slope;
        if (time > a.time && time < b.time && !sample_clip(c, time, code))
            return false;
    }
    return mk_usd_spend(c->loader, 1.0 + high - low);
}

static bool sample_mapped(collector *c)
{
    const pair *knots = c->clips->times.items;
    uint32_t count = c->clips->times.count;
    while (c->knot + 1 < count && knots[c->knot + 1].time <= c->start.time)
        c->knot++;
    c->start.value = value_between(knots[c->knot], knots[MK_MIN(c->knot + 1, count - 1)],
                                   fmax(c->start.time, knots[0].time));
    bool added = true;
    for (uint32_t k = isinf(c->from) ? 0 : c->knot; added && k < count && knots[k].time <= c->until; k++) {
        bool is_last = k + 1 == count, jumps = !is_last && knots[k + 1].time == knots[k].time;
        double time = knots[k].time - (jumps ? BEFORE_A_JUMP : 0);
        added = sample_clip(c, time,
                            jumps && k > 0 ? value_between(knots[k - 1], knots[k], time) : knots[k].value) &&
                (jumps || is_last || sample_span(c, knots[k], knots[k + 1]));
    }
    return added && add_clip_sample(c, c->start);
}

// With no `times` a clip keeps the stage's own time, whatever offsets lie between.
static bool sample_unmapped(collector *c)
{
    const mk_usd_value *given = c->given.value;
    bool added = mk_usd_spend(c->loader, given->count);
    c->start.value = mk_usd_retime(c->retiming, c->start.time);
    for (uint32_t i = 0; added && i < given->count; i++)
        added = sample_clip(c, (given->codes[i] - c->retiming.offset) / c->retiming.scale, given->codes[i]);
    return added && add_clip_sample(c, c->start);
}

bool mk_usd_clip_samples(mk_usd_files *files, const mk_usd_opinion *opinion, const char *attribute,
                         mk_usd_samples *samples)
{
    mk_usd_clips *clips = opinion->clips;
    char *names = (char *)mk_usd_join(files->loader, opinion->clip_path, "", "");
    if (!names || (!clips->is_open && !open_clips(files, clips)))
        return false;
    size_t length = strlen(names);
    for (size_t i = 0; i < length; i++)
        names[i] = (char)(names[i] == '/' ? '\0' : names[i]);
    uint32_t declared = find_attribute(clips->manifest, names, length, attribute);
    if (clips->manifest && declared == MK_NONE)
        return true;
    mk_usd_sample fallback = {
        .datum = {clips->manifest, mk_usd_field_of(clips->manifest, declared, MK_USD_DEFAULT)}};
    collector c = {
        .loader = files->loader, .clips = clips, .samples = samples, .retiming = mk_usd_retiming_of(opinion)};
    bool added = mk_usd_spend(c.loader, 8.0 * clips->active.count), any = false;
    for (uint32_t i = 0; added && i < clips->active.count; i++) {
        pair active = clips->active.items[i];
        const mk_usd_layer *layer = clips->layers.items[(uint32_t)active.value];
        c.given =
            (mk_usd_datum){layer, mk_usd_field_of(layer, find_attribute(layer, names, length, attribute),
                                                  MK_USD_TIME_SAMPLES)};
        c.start.time = active.time;
        c.from = i == 0 ? -INFINITY : active.time;
        c.until = i + 1 < clips->active.count ? clips->active.items[i + 1].time : INFINITY;
        bool has_samples = mk_usd_is(c.given.value, MK_USD_SAMPLES) && c.given.value->count > 0;
        any |= has_samples;
        added = has_samples ? (clips->times.count > 0 ? sample_mapped : sample_unmapped)(&c)
                            : clips->bridges_gaps || !layer || add_sample(&c, active.time, fallback);
    }
    if (!any)
        samples->times.count = samples->values.count = 0;
    return added;
}
