// The keys of a bake in a project file, which are the options of `bake`.
#ifndef MK_PROJECT_KEYS_H
#define MK_PROJECT_KEYS_H

#include "options/table.h"

// NULL past the last, and for an unknown key.
const mk_option_row *mk_project_option_at(uint32_t index);
const mk_option_row *mk_project_option(const char *key);

// Whether `qualifier` may apply to one value of `option` alone, as "bone" does to one "attach". That value is
// then written as an object.
bool mk_qualifies(const mk_option_row *qualifier, const mk_option_row *option);
bool mk_has_qualifiers(const mk_option_row *option);
// The key of the value itself in such an object.
const char *mk_main_key(const mk_option_row *option);

// Whether a bake with this key has said how exact it is to be, and so gets no budget from the project.
bool mk_sets_exactness(const char *key);
// Whether the keys answer one question, so that a bake's own sets aside a default.
bool mk_are_rivals(const char *a, const char *b);

#endif
