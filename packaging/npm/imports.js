// An Emscripten library, read by the linker. It sends these C functions to npm/host.js, on the main thread, and
// turns what they throw into errno's numbers.
/* global mergeInto, LibraryManager */

for (const name of [
    "fd_write",
    "mk_host_has_drives",
    "mk_host_has_terminal",
    "mk_host_list_folder",
    "mk_host_open_alone",
    "mk_host_overwrite",
    "mk_host_process_id",
    "mk_host_progress",
    "mk_host_read",
    "mk_host_status",
    "mk_host_write",
    "mk_os_close",
    "mk_os_core_count",
    "mk_os_create",
    "mk_os_link",
    "mk_os_make_folder",
    "mk_os_open",
    "mk_os_real_path",
    "mk_os_remove_file",
    "mk_os_remove_folder",
    "mk_os_replace",
    "mk_os_try_lock",
    "mk_os_unlock",
]) {
    // The linker copies a function's text, so it cannot close over the name.
    const body = `
        try {
            return Module.calls.${name}(a, b, c, d, e) ?? 0;
        } catch (error) {
            if (typeof error.code !== "string") throw error;
            return ERRNO_CODES[error.code] ?? ERRNO_CODES.EIO;
        }`;
    mergeInto(LibraryManager.library, {
        [name]: new Function("a, b, c, d, e", body),
        [`${name}__deps`]: ["$ERRNO_CODES"],
        [`${name}__proxy`]: "sync",
        [`${name}__postset`]: "", // or fd_write would keep that of the one it replaces
    });
}
