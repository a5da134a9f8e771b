// What the parts of the fitter share. Frames are dealt to the blocks in turn, so that each block has some
// from all over the clips, and the places left over are filled by dealing again from the first frame.
#ifndef MK_BAKE_FIT_STATE_H
#define MK_BAKE_FIT_STATE_H

#include "bake/fit/fit.h"

struct mk_fitter {
    mk_fit_state fit;
    const mk_kernels *kernels;
    uint32_t frame_count, most_bones;
    uint32_t round;        // how many there have been
    float *squared_errors; // for each point, the mean over the frames
    float size;            // the diagonal of the first frame's bounds

    mk_fit_scratch *scratch; // for each worker
    float *probes;           // likewise, an error for each bone
    struct mk_fit_split *splits;
};

void mk_fit_list_members(mk_fit_state *fit);
// Needs the members listed.
bool mk_fit_solve_bones(mk_job *job, mk_fitter *fitter, uint32_t sweeps);
// Leaves the members stale.
bool mk_fit_solve_points(mk_job *job, mk_fitter *fitter);

#endif
