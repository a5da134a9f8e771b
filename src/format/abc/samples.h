// Fetching a property's samples: an mk_series is an mk_abc_property.
#ifndef MK_FORMAT_ABC_SAMPLES_H
#define MK_FORMAT_ABC_SAMPLES_H

#include "format/abc/archive.h"

extern const mk_sample_reader mk_abc_sample_reader;

// The first string.
char *mk_abc_text(const mk_fetch *fetch, const mk_abc_property *property);

#endif
