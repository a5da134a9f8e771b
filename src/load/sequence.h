// Numbered OBJ files as one mesh with one clip.
#ifndef MK_LOAD_SEQUENCE_H
#define MK_LOAD_SEQUENCE_H

#include "format/format.h"

// The request's path has a run of '#' for the number, and no contents.
bool mk_read_sequence(mk_job *job, const mk_read_request *request, mk_scene *scene);

#endif
