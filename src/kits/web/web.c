// The kits for three.js and Babylon.js: ES modules, their types, and a few lines on how to use it.
#include "base/text.h"
#include "kits/kit.h"
#include "kits/web/bundle.h"

#include <string.h>

static bool put_bundle(mk_job *job, mk_pool *pool, const mk_kit *kit, const char *entry, const char *suffix)
{
    const char *name = mk_format(job, pool, "%s%s", kit->name, suffix);
    const char *text = mk_bundle(job, pool, entry);
    return name && text && mk_output_put(job, kit->output, name, (mk_bytes){text, strlen(text)});
}

// The rest of a name stays as it is, because Vite looks for the file without decoding its URL.
static void append_file_url(mk_buffer *text, const char *name)
{
    mk_buffer url = mk_buffer_make(text->job, text->pool);
    for (const char *c = name; *c; c++) {
        if (strchr("%#?\\", *c))
            mk_appendf(&url, "%%%02X", (unsigned)*c);
        else
            mk_append_char(&url, *c);
    }
    const mk_template_field fields[] = {
        {"NAME", name, MK_AS_STRING},
        {"URL", mk_buffer_text(&url), MK_AS_STRING},
        {0},
    };
    mk_append_filled(text, "        \"__NAME__\": new URL(\"./__URL__\", import.meta.url),\n", fields);
}

// Names the manifest and what is staged so far, the textures and meshes, in the form that bundlers follow.
static bool put_file_list(mk_job *job, mk_pool *pool, const mk_kit *kit)
{
    mk_buffer urls = mk_buffer_make(job, pool);
    append_file_url(&urls, kit->manifest_name);
    for (uint32_t i = 0; i < mk_output_count(kit->output); i++)
        append_file_url(&urls, mk_output_name(kit->output, i));
    const mk_template_field fields[] = {{"URLS", mk_buffer_text(&urls), MK_AS_CODE}, {0}};
    return mk_kit_put(job, kit, kit->name, ".files.js", "engines/web/files.js.in", fields) &&
           mk_kit_put(job, kit, kit->name, ".files.d.ts", "engines/web/files.d.ts", NULL);
}

bool mk_write_three_kit(mk_job *job, mk_pool *pool, const mk_kit *kit)
{
    return put_file_list(job, pool, kit) &&
           put_bundle(job, pool, kit, "engines/three/webgl.js", ".three.js") &&
           put_bundle(job, pool, kit, "engines/three/webgpu.js", ".three-webgpu.js") &&
           put_bundle(job, pool, kit, "engines/three/types.d.ts", ".three-webgpu.d.ts") &&
           put_bundle(job, pool, kit, "engines/three/types.d.ts", ".three.d.ts") &&
           mk_kit_put(job, kit, kit->name, ".README.md", "engines/three/README.md", NULL);
}

bool mk_write_babylon_kit(mk_job *job, mk_pool *pool, const mk_kit *kit)
{
    return put_file_list(job, pool, kit) &&
           put_bundle(job, pool, kit, "engines/babylon/crowd.js", ".babylon.js") &&
           put_bundle(job, pool, kit, "engines/babylon/types.d.ts", ".babylon.d.ts") &&
           mk_kit_put(job, kit, kit->name, ".README.md", "engines/babylon/README.md", NULL);
}
