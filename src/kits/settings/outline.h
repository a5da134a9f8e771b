// A file of settings as a tree of spans of its text. It knows just enough of Unity's YAML and Godot's text
// resources to tell which setting a line belongs to, so whatever is not changed stays byte for
// byte.
#ifndef MK_KITS_SETTINGS_OUTLINE_H
#define MK_KITS_SETTINGS_OUTLINE_H

#include "base/pool.h"

typedef struct mk_setting {
    mk_bytes name;
    mk_bytes text; // whole lines, up to its first child or the next setting
    int depth;
    uint32_t parent; // or MK_NONE
    uint32_t end;    // the index past its descendants
    uint32_t place;  // a hash of its name and its ancestors'
    uint32_t value;  // a hash of its text, without white space
} mk_setting;

typedef MK_ARRAY(mk_setting) mk_outline;

// The settings in the order of the text, which they cover.
bool mk_outline_settings(mk_job *job, mk_pool *pool, mk_bytes text, mk_outline *outline);
// MK_NONE if it is absent.
uint32_t mk_find_setting(const mk_outline *outline, uint32_t place);

#endif
