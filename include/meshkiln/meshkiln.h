// All of meshkiln. docs/api.md is the guide.
//
// Ownership: each header says who owns what.
// Threads: each header says what may run concurrently.
#ifndef MESHKILN_MESHKILN_H
#define MESHKILN_MESHKILN_H

#include "bake.h"
#include "check.h"
#include "clip.h"
#include "core.h"
#include "cull.h"
#include "decode.h"
#include "dress.h"
#include "io.h"
#include "material.h"
#include "math.h"
#include "merge.h"
#include "mesh.h"
#include "options.h"
#include "pieces.h"
#include "player.h"
#include "preview.h"
#include "project.h"
#include "scene.h"

#endif
