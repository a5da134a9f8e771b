// Fills in the files of engines/ and preview/. A field is written __NAME__, which most languages take for an
// identifier, so a template can be linted and compiled as it stands.
#ifndef MK_KITS_TEMPLATE_H
#define MK_KITS_TEMPLATE_H

#include "base/escape.h"

typedef struct mk_template_field {
    const char *name; // without the underscores; NULL ends a list
    const char *text; // valid UTF-8; NULL stands for an allocation that has already failed
    mk_escape escape;
} mk_template_field;

// One pass, so a field's text is never searched for fields. Other names between underscores stay as they are.
void mk_append_filled(mk_buffer *out, const char *text, const mk_template_field *fields);
// The same for an embedded file, by its path in the repository. `fields` may be NULL.
void mk_append_template(mk_buffer *out, const char *path, const mk_template_field *fields);

// FNV-1a. Unlike mk_hash it can never change, because users' projects refer to what is named by it.
#define MK_STABLE_SEED 0xcbf29ce484222325
uint64_t mk_stable_hash(uint64_t seed, const char *text);

// ASCII letters, digits and underscores, starting with a letter. Where more than punctuation was lost, a hash
// of the text keeps different names apart.
const char *mk_identifier(mk_job *job, mk_pool *pool, const char *text);

#endif
