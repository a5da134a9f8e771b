// A written effects table, read back: docs/format.md as plainly as C can say it. It shares no code with the
// writer, so that it can catch its mistakes. Frames are counted over all clips, and values are in canonical
// space.
#ifndef MK_BAKE_EFFECTS_TABLE_H
#define MK_BAKE_EFFECTS_TABLE_H

#include "bake/frames.h"

// Once its pages are held. Every run, number, list and index must lie where it should; the rest trust them.
bool mk_check_effects_table(mk_job *job, const mk_baked *baked);

uint32_t mk_run_length(const mk_baked *baked, uint32_t run);
// The run of a corner or a particle, and its number in that run.
uint32_t mk_find_run(const mk_baked *baked, uint32_t slot, uint32_t *number);
// An ordinary slot's colour number or switch number; 0 also if the bake has no such part.
uint32_t mk_slot_number(const mk_baked *baked, mk_effect_part part, uint32_t slot);

typedef struct mk_stored_list {
    const mk_baked *baked;
    mk_effect_part part;
    uint64_t start;
    uint32_t count;
} mk_stored_list;

mk_stored_list mk_list_at(const mk_baked *baked, uint32_t frame, uint32_t list);
// The record of one of the list's 3 * count corners.
uint32_t mk_corner_index(const mk_stored_list *list, uint32_t corner);
// A switch is read as (shown, change, 0) in the extra field.
mk_record mk_record_at(const mk_stored_list *list, uint32_t index);

// Of a colour number or a switch number that is not 0.
mk_record mk_numbered_record(const mk_baked *baked, mk_effect_part part, uint32_t frame, uint32_t number);

mk_cursor mk_effects_cursor(const mk_baked *baked, uint32_t clip, double time);
// The same, for corners and particles.
mk_cursor mk_snap_cursor(mk_cursor cursor);

// These take a snapped cursor, and are false for what is hidden. A corner's position has its motion.
bool mk_play_corner(const mk_baked *baked, uint32_t run, uint32_t number, mk_cursor cursor,
                    mk_record *record);
bool mk_play_particle(const mk_baked *baked, uint32_t run, uint32_t number, mk_cursor cursor,
                      mk_record *record);

// Of an ordinary slot.
bool mk_slot_shows(const mk_baked *baked, uint32_t slot, mk_cursor cursor);
mk_vec4 mk_slot_color(const mk_baked *baked, uint32_t slot, mk_cursor cursor, mk_vec4 own);

#endif
