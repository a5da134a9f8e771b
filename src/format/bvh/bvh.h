// Biovision hierarchy files: a skeleton and one take of motion capture.
#ifndef MK_FORMAT_BVH_BVH_H
#define MK_FORMAT_BVH_BVH_H

#include "format/format.h"

bool mk_read_bvh(mk_job *job, const mk_read_request *request, mk_scene *scene);

#endif
