// The kits for three.js and Babylon.js: an ES module, its types, and a few lines on how to use it.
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

bool mk_write_three_kit(mk_job *job, mk_pool *pool, const mk_kit *kit)
{
    return put_bundle(job, pool, kit, "engines/three/crowd.js", ".three.js") &&
           put_bundle(job, pool, kit, "engines/three/types.d.ts", ".three.d.ts") &&
           mk_kit_put(job, kit, kit->name, ".README.md", "engines/three/README.md", NULL);
}

bool mk_write_babylon_kit(mk_job *job, mk_pool *pool, const mk_kit *kit)
{
    return put_bundle(job, pool, kit, "engines/babylon/crowd.js", ".babylon.js") &&
           put_bundle(job, pool, kit, "engines/babylon/types.d.ts", ".babylon.d.ts") &&
           mk_kit_put(job, kit, kit->name, ".README.md", "engines/babylon/README.md", NULL);
}
