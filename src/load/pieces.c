#include "load/pieces.h"

#include "base/number.h"
#include "ops/pieces/pieces.h"

static void describe(mk_job *job, const mk_pieces_report *found)
{
    char soft[64] = "";
    if (found->soft_vertex_count > 0)
        mk_print(soft, sizeof soft, "; %u soft vertices stay a cache", found->soft_vertex_count);
    if (found->piece_count > 0)
        mk_warn(job, "pieces-found", "%u rigid %s, within %.2g mm of every sample%s", found->piece_count,
                found->piece_count == 1 ? "piece is now a node" : "pieces are now nodes",
                1000 * found->max_error, soft);
    else if (found->soft_vertex_count > 0)
        mk_warn(job, "option-ignored", "--pieces found no rigid piece%s", soft);
    else
        mk_warn(job, "option-ignored",
                "--pieces has no effect: it is for a cache, which moves the points of a mesh whose faces "
                "stay the same");
}

bool mk_load_pieces(mk_job *job, mk_scene **scene)
{
    mk_pieces_report found;
    mk_scene *changed = mk_with_pieces(job, *scene, &found);
    if (!changed)
        return false;
    mk_scene_destroy(*scene);
    *scene = changed;
    describe(job, &found);
    return true;
}
