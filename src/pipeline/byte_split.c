// The worst relative error is least when all are equal. So this finds the one error at which the bakes'
// sizes add up to the total, and shares out what is left over in proportion.
#include "pipeline/byte_split.h"

#include "bake/search/bytes.h"
#include "bake/timeline.h"
#include "kits/target.h"
#include "pipeline/bake_scene.h"

typedef struct member {
    mk_scene *scene;
    mk_sizer sizer;
    uint64_t bytes, fitting_bytes; // at the last error; at the last one that fitted
} member;

typedef struct splitter {
    mk_job *job;
    mk_pool pool;
    member *members;
    uint32_t count;
    uint64_t total, used;
} splitter;

static bool begin_member(splitter *s, const mk_byte_share *share, member *own)
{
    mk_job *job = s->job;
    mk_job_enter_file(job, mk_scene_main_file(share->scene));
    const mk_bake_settings *settings = mk_settle_bake(job, &s->pool, share->scene, &share->options);
    own->scene = settings ? mk_copy_source(job, share->scene) : NULL;
    mk_outfits outfits = {0};
    if (!own->scene || !mk_prepare_scene(job, &s->pool, own->scene, &settings->options, &outfits) ||
        !mk_target_adapt(job, &settings->options, own->scene))
        return false;
    const mk_bake_plan *plan = mk_plan_bake(job, &s->pool, settings, own->scene);
    mk_bake_plan with_steps;
    return plan && mk_plan_with_steps(job, plan, &with_steps) &&
           mk_sizer_begin(job, &with_steps, s->total, &own->sizer);
}

static bool size_of_all(void *argument, double error, uint64_t *bytes)
{
    splitter *s = argument;
    *bytes = 0;
    for (member *own = s->members; *bytes != UINT64_MAX && own < s->members + s->count; own++) {
        mk_job_enter_file(s->job, mk_scene_main_file(own->scene));
        if (!mk_size_within(&own->sizer, error, &own->bytes))
            return false;
        *bytes = own->bytes == UINT64_MAX ? UINT64_MAX : *bytes + own->bytes;
    }
    if (*bytes > s->total)
        return true;
    s->used = *bytes;
    for (uint32_t i = 0; i < s->count; i++)
        s->members[i].fitting_bytes = s->members[i].bytes;
    return true;
}

static bool split(splitter *s, mk_byte_share *shares)
{
    const char *file = s->job->file;
    for (uint32_t i = 0; i < s->count; i++) {
        shares[i].options.max_bytes = s->total;
        if (!begin_member(s, &shares[i], &s->members[i]))
            return false;
    }
    if (!mk_close_in_on_bytes(s->total, size_of_all, s))
        return false;
    mk_job_enter_file(s->job, file);
    if (s->used == 0)
        return mk_bad_input(s->job,
                            "the bakes do not fit in %.0f bytes together; raise max-bytes, or bake less with "
                            "simplify, no-normals or clip",
                            (double)s->total);
    uint64_t spare = s->total - s->used;
    for (uint32_t i = 0; i < s->count; i++) {
        uint64_t bytes = s->members[i].fitting_bytes;
        uint64_t more =
            MK_MIN((uint64_t)((double)(s->total - s->used) * (double)bytes / (double)s->used), spare);
        shares[i].options.max_bytes = bytes + more;
        spare -= more;
    }
    return true;
}

bool mk_split_bytes(mk_job *job, mk_byte_share *shares, uint32_t count, uint64_t total)
{
    mk_context context = job->context;
    context.on_warning = NULL;
    context.on_coded_warning = NULL;
    mk_job quiet;
    mk_job_begin_within(&quiet, job, &context);
    mk_job_enter_file(&quiet, job->file);
    splitter s = {.job = &quiet, .pool = mk_pool_make(job), .count = count, .total = total};
    s.members = MK_NEW(&quiet, &s.pool, member, count);
    bool ok = s.members && (count == 0 || split(&s, shares));
    for (uint32_t i = 0; s.members && i < count; i++) {
        mk_pool_free(&s.members[i].sizer.pool);
        mk_scene_destroy(s.members[i].scene);
    }
    mk_pool_free(&s.pool);
    mk_error error;
    if (mk_job_end(&quiet, &error) != MK_OK) {
        const char *outer = mk_job_enter_file(job, error.file[0] ? error.file : NULL);
        mk_record_error(job, error.status, error.place[0] ? error.place : NULL, "%s", error.cause);
        mk_job_enter_file(job, outer);
    }
    return ok;
}
