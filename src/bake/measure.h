// How far a design's playback strays from the source, at any time in a clip.
#ifndef MK_BAKE_MEASURE_H
#define MK_BAKE_MEASURE_H

#include "bake/design.h"
#include "bake/spans.h"

typedef enum mk_measure_depth {
    MK_MEASURE_ROUGHLY, // positions, from half as many samples: an estimate, not a bound
    MK_MEASURE_POSITIONS,
    MK_MEASURE_ALL,    // normals and bounds too
    MK_MEASURE_BOUNDS, // and no error
} mk_measure_depth;

typedef struct mk_measure_request {
    const mk_design *design;
    const mk_subset *subset;
    uint32_t clip;                     // of the plan
    const mk_manifest_clip *frames;    // that clip, with the frame count and steps to try
    const mk_breakpoints *breakpoints; // NULL to look only at the frames
    mk_measure_depth depth;
    double give_up;     // if not 0, stop at an error above this; the result then says only that it was passed
    double first_time;  // the time to look at first, so as to give up soon
    float *slot_errors; // optional: raised to the error of each of the subset's slots
} mk_measure_request;

typedef struct mk_measurement {
    double error;        // metres; a bound
    double worst_time;   // about where in the clip that is
    double normal_error; // degrees; negative if normals were not measured
    mk_box bounds;       // in the bake's space
} mk_measurement;

bool mk_measure(mk_job *job, const mk_bake_plan *plan, const mk_measure_request *request,
                mk_measurement *result);

#endif
