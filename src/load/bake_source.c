#include "load/bake_source.h"

#include "load/load.h"
#include "options/record.h"

const char *mk_record_source_options(mk_job *job, mk_pool *pool, const mk_scene *source,
                                     const mk_bake_options *options, const char *folder)
{
    return mk_write_option_record(job, pool, source, options, folder);
}

mk_scene *mk_load_bake_source(mk_job *job, mk_pool *pool, const char *record, const char *folder,
                              mk_bake_options *options)
{
    mk_load_request load;
    return mk_read_option_record(job, pool, record, folder, &load, options)
               ? mk_load_models(job, load.models, load.model_count, &load.options)
               : NULL;
}
