// Saving, for the rest of the library.
#ifndef MK_LOAD_SAVE_H
#define MK_LOAD_SAVE_H

#include "format/format.h"

// Lowers the scene and stages it as `name`, in the format of that extension. The last two may be NULL.
bool mk_write_model(mk_job *job, mk_output *output, const char *name, const mk_scene *scene,
                    const mk_save_options *options, mk_shared_images *shared_images);

#endif
