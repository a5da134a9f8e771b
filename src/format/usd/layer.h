// A layer is one file: a tree of specs, each with fields, which the text and crate parsers make alike. Only
// the fields that meshkiln reads are kept, and numbers stay in the file until they are wanted.
#ifndef MK_FORMAT_USD_LAYER_H
#define MK_FORMAT_USD_LAYER_H

#include "base/ranged_file.h"
#include "format/names.h"

typedef enum mk_usd_kind {
    MK_USD_BLOCK, // "None", and what is of a type that is not read
    MK_USD_NUMBERS,
    MK_USD_TEXT, // a string, token, asset or absolute path
    MK_USD_LINK,
    MK_USD_LIST,
    MK_USD_DICTIONARY,
    MK_USD_SAMPLES,
} mk_usd_kind;

// In a crate's own numbering.
typedef enum mk_usd_element {
    MK_USD_BOOL = 1,
    MK_USD_BYTE,
    MK_USD_INT,
    MK_USD_UINT,
    MK_USD_INT64,
    MK_USD_UINT64,
    MK_USD_HALF,
    MK_USD_FLOAT,
    MK_USD_DOUBLE,
} mk_usd_element;

// One time in terms of another: offset + scale * time.
typedef struct mk_usd_retiming {
    double offset, scale;
} mk_usd_retiming;

// A sublayer, reference or payload. Either string may be empty.
typedef struct mk_usd_link {
    const char *asset, *prim;
    mk_usd_retiming retiming;
} mk_usd_link;

typedef struct mk_usd_value {
    uint8_t kind;
    uint8_t element, width; // of numbers: their type, and how many make a vector or matrix
    bool is_quaternion;
    uint32_t count; // of items; of numbers, only in text
    union {
        struct {
            uint64_t at, size; // numbers: a range of text, or in `at` a crate's own word for them
        };
        const char *text;
        const mk_usd_link *link;
        struct {
            const struct mk_usd_value *items;
            union {
                const char *const *keys;
                const double *codes; // of samples; ascending
            };
        };
    };
} mk_usd_value;

typedef enum mk_usd_key {
    MK_USD_SPECIFIER, // the text "def", "over" or "class"
    MK_USD_TYPE_NAME,
    MK_USD_ACTIVE,
    MK_USD_INSTANCEABLE,
    MK_USD_INHERITS,
    MK_USD_VARIANT_SETS,
    MK_USD_REFERENCES,
    MK_USD_PAYLOADS,
    MK_USD_SPECIALIZES,
    MK_USD_VARIANT_CHOICES,
    MK_USD_CLIPS,
    MK_USD_INACTIVE_IDS,
    MK_USD_RELOCATES,

    MK_USD_DEFAULT,
    MK_USD_TIME_SAMPLES,
    MK_USD_SPLINE,
    MK_USD_TARGETS,
    MK_USD_CONNECTIONS,
    MK_USD_INTERPOLATION,
    MK_USD_ELEMENT_SIZE,
    MK_USD_WEIGHT,
    MK_USD_BIND_MATERIAL_AS,

    MK_USD_SUBLAYERS,
    MK_USD_DEFAULT_PRIM,
    MK_USD_UP_AXIS,
    MK_USD_METRES_PER_UNIT,
    MK_USD_CODES_PER_SECOND,
    MK_USD_FRAMES_PER_SECOND,
    MK_USD_START_CODE,
    MK_USD_END_CODE,
    MK_USD_UNKNOWN_KEY
} mk_usd_key;

// What a field does to the list that weaker layers make, in the order in which they apply.
typedef enum mk_usd_edit {
    MK_USD_SET,
    MK_USD_DELETE,
    MK_USD_ADD,
    MK_USD_PREPEND,
    MK_USD_APPEND,
    MK_USD_REORDER,
} mk_usd_edit;

typedef struct mk_usd_field {
    uint8_t key, edit;
    uint32_t next; // of the same spec, or MK_NONE
    mk_usd_value value;
} mk_usd_field;

