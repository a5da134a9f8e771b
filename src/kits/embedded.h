// The files of engines/ and preview/, compiled in by cmake/embed.cmake.
#ifndef MK_KITS_EMBEDDED_H
#define MK_KITS_EMBEDDED_H

#include "base/job.h"

// By its path in the repository, such as "preview/page.html". The bytes are followed by a NUL. Empty if
// absent.
mk_bytes mk_embedded_file(const char *path);

#endif
