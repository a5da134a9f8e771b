// The outline of an Alembic file: a tree of objects, each with a tree of properties. A property is a series
// of samples, each an array of numbers; those stay in the file (samples.h).
#ifndef MK_FORMAT_ABC_ARCHIVE_H
#define MK_FORMAT_ABC_ARCHIVE_H

#include "base/ranged_file.h"
#include "format/samples.h"

// Ogawa has groups, which list references, and data. A reference is an offset, with this bit set for data.
// Offset 0 is an empty one.
#define MK_OGAWA_DATA (UINT64_C(1) << 63)

typedef enum mk_abc_type {
    MK_ABC_BOOL,
    MK_ABC_U8,
    MK_ABC_I8,
    MK_ABC_U16,
    MK_ABC_I16,
    MK_ABC_U32,
    MK_ABC_I32,
    MK_ABC_U64,
    MK_ABC_I64,
    MK_ABC_HALF,
    MK_ABC_FLOAT,
    MK_ABC_DOUBLE,
    MK_ABC_STRING, // it and those after it are not numbers
} mk_abc_type;

// Sample i is at times[i % count] + (i / count) * cycle. An irregular sampling lists every time.
typedef struct mk_abc_sampling {
    const double *times; // never descending
    uint32_t count;
    double cycle; // 0 if it is irregular
} mk_abc_sampling;

typedef struct mk_abc_property {
    const char *name, *metadata;
    uint64_t group;

    bool is_compound;
    const struct mk_abc_property *children;
    uint32_t child_count;

    bool is_array;
    mk_abc_type type;
    uint32_t extent; // numbers in an element
    const mk_abc_sampling *sampling;
    uint32_t sample_count;
    // Samples before the first of these equal sample 0, and those after the last equal it. 0 if none differs.
    uint32_t first_changed, last_changed;
} mk_abc_property;

typedef struct mk_abc_object {
    const char *name, *metadata;
    uint64_t group;
    uint32_t depth;
    uint32_t first_child, child_count; // among the archive's objects
    mk_abc_property properties;        // a compound
} mk_abc_object;

typedef struct mk_abc_archive {
    mk_sample_source source;
    const mk_ranged_file *file;
    MK_ARRAY(mk_abc_object) objects; // the top one, then parents before their children

    // Over all the properties that change, below the top object.
    bool changes;
    double start, end;
    double frame_rate; // the highest; 0 if all are irregular
} mk_abc_archive;

// With one reference. It keeps the file open.
mk_abc_archive *mk_abc_open(mk_job *job, const mk_ranged_file *file);

// NULL if it is absent, or if `compound` is NULL.
const mk_abc_property *mk_abc_child(const mk_abc_property *compound, const char *name);
// Metadata is "key=value;key=value". The value runs up to a ';' or the end, and is empty if it is absent.
const char *mk_abc_metadata(const char *metadata, const char *key);
bool mk_abc_says(const char *metadata, const char *key, const char *value);

// In the file's own time.
double mk_abc_sample_time(const mk_abc_property *property, uint32_t sample);

static inline bool mk_abc_changes(const mk_abc_property *property)
{
    return property && property->last_changed > 0;
}

#endif
