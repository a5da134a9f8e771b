// A clip. Whoever makes one fills it in from its pool and calls mk_clip_finish; then it is immutable.
//
// Nodes only know a plain transform. Whatever else authoring programs animate (Euler angles about pivots,
// layers, weighted tangents, extrapolation) is kept here in general form and reduced when it is sampled, so
// that poses are exact at any time and no format's name reaches the evaluator.
#ifndef MK_SCENE_CLIP_H
#define MK_SCENE_CLIP_H

#include "base/pool.h"
#include "math/quat.h"
#include "scene/frames.h"

#include <meshkiln/clip.h>

// How a curve runs from one key to the next. The first three are mk_interpolation's.
typedef enum mk_segment {
    MK_SEGMENT_LINEAR,
    MK_SEGMENT_STEP,
    MK_SEGMENT_CUBIC,
    MK_SEGMENT_STEP_NEXT, // takes the next key's value just after this key
} mk_segment;

typedef enum mk_extrapolation_mode {
    MK_EXTRAPOLATE_HOLD,
    MK_EXTRAPOLATE_SLOPE,
    MK_EXTRAPOLATE_REPEAT,
    MK_EXTRAPOLATE_MIRROR,
    MK_EXTRAPOLATE_ACCUMULATE,
} mk_extrapolation_mode;

typedef struct mk_extrapolation {
    mk_extrapolation_mode mode;
    uint32_t repeats; // then it holds; 0 is for ever
} mk_extrapolation;

// Arrays have `width` floats for each key unless they say otherwise.
typedef struct mk_curve {
    uint32_t width; // 1, 3, or 4 for a quaternion
    uint32_t key_count;
    const float *times; // one a key, never descending; may lie outside the clip
    const float *values;
    mk_segment segment;       // of every key, unless `segments` is given
    const uint8_t *segments;  // optional, one a key: the mk_segment that follows it
    const float *in_slopes;   // per second; NULL is flat
    const float *out_slopes;  //
    const float *in_weights;  // optional, both or neither, one a key: a Bezier handle's share of the
    const float *out_weights; // segment's time. NULL is 1/3, which is Hermite.
    mk_extrapolation before, after;
} mk_curve;

// What is wrong with the curve's numbers, or NULL.
const char *mk_curve_fault(const mk_curve *curve);

// What a track drives. The first five are mk_property's.
typedef enum mk_channel {
    MK_CHANNEL_TRANSLATION, // the target is a node
    MK_CHANNEL_ROTATION,
    MK_CHANNEL_SCALE,
    MK_CHANNEL_SHEAR,
    MK_CHANNEL_MORPH,  // the target is an instance, and `element` a morph of its mesh
    MK_CHANNEL_GIMBAL, // the target is a gimbal of the clip, and `element` an mk_gimbal_part
} mk_channel;

uint32_t mk_channel_width(mk_channel channel);

typedef struct mk_track {
    mk_channel channel;
    uint32_t target;
    uint32_t element;
    mk_component component;
    uint32_t layer;
    mk_curve curve;
} mk_track;

typedef enum mk_gimbal_part {
    MK_GIMBAL_TRANSLATION,
    MK_GIMBAL_ROTATION, // degrees, in the gimbal's order
    MK_GIMBAL_SCALE,
    MK_GIMBAL_PRE_ROTATION,  // degrees, XYZ
    MK_GIMBAL_POST_ROTATION, // degrees, XYZ; applied inverted
    MK_GIMBAL_ROTATION_OFFSET,
    MK_GIMBAL_ROTATION_PIVOT,
    MK_GIMBAL_SCALE_OFFSET,
    MK_GIMBAL_SCALE_PIVOT,
    MK_GIMBAL_PARTS,
} mk_gimbal_part;

// A node's transform as an animator sets it. While the clip plays, it replaces the node's own.
typedef struct mk_gimbal {
    uint32_t node;
    mk_euler_order order;
    mk_vec3 parts[MK_GIMBAL_PARTS]; // where no track drives them
} mk_gimbal;

mk_transform mk_gimbal_reduce(const mk_gimbal *gimbal);

typedef enum mk_layer_mode {
    MK_LAYER_REPLACE, // whatever its weight
    MK_LAYER_ADD,
    MK_LAYER_BLEND, // towards the layer, by its weight
} mk_layer_mode;

// How a layer's tracks combine with those before. A component that the layer has no track for is left alone.
typedef struct mk_layer {
    mk_layer_mode mode;
    float weight;
    mk_curve weight_curve; // used instead if it has keys
    bool compose_rotation; // a gimbal's rotations combine as quaternions, not angle by angle
    bool compose_scale;    // a gimbal's scales multiply, with the weight as an exponent
} mk_layer;

// The frames are in mesh space and come before morphs and skin, unless they are `final`.
typedef struct mk_vertex_track {
    uint32_t instance;
    const mk_vertex_frames *frames;
    double time_offset; // clip time + this = time in the frames
    bool final;
    uint32_t space_node; // whose space final frames are in; MK_NONE is the world
} mk_vertex_track;

// When an instance shows. It changes over at each switch, and the new state holds from MK_FRAME_SLACK before.
// Readers work out what it inherits from the nodes above it.
typedef struct mk_visibility_track {
    uint32_t instance;
    bool shown_at_first;
    uint32_t switch_count;
    const double *switches; // ascending times, which may lie outside the clip
} mk_visibility_track;

typedef struct mk_clip {
    mk_shared shared;
    const char *name;
    const char
        *file; // that it came from, for warnings to name; NULL for the main model, which jobs name anyway
    double duration;
    double frame_rate;  // as declared; 0 if the file does not say
    double first_frame; // the number that the authoring program's timeline gives time 0
    bool loop;          // declared to loop
    MK_ARRAY(mk_track) tracks;
    MK_ARRAY(mk_gimbal) gimbals;
    MK_ARRAY(mk_layer) layers; // none means one that replaces
    MK_ARRAY(mk_vertex_track) vertex_tracks;
    MK_ARRAY(mk_visibility_track) visibility_tracks;
} mk_clip;

// An empty clip with one reference. Release it with mk_clip_release.
mk_clip *mk_clip_begin(mk_job *job, const char *name);
// An unfinished clip with its own copies of the tables, borrowing `clip`'s keys and frames.
mk_clip *mk_clip_derive(mk_job *job, const mk_clip *clip);
// Unless it has one already. NULL is no file.
bool mk_clip_set_file(mk_job *job, mk_clip *clip, const char *path);
// Keeps the frames alive as long as the clip.
bool mk_clip_add_vertex_track(mk_job *job, mk_clip *clip, mk_vertex_track track);
// Checks the keys, and sorts the tracks by layer, channel, target, element and component, and the vertex
// tracks by instance.
bool mk_clip_finish(mk_job *job, mk_clip *clip);
// The clip, finished. If it is NULL, or the job has failed or now fails, it is released and this is NULL.
mk_clip *mk_clip_finished(mk_job *job, mk_clip *clip);

static inline void mk_clip_release(const mk_clip *clip)
{
    mk_shared_release((const mk_shared *)clip);
}

// An unfinished clip for other nodes and instances: old index i becomes map[i], and what maps to MK_NONE is
// dropped. A NULL map changes nothing.
mk_clip *mk_clip_remap(mk_job *job, const mk_clip *clip, const uint32_t *node_map,
                       const uint32_t *instance_map);

#endif
