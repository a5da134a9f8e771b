// The source's effects on one frame, as lists in canonical space, before any rounding.
#ifndef MK_BAKE_EFFECTS_SAMPLE_H
#define MK_BAKE_EFFECTS_SAMPLE_H

#include "bake/effects/source.h"

// The last of a particle's extra numbers.
#define MK_ALIVE 1.0f
#define MK_DYING 0.0f
#define MK_VACANT (-1.0f)

typedef struct mk_particle {
    uint64_t id;
    uint32_t emitter, record;
    uint32_t slot; // once the walk has given it one
} mk_particle;

// A switch is a record whose extra field is (shown, change, 0).
typedef struct mk_effect_list {
    MK_ARRAY(mk_record) records;
    MK_ARRAY(uint32_t) indices;
    MK_ARRAY(mk_particle) particles; // in the order of mk_compare_particles
} mk_effect_list;

// Negative, zero or positive. Zero means that they are one particle.
int mk_compare_particles(const mk_particle *a, const mk_particle *b);

typedef struct mk_effect_sample {
    mk_pool pool;
    mk_effect_list *lists;
    // The runs at a sample of the source that falls before the next frame, and playback's blend there.
    // NULL if there is none, or nothing is measured.
    mk_effect_list *skipped;
    float skipped_blend;
    float drift;     // how far playback strays from the source before the next frame, as far as is known
    bool lost_blink; // something hides and shows again, or the reverse, before the next frame
} mk_effect_sample;

// One worker's state.
typedef struct mk_effect_sampler mk_effect_sampler;

mk_effect_sampler *mk_effect_sampler_create(mk_job *job, mk_pool *pool, const mk_effect_source *source);
// Frees the sample's pool, and fills it anew.
bool mk_sample_effects(mk_job *job, mk_effect_sampler *sampler, const mk_manifest_clip *clip, uint32_t frame,
                       bool measure, mk_effect_sample *sample);

#endif
