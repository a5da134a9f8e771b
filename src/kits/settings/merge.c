#include "kits/settings/merge.h"

#include "base/number.h"
#include "base/path.h"
#include "base/text.h"
#include "kits/settings/judge.h"

#include <inttypes.h>

enum {
    HASH_DIGITS = 8,
    SETTING_DIGITS = 2 * HASH_DIGITS,
};

static bool is_among(mk_bytes text, const char *const *words)
{
    for (; *words; words++)
        if (strlen(*words) == text.size && memcmp(text.data, *words, text.size) == 0)
            return true;
    return false;
}

static bool has_extension(const char *name, const char *const *extensions)
{
    const char *extension = mk_path_extension(name);
    return is_among((mk_bytes){extension, strlen(extension)}, extensions);
}

bool mk_is_import_settings(const char *name)
{
    return has_extension(name, (const char *const[]){".import", ".meta", NULL});
}

bool mk_is_settings_file(const char *name)
{
    return mk_is_import_settings(name) ||
           has_extension(name, (const char *const[]){".mat", ".prefab", ".asset", ".tscn", ".tres", NULL});
}

// An editor's own records, which we write only so that it accepts a new file.
static bool is_bookkeeping(mk_bytes name)
{
    return is_among(name, (const char *const[]){"serializedVersion", "internalIDToNameTable",
                                                "importer_version", "ver", "imported", "files", NULL});
}

void mk_append_to_digest(mk_buffer *digest, uint32_t place, uint32_t value)
{
    mk_appendf(digest, "%08" PRIx32 "%08" PRIx32, place, value);
}

// How many of the digests have this place with this value, or with any if it is NULL.
static uint32_t times_written(const mk_judge *judge, uint32_t place, const uint32_t *value)
{
    char wanted[SETTING_DIGITS + 1];
    mk_print(wanted, sizeof wanted, "%08" PRIx32 "%08" PRIx32, place, value ? *value : 0);
    uint32_t count = 0;
    for (uint32_t i = 0; i < judge->merge->digest_count; i++) {
        const char *digest = judge->merge->digests[i];
        bool found = false;
        for (size_t at = 0, size = strlen(digest); !found && at + SETTING_DIGITS <= size;
             at += SETTING_DIGITS)
            found = memcmp(digest + at, wanted, value ? SETTING_DIGITS : HASH_DIGITS) == 0;
        count += found;
    }
    return count;
}

static void note(const mk_judge *judge, const char **first, mk_bytes name)
{
    if (!*first)
        *first = mk_name_copy_n(judge->job, judge->pool, name.data, name.size);
}

void mk_note_overruled(const mk_judge *judge, mk_bytes name)
{
    note(judge, &judge->merged->overruled, name);
}

bool mk_ours_applies(const mk_judge *judge, mk_bytes name, uint32_t place, const uint32_t *theirs,
                     const uint32_t *ours)
{
    if (theirs && ((ours && *theirs == *ours) || is_bookkeeping(name)))
        return false;
    if (times_written(judge, place, ours) == (ours ? judge->merge->digest_count : 0)) {
        if (ours && theirs)
            note(judge, &judge->merged->differing, name);
        return false;
    }
    if (theirs && times_written(judge, place, theirs) == 0)
        mk_note_overruled(judge, name);
    judge->merged->changed = true;
    return true;
}

// Unity and Cocos use the same extensions.
static bool is_json(mk_bytes ours)
{
    const char *text = ours.data;
    return ours.size > 1 && (text[0] == '{' || (text[0] == '[' && text[1] == '\n'));
}

const char *mk_settings_digest(mk_job *job, mk_pool *pool, mk_bytes text)
{
    mk_buffer digest = mk_buffer_make(job, pool);
    bool done = is_json(text) ? mk_digest_json(&digest, text) : mk_digest_lines(&digest, text);
    return done ? mk_buffer_text(&digest) : NULL;
}

bool mk_merge_settings(mk_job *job, mk_pool *pool, const mk_settings_merge *merge, mk_merged_settings *merged)
{
    *merged = (mk_merged_settings){0};
    const mk_judge judge = {job, pool, merge, merged};
    return (is_json(merge->ours) ? mk_merge_json(&judge) : mk_merge_lines(&judge)) && !mk_job_failed(job);
}
