// Merging Cocos's files. A setting is a member of an object; a list is one value. A prefab is a list of
// objects, which the editor renumbers, so they are matched by type and their references to each other are
// left alone.
#include "base/deflate.h"
#include "base/json.h"
#include "kits/settings/judge.h"

static mk_bytes bytes_of(const char *text)
{
    return (mk_bytes){text ? text : "", text ? strlen(text) : 0};
}

static uint32_t place_within(uint32_t parent, const char *key)
{
    return mk_crc32(mk_crc32(parent, bytes_of("\n")), bytes_of(key));
}

static uint32_t hash_value(mk_job *job, const json_t *value)
{
    mk_pool pool = mk_pool_make(job);
    mk_buffer text = mk_buffer_make(job, &pool);
    bool made = mk_json_append(&text, value, JSON_ENCODE_ANY | JSON_SORT_KEYS | JSON_COMPACT);
    uint32_t hash = made ? mk_crc32(0, mk_buffer_bytes(&text)) : 0;
    mk_pool_free(&pool);
    return hash;
}

static const char *type_of(const json_t *object)
{
    return json_string_value(json_object_get(object, "__type__"));
}

static bool has_members(const json_t *value)
{
    return json_object_size(value) > 0 && !json_object_get(value, "__uuid__");
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as our own templates
static void digest_object(mk_buffer *digest, uint32_t place, json_t *object)
{
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value)
    {
        if (has_members(value))
            digest_object(digest, place_within(place, key), value);
        else
            mk_append_to_digest(digest, place_within(place, key), hash_value(digest->job, value));
    }
}

bool mk_digest_json(mk_buffer *digest, mk_bytes text)
{
    json_t *root = mk_json_parse(digest->job, text);
    digest_object(digest, 0, root);
    for (size_t i = 0; i < json_array_size(root); i++)
        digest_object(digest, place_within(0, type_of(json_array_get(root, i))), json_array_get(root, i));
    json_decref(root);
    return !mk_job_failed(digest->job);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as our own templates
static void merge_object(const mk_judge *judge, uint32_t parent, json_t *theirs, json_t *ours)
{
    const char *key;
    json_t *value;
    json_object_foreach(ours, key, value)
    {
        uint32_t place = place_within(parent, key);
        json_t *their_value = json_object_get(theirs, key);
        if (has_members(value) && json_is_object(their_value)) {
            merge_object(judge, place, their_value, value);
            continue;
        }
        if (json_is_object(value) && json_is_object(their_value) && json_object_size(value) == 0)
            continue;
        uint32_t our_hash = hash_value(judge->job, value);
        uint32_t their_hash = their_value ? hash_value(judge->job, their_value) : 0;
        if (mk_ours_applies(judge, bytes_of(key), place, their_value ? &their_hash : NULL, &our_hash) &&
            json_object_set(theirs, key, value) != 0)
            (void)mk_fail(judge->job, MK_ERROR_MEMORY, "out of memory");
    }
}

static json_t *first_of_type(const json_t *list, const char *type)
{
    for (size_t i = 0; type && i < json_array_size(list); i++) {
        json_t *item = json_array_get(list, i);
        if (type_of(item) && strcmp(type_of(item), type) == 0)
            return item;
    }
    return NULL;
}

// False if theirs lacks an object that ours has.
static bool merge_root(const mk_judge *judge, json_t *theirs, json_t *ours)
{
    if (json_typeof(theirs) != json_typeof(ours))
        return false;
    merge_object(judge, 0, theirs, ours);
    for (size_t i = 0; i < json_array_size(ours); i++) {
        json_t *item = json_array_get(ours, i), *match = first_of_type(theirs, type_of(item));
        if (!match)
            return false;
        merge_object(judge, place_within(0, type_of(item)), match, item);
    }
    return true;
}

bool mk_merge_json(const mk_judge *judge)
{
    mk_job *job = judge->job;
    json_t *theirs = mk_json_parse(job, judge->merge->theirs);
    if (!theirs)
        return mk_job_recover(job);
    json_t *ours = mk_json_parse(job, judge->merge->ours);
    mk_buffer text = mk_buffer_make(job, judge->pool);
    if (ours && merge_root(judge, theirs, ours) && mk_json_append(&text, theirs, JSON_INDENT(2))) {
        mk_append_char(&text, '\n');
        judge->merged->text = mk_buffer_bytes(&text);
    }
    json_decref(ours);
    json_decref(theirs);
    return !mk_job_failed(job);
}
