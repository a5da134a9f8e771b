// Builds a project in three rounds, each of which runs several bakes at once:
//
//   1. Every bake is compared with what its folder holds. Those with a size of their own are made if need be.
//   2. What they leave of the project's budget is split among the rest (budget.c).
//   3. Those of the rest that are out of date, or whose share has changed, are made.
#include "project/build.h"

#include "base/number.h"
#include "base/parallel.h"
#include "base/path.h"
#include "base/text.h"
#include "base/warning.h"
#include "eval/keys.h"
#include "load/load.h"
#include "pipeline/bake.h"
#include "project/record.h"

typedef struct entry {
    mk_build_site site;
    mk_built *built;
    mk_error *error;
    mk_build_record record;
    bool is_current;
    mk_share *share;  // NULL unless it shares the budget
    mk_scene *scene;  // kept only while sizes are found
    mk_error refusal; // why the last size that was out of reach was so
} entry;

typedef struct build build;
// Records any error in the job, which is the entry's own.
typedef void entry_task(mk_job *job, mk_pool *pool, const build *b, entry *e);

struct build {
    mk_job *job;
    mk_pool *pool;
    const mk_project *project;
    entry *entries;
    uint32_t count;

    // The round that is running.
    entry_task *task;
    entry **chosen;
    uint32_t chosen_count;
    atomic_uint finished;
    int step;
};

// Settings that conflict are a fault of the project file's.
static void fail_entry(const build *b, entry *e, const mk_error *error)
{
    *e->error = *error;
    e->built->outcome = MK_BUILD_FAILED;
    e->built->error = e->error;
    if (error->status != MK_ERROR_ARGUMENT)
        return;
    e->error->status = MK_ERROR_INPUT;
    mk_print(e->error->file, sizeof e->error->file, "%s", b->project->path);
    mk_print(e->error->place, sizeof e->error->place, "line %u", mk_bake_line(b->project, e->site.bake));
}

static bool run_entry(void *argument, uint32_t item, uint32_t worker)
{
    (void)worker;
    build *b = argument;
    entry *e = b->chosen[item];
    mk_context context = e->site.bake->settings->context;
    // The last few share the cores that the queue no longer fills. A caller's own pool may not allow nesting.
    uint32_t left = b->chosen_count - item;
    bool nests = !context.parallel_for || b->chosen_count == 1;
    context.threads = nests ? MK_MIN(context.threads, (b->job->context.threads + left - 1) / left) : 1;
    mk_job job;
    mk_job_begin_within(&job, b->job, &context);
    mk_pool pool = mk_pool_make(&job);
    b->task(&job, &pool, b, e);
    mk_pool_free(&pool);
    mk_error error;
    if (mk_job_end(&job, &error) != MK_OK)
        fail_entry(b, e, &error);
    b->job->done = (atomic_fetch_add(&b->finished, 1) + 1.0) / b->chosen_count;
    return mk_progress(b->job, b->job->stage, b->job->done);
}

static bool run_round(build *b, const char *stage, bool (*is_due)(const build *b, const entry *e),
                      entry_task *task)
{
    b->chosen_count = 0;
    for (entry *e = b->entries; e < b->entries + b->count; e++) {
        if (e->built->outcome != MK_BUILD_FAILED && (!is_due || is_due(b, e)))
            b->chosen[b->chosen_count++] = e;
    }
    b->task = task;
    b->finished = 0;
    b->job->done = 0;
    b->job->stage = stage;
    return stage && mk_parallel_for(b->job, NULL, b->chosen_count, run_entry, b);
}

// For work whose warnings the bake itself gives, now or when it was made.
static void mute(mk_job *job)
{
    job->context.on_warning = NULL;
    job->context.on_coded_warning = NULL;
}

static void sum_up(entry *e, mk_build_outcome outcome, const mk_manifest *manifest)
{
    mk_built *built = e->built;
    built->outcome = outcome;
    built->manifest = e->site.manifest;
    built->mode = mk_manifest_mode(manifest);
    built->frames = (uint32_t)mk_total_frames(manifest->clips, manifest->clip_count);
    built->texture_bytes = manifest->texture_bytes;
    built->model_size = e->record.model_size;
    built->max_error = -1;
    for (uint32_t c = 0; c < manifest->clip_count; c++)
        built->max_error = MK_MAX(built->max_error, manifest->clips[c].max_error);
}

static void examine(mk_job *job, mk_pool *pool, const build *b, entry *e)
{
    (void)b;
    mk_manifest manifest;
    mute(job);
    e->is_current = mk_find_current_bake(job, pool, &e->site, &e->record, &manifest);
    if (e->is_current)
        sum_up(e, MK_BUILD_UP_TO_DATE, &manifest);
}

