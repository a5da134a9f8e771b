#include "load/dressing.h"

#include "base/output.h"
#include "base/path.h"
#include "base/text.h"
#include "base/warning.h"
#include "dress/dress.h"
#include "load/load.h"
#include "ops/clip_span.h"
#include "ops/select.h"

#include <string.h>

typedef struct dressing {
    mk_job *job;
    mk_pool pool;
    const mk_load_options *options;
    mk_wearer wearer;
    uint32_t first_prop; // among the instances
    mk_bone_map shared_map, record;
} dressing;

static bool read_map(dressing *d, const char *path, mk_bone_map *map)
{
    mk_bytes raw, text;
    map->file = path;
    const char *outer = mk_job_enter_file(d->job, path);
    mk_source_list *outer_list = d->job->files_read;
    d->job->files_read = &d->wearer.scene->sources;
    bool read = mk_read_file(d->job, &d->pool, path, &raw) &&
                mk_decode_text(d->job, &d->pool, raw, NULL, &text) &&
                mk_parse_bone_map(d->job, &d->pool, text, map);
    d->job->files_read = outer_list;
    mk_job_enter_file(d->job, outer);
    return read;
}

static mk_fitting fitting_for(dressing *d, const mk_addition *addition, mk_bone_map *map)
{
    const mk_load_options *options = d->options;
    return (mk_fitting){.options = {.match = options->match,
                                    .fit = options->fit,
                                    .retarget = options->retarget,
                                    .bone = addition->bone,
                                    .grip_offset = addition->grip_offset,
                                    .grip_degrees = addition->grip_degrees,
                                    .grip_scale = addition->grip_scale,
                                    .grip = addition->grip,
                                    .lock_feet = options->lock_feet,
                                    .on_pairing = options->on_pairing,
                                    .user = options->user},
                        .map = map->file ? map : NULL,
                        .record = options->write_bone_map ? &d->record : NULL,
                        .record_pool = &d->pool};
}

static bool add_file(dressing *d, const char *path, mk_addition_kind kind, const mk_fitting *fitting,
                     bool in_folder)
{
    mk_job *job = d->job;
    const char *stem = mk_path_stem(job, &d->pool, path);
    // Only the model is brought near: a prop is held by its own origin.
    mk_load_options in_place = *d->options;
    in_place.origin = MK_ORIGIN_KEEP;
    mk_scene *other = stem ? mk_load_file(job, path, NULL, &in_place) : NULL;
    if (!other)
        return false;
    const char *outer = mk_job_enter_file(job, path);
    bool added = true;
    if (kind == MK_WEAR)
        added = mk_wear(job, &d->wearer, other, fitting);
    else if (kind == MK_ATTACH)
        added = mk_attach(job, &d->wearer, other, stem, &fitting->options);
    else if (in_folder && mk_lendable_clips(other) == 0)
        mk_warn(job, "clips-absent", "it has no clips, and is skipped");
    else
        added = mk_settle_clip_spans(job, other, d->options->all_keys) &&
                mk_borrow_clips(job, &d->wearer, other, stem, fitting);
    mk_job_enter_file(job, outer);
    mk_scene_destroy(other);
    return added;
}

static bool add_folder(dressing *d, const char *folder, const mk_fitting *fitting)
{
    const char **names = NULL;
    uint32_t count = 0, clips_before = d->wearer.scene->clips.count;
    if (!mk_list_folder(d->job, &d->pool, folder, &names, &count))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        const char *path = mk_path_join(d->job, &d->pool, folder, names[i]);
        if (!path)
            return false;
        // macOS leaves a "._walk.fbx" beside each file in an archive.
        if (names[i][0] == '.' || mk_is_folder(path))
            continue;
        if (mk_unread_model_remedy(path))
            mk_warn_in(d->job, "clips-absent", path, "it is skipped: %s", mk_unread_model_remedy(path));
        else if (mk_is_model_path(path) && !add_file(d, path, MK_CLIPS_FROM, fitting, true))
            return false;
    }
    if (d->wearer.scene->clips.count > clips_before)
        return true;
    mk_job_enter_file(d->job, folder);
    return mk_bad_input(d->job, "the folder holds no model with a clip");
}

static bool add_one(dressing *d, const mk_addition *addition)
{
    mk_bone_map own_map = {0};
    if (addition->bone_map && !read_map(d, addition->bone_map, &own_map))
        return false;
    mk_fitting fitting = fitting_for(d, addition, addition->bone_map ? &own_map : &d->shared_map);
    bool lends = addition->kind == MK_CLIPS_FROM;
    const char *rest_path = addition->rest_from ? addition->rest_from : d->options->rest_from;
    mk_scene *rest = NULL;
    if (lends && rest_path && !(rest = mk_load_file(d->job, rest_path, NULL, d->options)))
        return false;
    fitting.options.rest_from = rest;
    bool added = lends && mk_is_folder(addition->path)
                     ? add_folder(d, addition->path, &fitting)
                     : add_file(d, addition->path, addition->kind, &fitting, false);
    mk_scene_destroy(rest);
    if (added)
        mk_warn_of_unused_entries(d->job, &own_map);
    return added;
}

