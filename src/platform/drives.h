// Windows' paths, which the WebAssembly build meets too when Node runs there.
#ifndef MK_PLATFORM_DRIVES_H
#define MK_PLATFORM_DRIVES_H

#include <stddef.h>

#define MK_DRIVE_SEPARATORS "/\\"

// As mk_os_root_length.
size_t mk_drive_root_length(const char *path);

#endif
