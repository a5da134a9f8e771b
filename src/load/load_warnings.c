#include "load/load_warnings.h"

#include "base/buffer.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"
#include "base/warning.h"
#include "load/load.h"

// Joints of skins or, in a file of clips alone, every node.
static bool *find_bones(mk_job *job, mk_pool *pool, const mk_scene *scene)
{
    bool *is_bone = MK_NEW(job, pool, bool, scene->nodes.count);
    for (uint32_t i = 0; is_bone && i < scene->nodes.count; i++)
        is_bone[i] = scene->instances.count == 0;
    for (uint32_t s = 0; is_bone && s < scene->skins.count; s++) {
        for (uint32_t j = 0; j < scene->skins.items[s].joint_count; j++)
            is_bone[scene->skins.items[s].joints[j]] = true;
    }
    return is_bone;
}

// Appends a hash of each bone's name.
static uint32_t hash_bone_names(const mk_scene *scene, const bool *is_bone, uint64_t *hashes)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < scene->nodes.count; i++) {
        const char *name = scene->nodes.items[i].name;
        if (is_bone[i] && name[0])
            hashes[count++] = mk_hash(0, name, strlen(name));
    }
    return count;
}

bool mk_warn_of_repeated_rig(mk_job *job, const mk_scene *scene, const mk_scene *added)
{
    mk_pool pool = mk_pool_make(job);
    const bool *our_bones = find_bones(job, &pool, scene);
    const bool *their_bones = find_bones(job, &pool, added);
    uint64_t *hashes = MK_NEW(job, &pool, uint64_t, (size_t)scene->nodes.count + added->nodes.count);
    if (our_bones && their_bones && hashes) {
        uint32_t ours = hash_bone_names(scene, our_bones, hashes);
        uint32_t theirs = hash_bone_names(added, their_bones, hashes + ours);
        const uint32_t *first = mk_first_equal(job, &pool, hashes, ours + theirs, sizeof *hashes);
        uint32_t shared = 0;
        for (uint32_t i = 0; first && i < theirs; i++)
            shared += first[ours + i] < ours;
        if (2 * shared > MK_MIN(ours, theirs))
            mk_warn(
                job, "rig-repeated",
                "%u of its bones are also in an earlier model, and the two rigs will move separately; to "
                "make "
                "one character, give this file with --wear (for its meshes) or --clips-from (for its clips)",
                shared);
    }
    mk_pool_free(&pool);
    return !mk_job_failed(job);
}

// So that a shell passes it, and the glob matches it, as it is.
static void append_quoted(mk_buffer *text, const char *name)
{
    mk_append_char(text, '\'');
    for (const char *c = name; *c; c++) {
        if (*c == '\'')
            mk_append_text(text, "'\\'");
        mk_append_char(text, *c);
    }
    mk_append_char(text, '\'');
}

// Of the instances from `first` to `end`, which one file gave. Clears the flags of their nodes.
static void warn_of_hidden_instances(mk_job *job, mk_pool *pool, const mk_scene *scene, uint32_t first,
                                     uint32_t end, bool *hidden)
{
    enum {
        MOST_NAMED = 16
    };
    mk_buffer flags = mk_buffer_make(job, pool);
    uint32_t count = 0;
    for (uint32_t i = first; i < end; i++) {
        uint32_t node = scene->instances.items[i].node;
        if (hidden[node] && count++ < MOST_NAMED) {
            mk_append_text(&flags, " --exclude ");
            append_quoted(&flags, mk_instance_name(scene, i));
        }
        hidden[node] = false;
    }
    if (count > 0 && !flags.failed)
        mk_warn_in(job, "hidden-meshes", mk_instance_file(scene, first),
                   "%u hidden %s included; to leave %s out, add%s%s", count,
                   count == 1 ? "mesh is" : "meshes are", count == 1 ? "it" : "them", flags.data,
                   count > MOST_NAMED ? " and so on" : "");
}