static bool add_all(dressing *d, mk_addition_kind kind)
{
    for (uint32_t i = 0; i < d->options->addition_count; i++) {
        const mk_addition *addition = &d->options->additions[i];
        mk_scene *scene = d->wearer.scene;
        uint32_t first = scene->instances.count;
        if (addition->kind == kind && !add_one(d, addition))
            return false;
        while (first < scene->instances.count)
            scene->instances.items[first++].addition = i + 1;
    }
    return true;
}

// The scene carries the pairs on to the garments of a bake's variants.
static bool keep_pairs(dressing *d)
{
    mk_scene *scene = d->wearer.scene;
    mk_buffer text = mk_buffer_make(d->job, &scene->pool);
    return !d->options->write_bone_map ||
           (mk_format_bone_map(&text, &d->record) && (scene->bone_map = mk_buffer_text(&text)));
}

static bool recall_pairs(dressing *d)
{
    const char *text = d->wearer.scene->bone_map;
    return !text || mk_parse_bone_map(d->job, &d->pool, (mk_bytes){text, strlen(text)}, &d->record);
}

bool mk_write_bone_map(mk_job *job, const mk_scene *scene, const mk_load_options *options)
{
    if (!options->write_bone_map || !scene->bone_map)
        return true;
    mk_pool pool = mk_pool_make(job);
    const char *folder = mk_path_folder(job, &pool, options->write_bone_map);
    const char *name = mk_path_name(options->write_bone_map);
    mk_commit commit = {.inputs = scene->sources.files.items, .input_count = scene->sources.files.count};
    mk_output *output = folder ? mk_output_begin(job, folder, name) : NULL;
    bool written = output &&
                   mk_output_put(job, output, name, (mk_bytes){scene->bone_map, strlen(scene->bone_map)}) &&
                   mk_output_commit(job, output, &commit);
    mk_output_end(output);
    mk_pool_free(&pool);
    return written;
}

// Selection comes first, so that a garment that is excluded hides nothing.
static bool select_and_hide(dressing *d)
{
    mk_scene *scene = d->wearer.scene;
    bool *keep = MK_NEW(d->job, &d->pool, bool, scene->instances.count);
    mk_layering *layering = MK_NEW(d->job, &d->pool, mk_layering, scene->instances.count);
    if (!keep || !layering || !mk_select_meshes(d->job, scene, d->options, keep))
        return false;
    bool hides = d->options->hide_covered &&
                 (d->first_prop > d->wearer.body_instances || !d->options->awaits_variants);
    for (uint32_t i = 0, kept = 0; i < scene->instances.count; i++)
        if (keep[i])
            layering[kept++] = i < d->wearer.body_instances ? MK_BODY
                               : i < d->first_prop          ? MK_GARMENT
                                                            : MK_PROP;
    return mk_scene_keep_instances(d->job, scene, keep) && mk_scene_drop_unused(d->job, scene) &&
           (!hides || mk_hide_covered(d->job, scene, layering, false));
}

static bool dress(dressing *d)
{
    const mk_load_options *options = d->options;
    mk_scene *scene = d->wearer.scene;
    // Garments come before clips, which may move their own bones; props can hang on those too.
    if ((options->bone_map && !read_map(d, options->bone_map, &d->shared_map)) || !add_all(d, MK_WEAR) ||
        !add_all(d, MK_CLIPS_FROM))
        return false;
    d->first_prop = scene->instances.count;
    if (!add_all(d, MK_ATTACH))
        return false;
    mk_warn_of_unused_entries(d->job, &d->shared_map);
    bool trims = !options->keep_bones && (options->trim_bones || options->combine ||
                                          scene->instances.count > d->wearer.body_instances);
    return select_and_hide(d) && (!trims || mk_trim_skins(d->job, scene)) &&
           (!options->combine || mk_combine(d->job, scene)) &&
           mk_scene_validate(d->job, scene, options->allow_nan) && keep_pairs(d) &&
           mk_write_bone_map(d->job, scene, options);
}

bool mk_dress_loaded(mk_job *job, mk_scene **scene, const mk_load_options *options)
{
    dressing d = {.job = job, .pool = mk_pool_make(job), .options = options, .wearer = mk_wearer_of(*scene)};
    bool dressed = dress(&d);
    mk_pool_free(&d.pool);
    return dressed;
}

// Loading the body has warned of these, and garments often share its textures.
static void silence_absent_images(mk_job *job, const mk_scene *scene)
{
    for (uint32_t i = 0; i < scene->images.count; i++)
        if (scene->images.items[i]->absent_path)
            mk_silence_subject(job, "texture-absent", scene->images.items[i]->absent_path);
}

bool mk_wear_file(mk_job *job, mk_scene *scene, const char *path, const mk_load_options *options)
{
    dressing d = {.job = job, .pool = mk_pool_make(job), .options = options, .wearer = mk_wearer_of(scene)};
    silence_absent_images(job, scene);
    bool worn = !options->bone_map || read_map(&d, options->bone_map, &d.shared_map);
    mk_fitting fitting = fitting_for(&d, &(mk_addition){0}, &d.shared_map);
    worn = worn && recall_pairs(&d) && add_file(&d, path, MK_WEAR, &fitting, false) && keep_pairs(&d) &&
           mk_scene_validate(job, scene, options->allow_nan);
    mk_pool_free(&d.pool);
    return worn;
}
