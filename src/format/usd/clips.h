// Value clips: the samples of a prim and its descendants, taken from a series of other layers.
#ifndef MK_FORMAT_USD_CLIPS_H
#define MK_FORMAT_USD_CLIPS_H

#include "format/usd/opinions.h"

// A clip may be cut between two of its samples, so a sample can be a blend.
typedef struct mk_usd_sample {
    mk_usd_datum datum;
    const mk_usd_value *towards; // or NULL
    float share;
} mk_usd_sample;

typedef struct mk_usd_samples {
    MK_ARRAY(double) times;
    MK_ARRAY(mk_usd_sample) values;
} mk_usd_samples;

// Adds an opinion for each set of clips that those `count` from `first` declare.
bool mk_usd_add_clips(mk_usd_loader *loader, mk_usd_opinions *opinions, uint32_t first, uint32_t count);
// An attribute's samples, at the time codes of the layer that declares the clips; none if they do not have
// it.
bool mk_usd_clip_samples(mk_usd_files *files, const mk_usd_opinion *opinion, const char *attribute,
                         mk_usd_samples *samples);

#endif
