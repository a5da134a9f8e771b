// Makes the bakes of a project.
#ifndef MK_PROJECT_BUILD_H
#define MK_PROJECT_BUILD_H

#include "project/project.h"

#include <meshkiln/project.h>

// Fills in a result for each bake, from the pool. A bake that fails is no failure of the job's.
bool mk_build_project(mk_job *job, mk_pool *pool, const mk_project *project, const char *folder, bool force,
                      mk_built *results);

#endif
