// Paths as text, with the system's roots and separators. Nothing here touches the disk.
#ifndef MK_BASE_PATH_H
#define MK_BASE_PATH_H

#include "base/pool.h"

bool mk_is_separator(char c);
// What follows the root and the last separator.
const char *mk_path_name(const char *path);
// Whether it is a name alone: not empty, and with no root or folder.
bool mk_is_file_name(const char *path);
// The last dot of the name and what follows; empty if there is none.
const char *mk_path_extension(const char *path);
// The name without its extension.
char *mk_path_stem(mk_job *job, mk_pool *pool, const char *path);
// Empty for a bare name.
char *mk_path_folder(mk_job *job, mk_pool *pool, const char *path);
// A `name` with a root stands alone.
char *mk_path_join(mk_job *job, mk_pool *pool, const char *folder, const char *name);
// Resolves ".", ".." and doubled separators, and makes every separator '/'.
char *mk_path_normalise(mk_job *job, mk_pool *pool, const char *path);
// Any text as one file name that is safe on every system. Letters of all scripts and spaces stay.
char *mk_safe_file_name(mk_job *job, mk_pool *pool, const char *text);

#endif
