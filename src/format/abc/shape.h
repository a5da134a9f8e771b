// Finding what the properties of an object with geometry mean.
#ifndef MK_FORMAT_ABC_SHAPE_H
#define MK_FORMAT_ABC_SHAPE_H

#include "format/abc/archive.h"
#include "format/sampled_shape.h"

bool mk_abc_is_shape(const mk_abc_object *object);
const mk_sampled_shape *mk_abc_describe_shape(mk_job *job, mk_abc_archive *archive,
                                              const mk_abc_object *object);

#endif
