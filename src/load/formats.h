// The table of file formats, which are told apart by extension. The rows are in formats.c.
#ifndef MK_LOAD_FORMATS_H
#define MK_LOAD_FORMATS_H

#include "format/format.h"
#include "ops/lower/lower.h"

typedef struct mk_format_row {
    mk_file_format shown;

    mk_reader *read;
    mk_reader *read_sequence; // for a name with a run of '#'; NULL if numbered files are no animation
    bool streams;             // its reader opens the file itself, unless it came from memory
    bool lacks_space;         // it says nothing of its unit and up axis
    const char *remedy;       // for one that is not read

    mk_writer *write;
    mk_lowering lowering;
    bool holds_one_pose; // its writer takes a snapshot, and not a lowered scene
    bool binary;
    bool takes_save_options;
    bool holds_double_sided;
} mk_format_row;

// Each fails, with the remedy or a list of the formats that would do, unless the path's is one of them.
const mk_format_row *mk_format_to_read(mk_job *job, const char *path);
const mk_format_row *mk_format_to_write(mk_job *job, const char *path);

// Whether the extension is that of a model that we read, other than a manifest.
bool mk_is_model_path(const char *path);
// What to do with a file of a model format that we do not read; NULL for any other file.
const char *mk_unread_model_remedy(const char *path);
// Whether the format says nothing of its unit and up axis.
bool mk_lacks_space(const char *path);
bool mk_is_usd_path(const char *path);

#endif
