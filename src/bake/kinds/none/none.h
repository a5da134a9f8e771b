// The kind of a bake with no ordinary slots, all of which is in its effects table. It stores nothing.
#ifndef MK_BAKE_KINDS_NONE_NONE_H
#define MK_BAKE_KINDS_NONE_NONE_H

#include "bake/kinds/kind.h"

extern const mk_bake_kind mk_no_slots_kind;

#endif