static mk_scene *load(mk_job *job, const entry *e)
{
    const mk_project_bake *bake = e->site.bake;
    return mk_load_models(job, bake->models, bake->model_count, &bake->settings->load);
}

static mk_bake_options options_at(const entry *e, int step)
{
    mk_bake_options options = e->site.bake->settings->bake;
    if (e->share) {
        options.max_error = mk_step_percent(step);
        options.max_error_is_percent = true;
    }
    return options;
}

// Of the clips that have changing meshes or particles; 0 if none does.
static double rate_of_effects(const mk_scene *scene)
{
    double rate = 0;
    for (uint32_t c = 0; c < scene->clips.count; c++) {
        const mk_clip *clip = scene->clips.items[c];
        for (uint32_t t = 0; t < clip->vertex_tracks.count; t++)
            rate = clip->vertex_tracks.items[t].frames->read_mesh ? fmax(rate, mk_clip_rate(clip)) : rate;
    }
    return rate;
}

static bool may_drop_frames(const entry *e, const mk_scene *scene)
{
    const mk_bake_options *options = &e->site.bake->settings->bake;
    return e->share && options->frame_rate == 0 && options->skip == 0 && rate_of_effects(scene) > 0;
}

// An error budget alone keeps every sample of an effect, which would leave it no way to give up bytes. So its
// frame rate is lowered for as long as the error holds and the bake shrinks.
static bool weigh_share(mk_job *job, const entry *e, const mk_scene *scene, mk_bake_options *options,
                        uint64_t *bytes)
{
    if (!mk_weigh_bake(job, scene, options, bytes))
        return false;
    for (uint32_t stride = 2; may_drop_frames(e, scene); stride += stride / 2) {
        mk_bake_options slower = *options;
        slower.frame_rate = rate_of_effects(scene) / stride;
        uint64_t fewer;
        if (!mk_weigh_bake(job, scene, &slower, &fewer))
            return mk_job_recover(job);
        if (fewer >= *bytes)
            break;
        *options = slower;
        *bytes = fewer;
    }
    return true;
}

// Finds the frame rate again that the share's size was found with.
static bool drop_frames(mk_job *job, const entry *e, const mk_scene *scene, mk_bake_options *options)
{
    mk_job quiet;
    mk_job_begin_within(&quiet, job, &job->context);
    mute(&quiet);
    uint64_t bytes;
    weigh_share(&quiet, e, scene, options, &bytes);
    mk_error error;
    if (mk_job_end(&quiet, &error) != MK_OK)
        return mk_fail(job, error.status, "%s", error.cause);
    if (options->frame_rate > 0)
        mk_warn_in(job, "animation-dropped", mk_scene_main_file(scene),
                   "its share of max-bytes holds %.3g of the %.3g frames a second of its changing meshes and "
                   "particles; raise max-bytes, or give it a max-error, to keep more",
                   options->frame_rate, rate_of_effects(scene));
    return true;
}

static bool is_out_of_date(const entry *e)
{
    return !e->is_current || (e->share && e->share->step != e->record.step);
}

// A bake that is current may still have new sizes to record.
static void make(mk_job *job, mk_pool *pool, const build *b, entry *e)
{
    (void)b;
    bool baking = is_out_of_date(e);
    if (baking) {
        e->record.step = e->share ? e->share->step : 0;
        mk_bake_options options = options_at(e, e->record.step);
        mk_scene *scene = load(job, e);
        mk_bake_report *report = NULL;
        if (scene && (!may_drop_frames(e, scene) || drop_frames(job, e, scene, &options)))
            mk_run_bake(job, scene, &options, e->site.folder, NULL, &report);
        e->record.model_size = report ? report->model_size : 0;
        mk_bake_report_destroy(report);
        mk_job_enter_file(job, NULL); // the name was the scene's
        mk_scene_destroy(scene);
    }
    mk_manifest manifest;
    if (!mk_job_failed(job) && mk_record_bake(job, pool, &e->site, &e->record, &manifest) && baking)
        sum_up(e, MK_BUILD_BAKED, &manifest);
}

static void find_size(mk_job *job, mk_pool *pool, const build *b, entry *e)
{
    (void)pool;
    mute(job);
    if (!e->scene && !(e->scene = load(job, e)))
        return;
    mk_bake_options options = options_at(e, b->step);
    uint64_t *bytes = &e->record.sizes.bytes[b->step];
    if (weigh_share(job, e, e->scene, &options, bytes) || job->error.status == MK_ERROR_ARGUMENT)
        return;
    e->refusal = job->error;
    *bytes = mk_job_recover(job) ? MK_OUT_OF_REACH : 0;
}

