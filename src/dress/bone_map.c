#include "dress/bone_map.h"

#include "base/json.h"
#include "base/number.h"
#include "base/text.h"
#include "dress/pairs.h"

#include <string.h>

static bool add_entry(mk_job *job, mk_pool *pool, mk_bone_map *map, const char *source, const json_t *target)
{
    if (!source)
        return false;
    if (!json_is_string(target) && !json_is_null(target))
        return mk_bad_input(job, "the target of '%.200s' must be a bone's name or null", source);
    mk_map_entry entry = {.source = source};
    if (json_string_length(target) > 0 &&
        !(entry.target = mk_name_copy(job, pool, json_string_value(target))))
        return false;
    return MK_PUSH(job, pool, &map->entries, entry);
}

static bool add_entries(mk_job *job, mk_pool *pool, mk_bone_map *map, json_t *root)
{
    map->is_list = json_is_array(root);
    if (!map->is_list && !json_is_object(root))
        return mk_bad_input(job,
                            "a bone map is a JSON object from source bones to target bones, or an array of "
                            "target bones");
    for (size_t i = 0; i < json_array_size(root); i++)
        if (!add_entry(job, pool, map, mk_format(job, pool, "#%zu", i), json_array_get(root, i)))
            return false;
    for (void *at = json_object_iter(root); at; at = json_object_iter_next(root, at))
        if (!add_entry(job, pool, map, mk_name_copy(job, pool, json_object_iter_key(at)),
                       json_object_iter_value(at)))
            return false;
    return true;
}

bool mk_parse_bone_map(mk_job *job, mk_pool *pool, mk_bytes text, mk_bone_map *map)
{
    json_t *root = mk_json_parse(job, text);
    bool parsed = root && add_entries(job, pool, map, root);
    json_decref(root);
    return parsed;
}

uint32_t mk_numbered_bone(const mk_rig *rig, const char *text)
{
    const char *end = text + strlen(text);
    int64_t number = 0;
    if (*text != '#' || mk_parse_integer(text + 1, end, &number) != end || number < 0 ||
        number >= rig->skeletal_count)
        return MK_NONE;
    return rig->numbered[number];
}

// Joints come first in joint order, so a joint wins over a mesh's node of the same name.
static uint32_t labelled_bone(const mk_rig *rig, const char *label)
{
    for (uint32_t i = 0; i < rig->skeletal_count; i++)
        if (strcmp(rig->bones[rig->numbered[i]].label, label) == 0)
            return rig->numbered[i];
    for (uint32_t i = 0; i < rig->count; i++)
        if (strcmp(rig->bones[i].label, label) == 0)
            return i;
    return MK_NONE;
}

// A map that was written for "Hips" also serves "mixamorig:Hips", unless it has an entry for that.
static bool loosely_labelled_bone(mk_job *job, mk_pool *pool, const mk_pairs *pairs, const char *label,
                                  uint32_t *bone)
{
    mk_bone_name name;
    if (!mk_split_bone_name(job, pool, label, &name))
        return false;
    for (uint32_t i = 0; i < pairs->source.skeletal_count && *bone == MK_NONE && name.plain; i++)
        if (pairs->source.bones[pairs->source.numbered[i]].name.plain == name.plain)
            *bone = pairs->source.numbered[i];
    return true;
}

static bool apply_entry(mk_job *job, mk_pool *pool, mk_pairs *pairs, mk_map_entry *entry, bool loosely)
{
    uint32_t source = mk_numbered_bone(&pairs->source, entry->source), target = MK_NONE;
    if (source == MK_NONE)
        source = labelled_bone(&pairs->source, entry->source);
    if (source == MK_NONE && loosely && !loosely_labelled_bone(job, pool, pairs, entry->source, &source))
        return false;
    if (source == MK_NONE || pairs->how[source] != MK_UNPAIRED)
        return true;
    if (entry->target && !mk_find_bone(job, pool, &pairs->target, entry->target, &target))
        return false;
    entry->used = true;
    mk_pair(pairs, source, target, MK_PAIRED_BY_MAP);
    return true;
}

