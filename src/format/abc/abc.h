// Alembic files, in the Ogawa container.
#ifndef MK_FORMAT_ABC_ABC_H
#define MK_FORMAT_ABC_ABC_H

#include "format/format.h"

// Opens the file itself unless the request has contents. The scene's clip keeps it open.
bool mk_read_abc(mk_job *job, const mk_read_request *request, mk_scene *scene);

#endif
