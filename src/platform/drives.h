// Windows' paths and open files, which the WebAssembly build meets too when Node runs there.
#ifndef MK_PLATFORM_DRIVES_H
#define MK_PLATFORM_DRIVES_H

#include <stddef.h>

#define MK_DRIVE_SEPARATORS "/\\"

// A file that another program has open cannot be replaced. It is often a virus scanner, and soon done.
enum {
    MK_OPEN_FILE_RETRIES = 40,
    MK_OPEN_FILE_RETRY_MILLISECONDS = 50,
};
#define MK_OPEN_FILE_CAUSE "another program has it open; close it there and try again"

// As mk_os_root_length.
size_t mk_drive_root_length(const char *path);

#endif
