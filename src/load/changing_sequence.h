// An OBJ sequence whose topology changes: one instance, with a new mesh each frame.
#ifndef MK_LOAD_CHANGING_SEQUENCE_H
#define MK_LOAD_CHANGING_SEQUENCE_H

#include "format/obj/parse.h"

typedef struct mk_sequence_frame {
    const char *path;
    int64_t number;
    double time;
} mk_sequence_frame;

// As mk_obj_parse, but a file of no bytes is an empty frame.
bool mk_parse_sequence_frame(mk_job *job, mk_pool *pool, mk_bytes contents, const mk_load_options *options,
                             mk_obj_file *file);

// Adds the instance to the scene, and its track to the clip, whose name it takes.
bool mk_read_changing_sequence(mk_job *job, const mk_read_request *request, const mk_sequence_frame *listed,
                               uint32_t count, mk_scene *scene, mk_clip *clip);

#endif
