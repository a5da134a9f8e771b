// Opens a written bake: as a model, for a decoder, or to verify it.
#ifndef MK_LOAD_BAKE_FILE_H
#define MK_LOAD_BAKE_FILE_H

#include "format/format.h"
#include "playback/bake_model.h"

mk_open_bake *mk_open_bake_file(mk_job *job, const char *path);
mk_reader mk_read_bake;

#endif