static bool has_own_size(const build *b, const entry *e)
{
    (void)b;
    return !e->share && is_out_of_date(e);
}

static bool lacks_size(const build *b, const entry *e)
{
    return e->share && !e->share->settled && e->record.sizes.bytes[b->step] == 0;
}

static bool has_share(const build *b, const entry *e)
{
    (void)b;
    return e->share != NULL;
}

static const entry *first_failure(const build *b)
{
    for (const entry *e = b->entries; e < b->entries + b->count; e++) {
        if (e->built->outcome == MK_BUILD_FAILED)
            return e;
    }
    return NULL;
}

static bool find_sizes(void *argument, int step)
{
    build *b = argument;
    b->step = step;
    const char *stage = mk_format(b->job, b->pool, "trying %g%%", mk_step_percent(step));
    if (first_failure(b) || !run_round(b, stage, lacks_size, find_size))
        return false;
    for (uint32_t i = 0; step == MK_BUDGET_STEPS - 1 && i < b->chosen_count; i++) {
        if (b->chosen[i]->record.sizes.bytes[step] == MK_OUT_OF_REACH)
            fail_entry(b, b->chosen[i], &b->chosen[i]->refusal);
    }
    return !first_failure(b);
}

static bool refuse_budget(const build *b, uint64_t needed)
{
    return mk_fail_at(b->job, MK_ERROR_INPUT, "max-bytes",
                      "the bakes need at least %llu bytes of textures, and may have %llu; raise it, or bake "
                      "fewer clips",
                      (unsigned long long)needed, (unsigned long long)b->project->max_bytes);
}

// Without the size of every bake, the budget could be overspent.
static void hold_back_shares(const build *b, const entry *failed)
{
    mk_error error = {.status = MK_ERROR_INPUT};
    mk_print(error.file, sizeof error.file, "%s", b->project->path);
    mk_print(error.cause, sizeof error.cause, "its share of max-bytes is not known until '%s' bakes",
             failed->built->name);
    for (entry *e = b->entries; e < b->entries + b->count; e++) {
        if (e->share && e->built->outcome == MK_BUILD_NOT_RUN)
            fail_entry(b, e, &error);
    }
}

static bool spend_budget(build *b, mk_share *shares, uint32_t share_count)
{
    uint64_t own = 0, shared = 0, budget = b->project->max_bytes;
    for (const entry *e = b->entries; e < b->entries + b->count; e++)
        own += e->share ? 0 : e->built->texture_bytes;
    if (own > budget)
        return refuse_budget(b, own);
    if (mk_split_budget(shares, share_count, budget - own, find_sizes, b, &shared))
        return shared <= budget - own ? run_round(b, "baking shares", has_share, make)
                                      : refuse_budget(b, own + shared);
    if (!mk_job_failed(b->job))
        hold_back_shares(b, first_failure(b));
    return !mk_job_failed(b->job);
}

bool mk_build_project(mk_job *job, mk_pool *pool, const mk_project *project, const char *folder, bool force,
                      mk_built *results)
{
    uint32_t count = project->bakes.count, share_count = 0;
    build b = {.job = job,
               .pool = pool,
               .project = project,
               .entries = MK_NEW(job, pool, entry, count),
               .count = count,
               .chosen = MK_NEW(job, pool, entry *, count)};
    mk_share *shares = MK_NEW(job, pool, mk_share, count);
    mk_error *errors = MK_NEW(job, pool, mk_error, count);
    for (uint32_t i = 0; !mk_job_failed(job) && i < count; i++) {
        const mk_project_bake *bake = &project->bakes.items[i];
        entry *e = &b.entries[i];
        e->built = &results[i];
        e->error = &errors[i];
        e->site = (mk_build_site){bake, mk_path_join(job, pool, folder, bake->name), NULL};
        e->site.manifest =
            e->site.folder ? mk_format(job, pool, "%s/%s.bake.json", e->site.folder, bake->name) : NULL;
        if (bake->shares_budget)
            *(e->share = &shares[share_count++]) = (mk_share){.sizes = &e->record.sizes};
    }
    bool ok = !mk_job_failed(job) && (force || run_round(&b, "checking", NULL, examine)) &&
              run_round(&b, "baking", has_own_size, make) &&
              (project->max_bytes == 0 || spend_budget(&b, shares, share_count));
    for (uint32_t i = 0; b.entries && i < count; i++)
        mk_scene_destroy(b.entries[i].scene);
    return ok;
}