bool mk_warn_of_hidden_meshes(mk_job *job, const mk_scene *scene)
{
    mk_pool pool = mk_pool_make(job);
    bool *hidden = MK_NEW(job, &pool, bool, scene->nodes.count);
    for (uint32_t i = 0; hidden && i < scene->nodes.count; i++) {
        const mk_node *node = &scene->nodes.items[i];
        hidden[i] = node->hidden || (node->parent != MK_NONE && hidden[node->parent]);
    }
    const mk_instance *instances = scene->instances.items;
    for (uint32_t first = 0, end = 0; hidden && first < scene->instances.count; first = end) {
        while (end < scene->instances.count && instances[end].source == instances[first].source)
            end++;
        warn_of_hidden_instances(job, &pool, scene, first, end, hidden);
    }
    mk_pool_free(&pool);
    return !mk_job_failed(job);
}

bool mk_warn_of_repeated_clip_names(mk_job *job, const mk_scene *scene)
{
    mk_pool pool = mk_pool_make(job);
    uint32_t count = scene->clips.count;
    uint64_t *hashes = MK_NEW(job, &pool, uint64_t, count);
    for (uint32_t i = 0; hashes && i < count; i++)
        hashes[i] = mk_hash(0, scene->clips.items[i]->name, strlen(scene->clips.items[i]->name));
    const uint32_t *first = hashes ? mk_first_equal(job, &pool, hashes, count, sizeof *hashes) : NULL;
    uint32_t repeat = 0;
    while (first && repeat < count && first[repeat] == repeat)
        repeat++;
    if (first && repeat < count)
        mk_warn_in(job, "clip-name-repeated", mk_clip_file(scene, repeat),
                   "clips #%u and #%u are both called '%s'; they play separately, and a name finds only the "
                   "first, so choose the others by #INDEX",
                   first[repeat], repeat, scene->clips.items[repeat]->name);
    mk_pool_free(&pool);
    return !mk_job_failed(job);
}

static void warn_if_idle(mk_job *job, bool idle, const char *flag, const char *why)
{
    if (idle)
        mk_warn(job, "option-ignored", "%s has no effect %s", flag, why);
}

static bool has_addition(const mk_load_options *options, mk_addition_kind kind)
{
    for (uint32_t i = 0; i < options->addition_count; i++)
        if (options->additions[i].kind == kind)
            return true;
    return false;
}

static void warn_of_unused_dressing(mk_job *job, const mk_load_options *options)
{
    bool wears = has_addition(options, MK_WEAR) || options->awaits_variants;
    bool borrows = has_addition(options, MK_CLIPS_FROM), pairs = wears || borrows;
    // Dressing has its own word for a --hide-covered that hides nothing.
    bool dresses = options->addition_count > 0 || options->combine || options->trim_bones;
    const char *unpaired = "without --wear or --clips-from";
    warn_if_idle(job, options->hide_covered && !wears && !dresses, "--hide-covered", "without --wear");
    warn_if_idle(job, options->fit != MK_FIT_SNAP && !wears, "--fit", "without --wear");
    bool trims = wears || has_addition(options, MK_ATTACH) || options->combine || options->trim_bones;
    warn_if_idle(job, options->keep_bones && !trims, "--keep-bones", "without --wear, --attach or --combine");
    warn_if_idle(job, options->retarget != MK_RETARGET_AUTO && !borrows, "--retarget",
                 "without --clips-from");
    bool names_rest = options->rest_from != NULL;
    for (uint32_t i = 0; i < options->addition_count; i++)
        names_rest |= options->additions[i].rest_from != NULL;
    warn_if_idle(job, names_rest && (!borrows || options->retarget == MK_RETARGET_NONE), "--rest-from",
                 "unless --clips-from retargets clips");
    warn_if_idle(job, options->match != MK_MATCH_AUTO && !pairs, "--match", unpaired);
    warn_if_idle(job, options->bone_map && !pairs, "--bone-map", unpaired);
    warn_if_idle(job, options->write_bone_map && !pairs, "--write-bone-map", unpaired);
    for (uint32_t i = 0; i < options->addition_count; i++)
        warn_if_idle(job, options->additions[i].carried_by_count > 0 && !options->awaits_variants,
                     "--carried-by", "without bake's --variant or --character");
}

