// What a merge does with one setting, whatever the syntax of its file.
#ifndef MK_KITS_SETTINGS_JUDGE_H
#define MK_KITS_SETTINGS_JUDGE_H

#include "base/buffer.h"
#include "kits/settings/merge.h"

typedef struct mk_judge {
    mk_job *job;
    mk_pool *pool;
    const mk_settings_merge *merge;
    mk_merged_settings *merged;
} mk_judge;

void mk_append_to_digest(mk_buffer *digest, uint32_t place, uint32_t value);
void mk_note_overruled(const mk_judge *judge, mk_bytes name);
// Whether our value replaces theirs, noting in the result what that means. NULL is a setting that is absent.
bool mk_ours_applies(const mk_judge *judge, mk_bytes name, uint32_t place, const uint32_t *theirs,
                     const uint32_t *ours);

// The two syntaxes. Each returns false only on an error.
bool mk_digest_lines(mk_buffer *digest, mk_bytes text);
bool mk_merge_lines(const mk_judge *judge);
bool mk_digest_json(mk_buffer *digest, mk_bytes text);
bool mk_merge_json(const mk_judge *judge);

#endif
