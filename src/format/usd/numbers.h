// Reading a value's numbers out of its layer. Any thread may.
#ifndef MK_FORMAT_USD_NUMBERS_H
#define MK_FORMAT_USD_NUMBERS_H

#include "format/usd/layer.h"

typedef enum mk_usd_form {
    MK_USD_AS_FLOATS,
    MK_USD_AS_DOUBLES,
    MK_USD_AS_INDICES, // uint32_t, with MK_NONE for what is negative
    MK_USD_AS_IDS,     // uint64_t
} mk_usd_form;

// A value, with the layer that its numbers are in and its assets are relative to. NULL has no numbers.
typedef struct mk_usd_datum {
    const mk_usd_layer *layer;
    const mk_usd_value *value;
} mk_usd_datum;

// Matrices are row by row, and quaternions x, y, z, w. NULL on failure.
void *mk_usd_numbers(mk_job *job, mk_pool *pool, mk_usd_datum datum, mk_usd_form form, uint32_t *count);
bool mk_usd_count(mk_job *job, mk_usd_datum datum, uint32_t *count);
// The first, if there is one and it is finite. A failure is left in the job.
double mk_usd_number(mk_job *job, mk_usd_datum datum, double otherwise);

#endif
