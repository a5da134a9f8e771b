#include "pipeline/pieces_hint.h"

#include "bake/kinds/kind.h"
#include "ops/pieces/pieces.h"

enum {
    HINT_BYTES = 1 << 20
};

bool mk_hint_at_pieces(mk_job *job, const mk_bake_plan *plan, const mk_manifest *manifest, mk_choice *choice)
{
    const mk_recipe *recipe = plan->scene->recipe;
    if (manifest->texture_bytes < HINT_BYTES || mk_is_foreign(manifest->kind) ||
        (recipe && recipe->load.options.pieces))
        return true;
    double share;
    if (!mk_guess_rigid_share(job, plan->scene, &share))
        return false;
    if (share >= 0.5)
        choice->hint =
            "this cache seems to move in rigid pieces; --pieces --mode bone would be far smaller, and "
            "turn them between frames";
    return true;
}
