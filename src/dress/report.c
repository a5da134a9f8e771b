#include "dress/report.h"

#include "base/text.h"

// A bone with no name is called as a bone map would call it.
static const char *label_of(mk_job *job, mk_pool *pool, const mk_bone *bone)
{
    return *bone->label || !bone->skeletal ? bone->label : mk_format(job, pool, "#%u", bone->number);
}

static mk_bone_pair describe(mk_job *job, mk_pool *pool, const mk_pairs *pairs, uint32_t index)
{
    const mk_bone *bone = &pairs->source.bones[index];
    mk_bone_pair pair = {
        .source = label_of(job, pool, bone), .how = pairs->how[index], .weighted = bone->weighted};
    uint32_t anchor = mk_paired_ancestor(pairs, index);
    if (pairs->to[index] != MK_NONE)
        pair.target = label_of(job, pool, &pairs->target.bones[pairs->to[index]]);
    else if (anchor != MK_NONE)
        pair.follows = label_of(job, pool, &pairs->target.bones[pairs->to[anchor]]);
    return pair;
}

static void warn_of_guesses(mk_job *job, const mk_pairs *pairs)
{
    uint32_t guessed = 0;
    for (uint32_t i = 0; i < pairs->source.count; i++)
        guessed += pairs->how[i] == MK_PAIRED_BY_ROLE || pairs->how[i] == MK_PAIRED_BY_SHAPE;
    if (guessed)
        mk_warn(job, "bones-guessed",
                "%u of its %u bones are paired by structure, not by name; --write-bone-map saves the pairs "
                "for checking",
                guessed, pairs->source.skeletal_count);
}

bool mk_report_pairs(mk_job *job, mk_pool *pool, const mk_pairs *pairs, mk_addition_kind kind,
                     const mk_found_rest *rest, const mk_fitting *fitting)
{
    const mk_rig *source = &pairs->source;
    mk_bone_pair *bones = MK_NEW(job, pool, mk_bone_pair, source->skeletal_count);
    if (!bones)
        return false;
    for (uint32_t i = 0; i < source->skeletal_count; i++)
        bones[i] = describe(job, pool, pairs, source->numbered[i]);
    if (mk_job_failed(job))
        return false;
    if (source->mirrored != pairs->target.mirrored && (source->mirrored || source->has_anatomy))
        mk_warn(job, "rig-mirrored",
                "the bones that %s calls left are on its right; bones that are paired by structure go by "
                "where they are",
                source->mirrored ? "this file" : "the model");
    if (fitting->options.match == MK_MATCH_AUTO && !(source->states_roles && pairs->target.states_roles))
        warn_of_guesses(job, pairs);
    if (rest && rest->is_guess)
        mk_warn(
            job, "rest-guessed",
            "it holds no rest pose, so %s. If the result leans or twists, give --rest-from the model that "
            "these clips were made for",
            rest->kind == MK_REST_LIMBS ? "a T pose is built from its limbs"
                                        : "its default pose is taken for one");
    if (fitting->options.on_pairing) {
        mk_pairing pairing = {.file = job->file ? job->file : "",
                              .kind = kind,
                              .bones = bones,
                              .bone_count = source->skeletal_count,
                              .rest = rest ? rest->kind : MK_REST_NONE,
                              .rest_is_guess = rest && rest->is_guess};
        fitting->options.on_pairing(fitting->options.user, &pairing);
    }
    return !fitting->record || mk_record_pairs(job, fitting->record_pool, fitting->record, pairs);
}
