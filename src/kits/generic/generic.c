// The generic target: one GLSL include, for any engine.
#include "kits/decoder_source.h"
#include "kits/kit.h"

bool mk_write_generic_kit(mk_job *job, mk_pool *pool, const mk_kit *kit)
{
    static const mk_dialect GLSL = {.fetch = "texelFetch(meshkiln___BINDING__, at.xy, 0).rgb",
                                    .paged_fetch = "texelFetch(meshkiln___BINDING__, at, 0).rgb",
                                    .clip_table = true};
    mk_buffer samplers = mk_buffer_make(job, pool);
    mk_texture_bindings bindings = mk_list_bindings(kit->manifest);
    for (uint32_t i = 0; i < bindings.count; i++)
        mk_appendf(&samplers, "uniform highp sampler2D%s meshkiln_%s;\n",
                   bindings.items[i].paged ? "Array" : "", bindings.items[i].name);
    const mk_template_field fields[] = {
        {"SAMPLERS", mk_buffer_text(&samplers), MK_AS_CODE},
        {"DECODER", mk_decoder_source(job, pool, kit->manifest, &GLSL), MK_AS_CODE},
        {0},
    };
    return mk_kit_put(job, kit, kit->name, ".glsl", "engines/generic/bake.glsl", fields);
}
