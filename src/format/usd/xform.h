// A prim's stack of transform operations.
#ifndef MK_FORMAT_USD_XFORM_H
#define MK_FORMAT_USD_XFORM_H

#include "format/usd/reader.h"

bool mk_usd_read_motion(mk_usd_reader *r, const mk_usd_prim *prim, mk_usd_motion *motion);

#endif
