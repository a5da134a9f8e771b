// Every frame of a bake's effects, in order and as the table is to hold it, but for rounding. Surveying,
// writing and verifying are each one walk. Only a few frames are in memory at once.
#ifndef MK_BAKE_EFFECTS_WALK_H
#define MK_BAKE_EFFECTS_WALK_H

#include "bake/effects/sample.h"

typedef struct mk_effect_frame {
    uint32_t clip, index;
    const mk_effect_list *lists; // with each particle's record at its slot
    float drift;                 // metres that playback strays from the source beside this frame, unrounded
    bool lost_blink;
} mk_effect_frame;

// False after recording an error.
typedef bool mk_effect_visit(void *argument, const mk_effect_frame *frame);

typedef struct mk_effect_walk {
    const char *stage; // for progress
    const mk_effect_source *source;
    const mk_manifest_clip *clips;
    uint32_t clip_count;
    bool measure;
    mk_effect_visit *visit;
    void *argument;
} mk_effect_walk;

bool mk_walk_effects(mk_job *job, const mk_effect_walk *walk);

// Whether a record of that part only fills a place, and is never shown.
static inline bool mk_is_vacant(mk_effect_part part, const mk_record *record)
{
    return part != MK_EFFECT_REMESH && record->fields[MK_FIELD_EXTRA].z == MK_VACANT;
}

#endif
