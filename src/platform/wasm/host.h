// What JavaScript does for the WebAssembly build, beyond the calls of platform.h that it takes as they are.
// npm/host.js defines both kinds. Errors are errno's. Offsets are doubles, as JavaScript has no int64.
#ifndef MK_PLATFORM_WASM_HOST_H
#define MK_PLATFORM_WASM_HOST_H

#include "platform/platform.h"

// Fills in a kind, size, time, volume and number. `file` counts only without a path.
mk_os_error mk_host_status(const char *path, bool follow_links, mk_os_file file, uint64_t fields[5]);
mk_os_error mk_host_read(mk_os_file file, double offset, void *bytes, size_t size, size_t *got);
mk_os_error mk_host_write(mk_os_file file, double offset, const void *bytes, size_t size);
// Each name ends in a zero, and an empty one ends the list. The caller frees it.
mk_os_error mk_host_list_folder(const char *path, char **names);
// Writes to a device or a pipe.
mk_os_error mk_host_overwrite(const char *path, const void *bytes, size_t size);
// For Windows: fails if the file is read-only, and with EBUSY if it is open anywhere.
mk_os_error mk_host_open_alone(const char *path);

bool mk_host_has_drives(void);
bool mk_host_has_terminal(void);
uint32_t mk_host_process_id(void);
void mk_host_progress(const char *stage, double done);

#endif
