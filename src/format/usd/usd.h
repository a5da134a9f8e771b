// USD: text, crates and packages.
//
//     files -> layers (parse_text, parse_crate, package) -> opinions (compose, clips) -> stage -> attributes
//           -> nodes (xform, instancer, skeleton) and instances (mesh, primvars, skin, materials)
#ifndef MK_FORMAT_USD_USD_H
#define MK_FORMAT_USD_USD_H

#include "format/format.h"

// Opens the file itself unless the request has contents. The scene's clip keeps the layers that it needs.
bool mk_read_usd(mk_job *job, const mk_read_request *request, mk_scene *scene);

#endif
