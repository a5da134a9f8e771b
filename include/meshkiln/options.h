// Options by name: a description of each, and settings that are filled in from text. The program's flags,
// help and completion are made from these, and so can another front end's be.
//
// Ownership: descriptions are static. Settings copy the text that they are given, and the caller destroys
// them. Their views last until they are next set or are destroyed.
// Threads: any number of threads may read descriptions, or settings that are not being set.
#ifndef MESHKILN_OPTIONS_H
#define MESHKILN_OPTIONS_H

#include "bake.h"
#include "io.h"
#include "merge.h"

MK_BEGIN_DECLARATIONS

typedef enum mk_option_group {
    MK_OPTIONS_GENERAL, // of mk_context
    MK_OPTIONS_LIMITS,  // of mk_context
    MK_OPTIONS_LOAD,
    MK_OPTIONS_BAKE,
    MK_OPTIONS_SAVE,
    MK_OPTIONS_MERGE,
} mk_option_group;

// What an option's text is. Later releases may add types: take one that you do not know for MK_OPTION_TEXT.
typedef enum mk_option_type {
    MK_OPTION_TEXT,   // a name, or a form of its own such as "0.2cm" or "Walk=1:30"
    MK_OPTION_SWITCH, // "true" or "false"; NULL is true
    MK_OPTION_CHOICE, // one of `choices`, in any case
    MK_OPTION_WHOLE,
    MK_OPTION_NUMBER, // with a decimal point in every locale
    MK_OPTION_VECTOR, // "X,Y,Z"
    MK_OPTION_PATH,
} mk_option_type;

// The library makes these, and later releases may add fields at the end.
typedef struct mk_option {
    const char *key; // "max-error": the flag without its dashes. No two options share one.
    mk_option_type type;
    const char *value_name;     // "LENGTH"; NULL for a switch or a choice
    const char *help;           // one line
    const char *const *choices; // up to a NULL; NULL for other types
    double least, most;         // of a whole number or a number
    bool nonzero;               // 0 is refused, even within that range
    bool repeats;               // each value is added to the earlier ones, and does not replace them
    const char *follows;        // the key of the option whose last value this one qualifies, or NULL
} mk_option;

// In the order of the program's help; NULL past the last.
MK_API const mk_option *mk_option_at(mk_option_group group, uint32_t index);

// A value for every option, each at its default until it is set.
typedef struct mk_settings mk_settings;

MK_API mk_status mk_settings_create(const mk_context *context, mk_settings **settings, mk_error *error);
// Does what the flag --KEY TEXT does. A failure changes nothing; its place is the key, and its cause says
// what was expected, or which keys are near an unknown one. Options that conflict are refused where they
// are used.
MK_API mk_status mk_settings_set(mk_settings *settings, const char *key, const char *text, mk_error *error);
MK_API void mk_settings_destroy(mk_settings *settings);

// Views. The context is the one that the settings were created with, and the threads and limits set since.
MK_API const mk_context *mk_settings_context(const mk_settings *settings);
MK_API const mk_load_options *mk_settings_load_options(const mk_settings *settings);
MK_API const mk_bake_options *mk_settings_bake_options(const mk_settings *settings);
MK_API const mk_save_options *mk_settings_save_options(const mk_settings *settings);
MK_API const mk_merge_options *mk_settings_merge_options(const mk_settings *settings);

MK_END_DECLARATIONS

#endif
