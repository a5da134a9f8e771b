// Users' text, written so that it stays text in a file of code or markup.
#ifndef MK_BASE_ESCAPE_H
#define MK_BASE_ESCAPE_H

#include "base/buffer.h"

typedef enum mk_escape {
    MK_AS_STRING, // between double quotes in JSON, JavaScript (also in a page), Python, C#, YAML and Godot
    MK_AS_HTML,   // text, or a quoted attribute
    MK_AS_CODE,   // verbatim: only for what we wrote ourselves
} mk_escape;

// A NULL `text` stands for an allocation that has already failed.
void mk_append_escaped(mk_buffer *out, const char *text, mk_escape escape);

#endif
