// Joins embedded ES modules into one, so that a kit is one file and the preview needs no server.
//
// It works on lines, which is enough for our own modules: each import is one line, none is renamed, and no
// two modules share a top-level name.
#ifndef MK_KITS_WEB_BUNDLE_H
#define MK_KITS_WEB_BUNDLE_H

#include "base/buffer.h"

// The module at `entry`, after all that it imports by a relative path. Only `entry` still exports. An entry
// that ends in ".d.ts" joins type declarations instead, and they all export. NULL on failure.
const char *mk_bundle(mk_job *job, mk_pool *pool, const char *entry);

#endif
