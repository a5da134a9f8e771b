// A .usdz is a zip archive with nothing compressed, so its files are read where they lie.
#ifndef MK_FORMAT_USD_PACKAGE_H
#define MK_FORMAT_USD_PACKAGE_H

#include "format/usd/layer.h"

typedef struct mk_usd_package {
    const char *path;
    mk_names names; // each one's value is its place in `ranges`; the first is the root layer
    mk_usd_range *ranges;
} mk_usd_package;

// `whole` is the archive, as a layer that has only its path and range. It holds at least one file.
const mk_usd_package *mk_usd_open_package(mk_usd_loader *loader, const mk_usd_layer *whole);

#endif
