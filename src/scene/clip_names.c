#include "scene/clip_names.h"

#include "base/number.h"
#include "base/path.h"
#include "base/text.h"

bool mk_clip_name_matches(const char *pattern, const char *name)
{
    while (!mk_glob_matches(pattern, name)) {
        name = strchr(name, '|');
        if (!name)
            return false;
        name++;
    }
    return true;
}

static bool fail_to_find_clip(mk_job *job, const mk_scene *scene, const char *name)
{
    uint32_t count = scene->clips.count;
    if (count == 0)
        return mk_bad_input(job, "there is no clip '%s': the model has no clips", name);
    if (name[0] == '#')
        return mk_bad_input(job, "there is no clip '%s': clips are numbered #0 to #%u", name, count - 1);
    mk_pool pool = mk_pool_make(job);
    const char **names = MK_NEW(job, &pool, const char *, count);
    for (uint32_t i = 0; names && i < count; i++)
        names[i] =
            scene->clips.items[i]->name[0] ? scene->clips.items[i]->name : mk_format(job, &pool, "#%u", i);
    if (!mk_job_failed(job))
        (void)mk_bad_input(job, "there is no clip '%s'%s", name, mk_suggest(job, &pool, name, names, count));
    mk_pool_free(&pool);
    return false;
}

static uint32_t find_exactly(const mk_scene *scene, const char *wanted)
{
    const char *end = wanted + strlen(wanted);
    int64_t index = 0;
    if (wanted[0] == '#' && mk_parse_integer(wanted + 1, end, &index) == end && index >= 0 &&
        index < scene->clips.count)
        return (uint32_t)index;
    for (uint32_t i = 0; i < scene->clips.count; i++) {
        if (strcmp(scene->clips.items[i]->name, wanted) == 0)
            return i;
    }
    return MK_NONE;
}

// Fails if there are more than `room`.
static bool find(mk_job *job, const mk_scene *scene, const char *wanted, uint32_t *clips, uint32_t room,
                 uint32_t *count)
{
    uint32_t exact = find_exactly(scene, wanted);
    *count = 0;
    if (exact != MK_NONE)
        clips[(*count)++] = exact;
    for (uint32_t i = 0; exact == MK_NONE && i < scene->clips.count; i++) {
        if (!mk_clip_name_matches(wanted, scene->clips.items[i]->name))
            continue;
        if (*count == room)
            return mk_bad_input(job, "'%s' could be clip '%s' or '%s'; give the whole name", wanted,
                                scene->clips.items[clips[0]]->name, scene->clips.items[i]->name);
        clips[(*count)++] = i;
    }
    return *count > 0 || fail_to_find_clip(job, scene, wanted);
}

bool mk_find_clips(mk_job *job, const mk_scene *scene, const char *wanted, uint32_t *clips, uint32_t *count)
{
    return find(job, scene, wanted, clips, strpbrk(wanted, "*?[") ? scene->clips.count : 1, count);
}

bool mk_find_clip(mk_job *job, const mk_scene *scene, const char *name, uint32_t *clip)
{
    uint32_t count;
    bool found = find(job, scene, name, clip, 1, &count);
    *clip = found ? *clip : MK_NONE;
    return found;
}

bool mk_is_exporters_clip_name(const char *name)
{
    static const char *const defaults[] = {"",
                                           "mixamo.com",
                                           "Take [0-9][0-9][0-9]",
                                           "Take[0-9]*",
                                           "Default Take",
                                           "Unreal Take",
                                           "Scene",
                                           "[Aa]nimation",
                                           "[Aa]nimation[ _][0-9]*",
                                           "ArmatureAction",
                                           "Action",
                                           "AnimStack",
                                           "Layer0",
                                           "BaseLayer",
                                           "default"};
    // Blender puts the armature's name before a take's, and the layer's after it.
    if (strstr(name, "mixamo.com"))
        return true;
    const char *bar = strrchr(name, '|');
    for (size_t i = 0; i < MK_COUNT(defaults); i++)
        if (mk_glob_matches(defaults[i], name) ||
            (bar && bar == strchr(name, '|') && mk_glob_matches(defaults[i], bar + 1)))
            return true;
    return false;
}

bool mk_name_clips_after_file(mk_job *job, mk_scene *scene, const char *path)
{
    mk_pool pool = mk_pool_make(job);
    const char *stem = mk_path_stem(job, &pool, path);
    for (uint32_t i = 0, named = 0; stem && !mk_job_failed(job) && i < scene->clips.count; i++) {
        const mk_clip *old = scene->clips.items[i];
        // Mixamo's files have an empty "Take 001" beside the clip.
        bool is_empty = old->tracks.count + old->vertex_tracks.count + old->visibility_tracks.count == 0;
        if (is_empty || !mk_is_exporters_clip_name(old->name))
            continue;
        const char *name = ++named == 1 ? stem : mk_format(job, &pool, "%s_%u", stem, named);
        mk_clip *clip = name ? mk_clip_derive(job, old) : NULL;
        if (clip)
            clip->name = mk_name_copy(job, &clip->shared.pool, name);
        mk_scene_replace_clip(scene, i, mk_clip_finished(job, clip));
    }
    mk_pool_free(&pool);
    return !mk_job_failed(job);
}
