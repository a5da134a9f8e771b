#include "project/save_json.h"

#include "base/output.h"
#include "base/path.h"

bool mk_save_json(mk_job *job, mk_pool *pool, const char *path, const json_t *value)
{
    mk_buffer text = mk_buffer_make(job, pool);
    mk_json_append(&text, value, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    mk_append_char(&text, '\n');
    const char *folder = mk_buffer_text(&text) ? mk_path_folder(job, pool, path) : NULL;
    mk_bytes old = {0};
    if (!folder || (mk_os_path_status(path).kind == MK_OS_FILE && !mk_read_disk_file(job, pool, path, &old)))
        return false;
    if (old.data && old.size == text.size && memcmp(old.data, text.data, old.size) == 0)
        return true;
    mk_output *output = mk_output_begin(job, folder, mk_path_name(path));
    bool saved = output && mk_output_put(job, output, mk_path_name(path), mk_buffer_bytes(&text)) &&
                 mk_output_commit(job, output, &(mk_commit){0});
    mk_output_end(output);
    return saved;
}