static bool obeys_encoding(const char *path)
{
    static const char *const extensions[] = {".fbx", ".x", ".obj", ".bvh"};
    for (size_t i = 0; i < MK_COUNT(extensions); i++)
        if (mk_ends_with_ignoring_case(path, extensions[i]))
            return true;
    return false;
}

void mk_warn_of_idle_options(mk_job *job, const mk_scene *scene, const mk_load_options *options)
{
    bool has_manifest = false, has_text = false;
    for (uint32_t i = 0; i < scene->sources.files.count; i++) {
        const char *path = scene->sources.files.items[i].path;
        has_manifest |= mk_ends_with_ignoring_case(path, ".json");
        has_text |= obeys_encoding(path);
    }
    // A model from memory is in no list.
    bool is_listed = scene->sources.files.count > 0;
    warn_if_idle(job, options->bake_lod > 0 && is_listed && !has_manifest, "--lod",
                 "on a model that is not a bake's manifest; --lods bakes levels of detail");
    warn_if_idle(job, options->bake_variant && is_listed && !has_manifest, "--outfit",
                 "on a model that is not a bake's manifest; --wear or --variant adds garments");
    // The glTF reader silences this if it had to decode a file.
    if (options->text_encoding && is_listed && !has_text && !options->awaits_variants)
        mk_warn_about(
            job, "option-ignored", "--text-encoding",
            "--text-encoding has no effect: it is for FBX, .x, OBJ and BVH, and for glTF that is not UTF-8");
    warn_if_idle(job, options->influences > 0 && scene->skins.count == 0 && !options->awaits_variants,
                 "--influences", "on a model with no skin");
    warn_if_idle(job, options->all_keys && scene->clips.count == 0, "--all-keys", "on a model with no clips");
    warn_if_idle(job, options->name_clips && scene->clips.count == 0, "--name-clips",
                 "on a model with no clips");
    warn_of_unused_dressing(job, options);
}

// A numbered sequence, or a .x file with clips.
static bool may_lack_timing(const char *path, bool has_clips)
{
    return has_clips && (mk_ends_with_ignoring_case(path, ".x") || strchr(mk_path_name(path), '#'));
}

void mk_warn_of_unused_options(mk_job *job, const mk_scene *scene, const char *const *paths, uint32_t count,
                               const mk_load_options *options)
{
    bool all_have_space = true, takes_ticks = options->cache != NULL;
    for (uint32_t i = 0; i < count; i++) {
        all_have_space &= !mk_lacks_space(paths[i]);
        takes_ticks |= may_lack_timing(paths[i], scene->clips.count > 0);
    }
    // A folder may hold any kind of model.
    for (uint32_t i = 0; i < options->addition_count; i++) {
        const char *path = options->additions[i].path;
        all_have_space &= !mk_lacks_space(path) && mk_is_model_path(path);
        takes_ticks |= may_lack_timing(path, true) || !mk_is_model_path(path);
    }
    if (all_have_space && (options->up != MK_UP_Y || options->metres_per_unit > 0))
        mk_warn(job, "option-ignored",
                "the file gives its own unit and axes, so --unit and --up are ignored; --scale and "
                "--rotate correct any model");
    warn_if_idle(job, options->ticks_per_second > 0 && !takes_ticks, "--ticks-per-second",
                 "without a .x clip, an OBJ sequence or a --cache; --fps sets a bake's rate");
    bool may_have_usd = options->addition_count > 0 || options->awaits_variants;
    for (uint32_t i = 0; i < count; i++)
        may_have_usd |= mk_is_usd_path(paths[i]);
    if (options->usd_variant_count > 0 && !may_have_usd)
        mk_warn(job, "option-ignored", "--usd-variant has no effect: no model is USD");
    bool borrows = has_addition(options, MK_CLIPS_FROM);
    if (options->lock_feet && (!borrows || options->retarget == MK_RETARGET_NONE))
        mk_warn(job, "option-ignored",
                "--lock-feet has no effect: it is for clips that --clips-from retargets");
    if (options->cache_in_world_space && !options->cache)
        mk_warn(job, "option-ignored", "--cache-space has no effect without --cache");
}