// A prim, a property, or a variant, which is a child that is named "{set=choice}". Spec 0 is the root.
typedef struct mk_usd_spec {
    const char *name;
    bool is_property;
    uint32_t parent, first_child, last_child, next, first_field; // or MK_NONE
} mk_usd_spec;

// A file, or the part of a package that holds one.
typedef struct mk_usd_range {
    const mk_ranged_file *file;
    uint64_t start, size;
} mk_usd_range;

typedef struct mk_usd_layer {
    const char *path; // for messages
    mk_usd_range range;
    uint32_t crate_version; // its minor number; 0 for text
    MK_ARRAY(mk_usd_spec) specs;
    MK_ARRAY(mk_usd_field) fields;
    mk_names names; // numbered as the specs are
    bool is_animated;

    // What the files that it names are relative to: a folder in its package, or else from the model's own.
    const char *folder;
    const struct mk_usd_package *package;
} mk_usd_layer;

// What the loading thread works with. Whatever it makes lasts as long as the samples may be fetched.
typedef struct mk_usd_loader {
    mk_job *job;
    mk_pool *pool;
    double spent; // memory, and work that could grow faster than that, in bytes
} mk_usd_loader;

// False also once the job has failed, which keeps later look-ups away from whatever was left half made.
bool mk_usd_spend(mk_usd_loader *loader, double bytes);
// Zeroed, and spent.
void *mk_usd_allocate(mk_usd_loader *loader, size_t count, size_t size);
#define MK_USD_NEW(loader, type, count) ((type *)mk_usd_allocate(loader, count, sizeof(type)))
// Three strings as one.
const char *mk_usd_join(mk_usd_loader *loader, const char *a, const char *b, const char *c);
// The limit on nesting, with a ceiling that no flag raises, as the reader recurses.
bool mk_usd_within_depth(mk_job *job, uint32_t depth);

// An error that names the layer. It is false.
#define mk_usd_damaged(job, layer, ...) mk_fail_on_file(job, (layer)->path, MK_ERROR_INPUT, __VA_ARGS__)
bool mk_usd_read(mk_job *job, const mk_usd_layer *layer, uint64_t offset, void *bytes, size_t size);

// Finds or adds it, and keeps `name`. The first that is added is the root, with parent MK_NONE. MK_NONE on
// failure.
uint32_t mk_usd_add_spec(mk_usd_loader *loader, mk_usd_layer *layer, uint32_t parent, const char *name,
                         bool is_property);
// Replaces any field of that key and edit.
bool mk_usd_set_field(mk_usd_loader *loader, mk_usd_layer *layer, uint32_t spec, mk_usd_key key,
                      mk_usd_edit edit, mk_usd_value value);
// By its name in a crate or in text.
mk_usd_key mk_usd_key_named(const char *name);

// Each takes MK_NONE for a spec, and gives MK_NONE or NULL for what is absent.
uint32_t mk_usd_child_spec(const mk_usd_layer *layer, uint32_t parent, const char *name, bool is_property);
const mk_usd_value *mk_usd_edit_of(const mk_usd_layer *layer, uint32_t spec, mk_usd_key key,
                                   mk_usd_edit edit);
const mk_usd_value *mk_usd_entry(const mk_usd_value *dictionary, const char *key);
// Without its variants.
const char *mk_usd_spec_path(mk_usd_loader *loader, const mk_usd_layer *layer, uint32_t spec);

static inline const mk_usd_value *mk_usd_field_of(const mk_usd_layer *layer, uint32_t spec, mk_usd_key key)
{
    return mk_usd_edit_of(layer, spec, key, MK_USD_SET);
}

static inline bool mk_usd_is(const mk_usd_value *value, mk_usd_kind kind)
{
    return value && value->kind == kind;
}

// Empty if it is no text.
static inline const char *mk_usd_text(const mk_usd_value *value)
{
    return value && value->kind == MK_USD_TEXT ? value->text : "";
}

static inline uint32_t mk_usd_list_count(const mk_usd_value *value)
{
    return mk_usd_is(value, MK_USD_LIST) ? value->count : 0;
}

static inline bool mk_usd_same(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

// What follows `prefix`; NULL if the text does not start with it.
static inline const char *mk_usd_after(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

#endif
