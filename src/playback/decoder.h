// The public decoder, on a bake that is open.
#ifndef MK_PLAYBACK_DECODER_H
#define MK_PLAYBACK_DECODER_H

#include "playback/bake_model.h"

#include <meshkiln/decode.h>

// On success it takes over the reference to the bake.
mk_decoder *mk_decoder_create(mk_job *job, mk_open_bake *bake, const mk_decoder_options *options);

#endif
