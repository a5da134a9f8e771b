// Options' values, from text.
#ifndef MK_OPTIONS_PARSE_H
#define MK_OPTIONS_PARSE_H

#include "options/table.h"

// A finite number at the start of `text`, after any spaces. Returns where it stops; NULL if there is none.
const char *mk_scan_number(const char *text, double *value);

// For every row that names no parser.
mk_option_parser mk_parse_by_type;

mk_option_parser mk_parse_amount;       // 500000 or 50M, in thousands
mk_option_parser mk_parse_bytes;        // the same, in 1024s
mk_option_parser mk_parse_unit;         // cm, or a number of metres
mk_option_parser mk_parse_length;       // 180cm, or a number of metres
mk_option_parser mk_parse_error_budget; // 1mm or 0.1%
mk_option_parser mk_parse_origin;
mk_option_parser mk_parse_range;
mk_option_parser mk_parse_variant;
mk_option_parser mk_parse_character;
mk_option_parser mk_parse_only_cache;

// Each adds to the load's additions.
mk_option_parser mk_parse_wear, mk_parse_attach, mk_parse_clips_from;
// For the last addition, or before any, for them all.
mk_option_parser mk_parse_bone_map_path, mk_parse_rest_path;
// The last addition, which must have been made by the option that the row follows.
mk_addition *mk_addition_to_qualify(const mk_assignment *assignment);

#endif
