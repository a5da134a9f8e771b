// Merging Unity's and Godot's files. Their text is copied, with settings replaced, dropped and inserted.
#include "kits/settings/judge.h"
#include "kits/settings/outline.h"

typedef struct merger {
    const mk_judge *judge;
    mk_outline theirs, ours;
    mk_buffer text;
    bool *replaces; // for each of ours
    // For each of ours: the one of theirs that it goes before, with its descendants, or MK_NONE.
    uint32_t *inserted_at;
} merger;

bool mk_digest_lines(mk_buffer *digest, mk_bytes text)
{
    mk_outline outline = {0};
    if (!mk_outline_settings(digest->job, digest->pool, text, &outline))
        return false;
    for (uint32_t i = 0; i < outline.count; i++)
        mk_append_to_digest(digest, outline.items[i].place, outline.items[i].value);
    return true;
}

// After the nearest earlier sibling that they have too, or else first under the parent. MK_NONE if there is
// no such place, or if their parent is no longer one that takes children, as "m_Floats: []" is not.
static uint32_t find_insertion(const merger *m, uint32_t index)
{
    const mk_setting *ours = m->ours.items;
    uint32_t parent = ours[index].parent;
    for (uint32_t before = index; before-- > 0;) {
        uint32_t match = before == parent || ours[before].parent == parent
                             ? mk_find_setting(&m->theirs, ours[before].place)
                             : MK_NONE;
        if (match == MK_NONE)
            continue;
        const mk_setting *theirs = &m->theirs.items[match];
        if (before != parent)
            return theirs->end;
        return theirs->end > match + 1 || theirs->value == ours[parent].value || m->replaces[parent]
                   ? match + 1
                   : MK_NONE;
    }
    return MK_NONE;
}

// False if a setting that the bake needs has nowhere to go.
static bool place_ours(merger *m)
{
    for (uint32_t i = 0; i < m->ours.count;) {
        const mk_setting *ours = &m->ours.items[i];
        uint32_t match = mk_find_setting(&m->theirs, ours->place);
        bool is_shared = match != MK_NONE;
        bool applies = mk_ours_applies(m->judge, ours->name, ours->place,
                                       is_shared ? &m->theirs.items[match].value : NULL, &ours->value);
        m->replaces[i] = applies && is_shared;
        if (!applies || is_shared) {
            i++;
            continue;
        }
        m->inserted_at[i] = find_insertion(m, i);
        if (m->inserted_at[i] == MK_NONE)
            return false;
        i = ours->end;
    }
    return true;
}

static void append_setting(merger *m, const mk_setting *setting)
{
    if (m->text.size > 0 && m->text.data[m->text.size - 1] != '\n')
        mk_append_char(&m->text, '\n');
    mk_append(&m->text, setting->text.data, setting->text.size);
}

static void append_insertions(merger *m, uint32_t position)
{
    for (uint32_t i = 0; i < m->ours.count; i++)
        for (uint32_t k = i; m->inserted_at[i] == position && k < m->ours.items[i].end; k++)
            append_setting(m, &m->ours.items[k]);
}

static void append_all(merger *m)
{
    uint32_t dropped_until = 0;
    for (uint32_t i = 0; i < m->theirs.count; i++) {
        const mk_setting *theirs = &m->theirs.items[i];
        uint32_t match = mk_find_setting(&m->ours, theirs->place);
        append_insertions(m, i);
        if (match == MK_NONE && mk_ours_applies(m->judge, theirs->name, theirs->place, &theirs->value, NULL))
            dropped_until = MK_MAX(dropped_until, theirs->end);
        else if (i < dropped_until)
            mk_note_overruled(m->judge, theirs->name);
        if (i < dropped_until)
            continue;
        // Judged afresh, since a node that they copied has the same places as its original.
        const mk_setting *ours = match == MK_NONE ? theirs : &m->ours.items[match];
        bool applies = mk_ours_applies(m->judge, theirs->name, theirs->place, &theirs->value, &ours->value);
        append_setting(m, applies ? ours : theirs);
    }
    append_insertions(m, m->theirs.count);
}

bool mk_merge_lines(const mk_judge *judge)
{
    mk_job *job = judge->job;
    merger m = {.judge = judge, .text = mk_buffer_make(job, judge->pool)};
    if (!mk_outline_settings(job, judge->pool, judge->merge->theirs, &m.theirs) ||
        !mk_outline_settings(job, judge->pool, judge->merge->ours, &m.ours))
        return false;
    m.replaces = MK_NEW(job, judge->pool, bool, m.ours.count);
    m.inserted_at = MK_NEW_RAW(job, judge->pool, uint32_t, m.ours.count);
    if (!m.replaces || !m.inserted_at)
        return false;
    memset(m.inserted_at, 0xff, m.ours.count * sizeof *m.inserted_at);
    // A file that does not even start like ours, such as Unity's binary form, is of another kind.
    if (m.ours.count > 0 && mk_find_setting(&m.theirs, m.ours.items[0].place) != MK_NONE && place_ours(&m)) {
        append_all(&m);
        judge->merged->text = mk_buffer_bytes(&m.text);
    }
    return !m.text.failed;
}
