// The two forms of a layer. Each fills in one that has its range and its root spec.
#ifndef MK_FORMAT_USD_PARSE_H
#define MK_FORMAT_USD_PARSE_H

#include "format/usd/layer.h"

bool mk_usd_parse_text(mk_usd_loader *loader, mk_usd_layer *layer);
bool mk_usd_parse_crate(mk_usd_loader *loader, mk_usd_layer *layer);

#endif