bool mk_pair_by_map(mk_job *job, mk_pairs *pairs, mk_bone_map *map)
{
    if (map->is_list && map->entries.count > pairs->source.skeletal_count)
        return mk_bad_input(job, "the bone map lists %u bones, but this rig has %u", map->entries.count,
                            pairs->source.skeletal_count);
    const char *file = mk_job_enter_file(job, map->file);
    bool applied = true;
    for (int loosely = 0; loosely < 2; loosely++)
        for (uint32_t i = 0; applied && i < map->entries.count; i++) {
            mk_pool scratch = mk_pool_make(job);
            applied = apply_entry(job, &scratch, pairs, &map->entries.items[i], loosely);
            mk_pool_free(&scratch);
        }
    mk_job_enter_file(job, file);
    return applied;
}

void mk_warn_of_unused_entries(mk_job *job, const mk_bone_map *map)
{
    uint32_t count = 0;
    const char *first = NULL;
    for (uint32_t i = 0; i < map->entries.count; i++)
        if (!map->entries.items[i].used && count++ == 0)
            first = map->entries.items[i].source;
    const char *file = mk_job_enter_file(job, map->file);
    if (count == 1)
        mk_warn(job, "bone-map-unused", "the bone map's '%.200s' is not a bone of any file that it is for",
                first);
    else if (count > 1)
        mk_warn(job, "bone-map-unused",
                "the bone map's '%.200s' and %u more are not bones of any file that it is for", first,
                count - 1);
    mk_job_enter_file(job, file);
}

// Its name, or its number where the name would read back as another bone.
static const char *reference_to(mk_job *job, mk_pool *pool, const mk_rig *rig, uint32_t index)
{
    const mk_bone *bone = &rig->bones[index];
    bool ambiguous = !*bone->label || *bone->label == '#';
    for (uint32_t i = 0; i < rig->skeletal_count; i++)
        ambiguous |=
            rig->numbered[i] != index && strcmp(rig->bones[rig->numbered[i]].label, bone->label) == 0;
    return ambiguous && bone->skeletal ? mk_format(job, pool, "#%u", bone->number)
                                       : mk_name_copy(job, pool, bone->label);
}

bool mk_record_pairs(mk_job *job, mk_pool *pool, mk_bone_map *map, const mk_pairs *pairs)
{
    uint32_t earlier_count = map->entries.count;
    for (uint32_t i = 0; i < pairs->source.skeletal_count; i++) {
        uint32_t bone = pairs->source.numbered[i], target = pairs->to[bone];
        if (pairs->how[bone] == MK_UNPAIRED)
            continue;
        mk_map_entry entry = {.source = reference_to(job, pool, &pairs->source, bone),
                              .target =
                                  target == MK_NONE ? NULL : reference_to(job, pool, &pairs->target, target)};
        if (!entry.source || mk_job_failed(job))
            return false;
        const mk_map_entry *earlier = NULL;
        for (uint32_t k = 0; k < earlier_count && !earlier; k++)
            if (strcmp(map->entries.items[k].source, entry.source) == 0)
                earlier = &map->entries.items[k];
        if (earlier && strcmp(earlier->target ? earlier->target : "", entry.target ? entry.target : "") != 0)
            mk_warn(job, "bone-map-conflict",
                    "the written bone map pairs '%.200s' as an earlier file does, which differs",
                    entry.source);
        if (!earlier && !MK_PUSH(job, pool, &map->entries, entry))
            return false;
    }
    return true;
}

bool mk_format_bone_map(mk_buffer *text, const mk_bone_map *map)
{
    json_t *root = json_object();
    bool built = root != NULL;
    for (uint32_t i = 0; built && i < map->entries.count; i++) {
        const mk_map_entry *entry = &map->entries.items[i];
        built = json_object_set_new(root, entry->source,
                                    entry->target ? json_string(entry->target) : json_null()) == 0;
    }
    bool appended = mk_json_append(text, built ? root : NULL, JSON_INDENT(2));
    json_decref(root);
    mk_append_char(text, '\n');
    return appended && !text->failed;
}
