// Streams animated textures to their files. Workers fill and compress blocks of frames and append them in
// order, so memory does not grow with the frames, and the bytes do not depend on the number of workers.
#ifndef MK_BAKE_PAGES_H
#define MK_BAKE_PAGES_H

#include "bake/layout.h"
#include "bake/packing.h"
#include "bake/plan.h"
#include "base/output.h"

typedef struct mk_page_texture {
    mk_texture_kind kind;
    mk_grid grid;
    mk_packing packing;
} mk_page_texture;

// Textures that are filled together, frame by frame.
typedef struct mk_page_set {
    mk_page_texture textures[MK_BAKED_KINDS];
    uint32_t count;
    uint32_t frames_at_once; // the most that a task is given; 0 is 1
} mk_page_set;

bool mk_add_texture(mk_job *job, const mk_bake_plan *plan, mk_texture_kind kind, uint32_t entries,
                    mk_packing packing, mk_page_set *set);
// A texture for each channel that the options want, in the table's order. `range` bounds the positions.
bool mk_add_channels(mk_job *job, const mk_bake_plan *plan, uint32_t slots, mk_precision precision,
                     const mk_affine *space, mk_box range, mk_page_set *set);
uint64_t mk_frame_gpu_bytes(const mk_page_set *set);

// Places the clips, and sets the manifest's entries for these textures and its `texture_bytes`. Fails if they
// are past the limit on output. It may be called again, as when a packing has changed.
bool mk_plan_pages(mk_job *job, const mk_bake_plan *plan, const mk_page_set *set, mk_manifest *manifest);

typedef struct mk_frame {
    uint32_t clip, index; // a clip of the manifest, and a frame within it
    uint32_t worker;
    uint32_t count; // this frame and the next ones of its clip, which the task fills together
    const struct mk_frame_rows *rows;
    uint32_t place; // within the rows
} mk_frame;

static inline mk_frame mk_frame_after(const mk_frame *frame, uint32_t steps)
{
    return (mk_frame){frame->clip, frame->index + steps, frame->worker, 1, frame->rows, frame->place + steps};
}

// Puts every entry of every texture. False after recording an error.
typedef bool mk_frame_task(void *argument, const mk_frame *frame);

// `texture` is an index into the set. Entries with `decoded` planes must be put in ascending order.
void mk_frame_put(const mk_frame *frame, uint32_t texture, uint32_t first_entry, const mk_texels *texels);

// How many workspaces the task needs.
uint32_t mk_page_workers(const mk_job *job, const mk_bake_plan *plan, const mk_manifest *manifest,
                         const mk_page_set *set);
bool mk_write_pages(mk_job *job, mk_output *output, const mk_bake_plan *plan, const mk_manifest *manifest,
                    const mk_page_set *set, mk_frame_task *task, void *argument);

#endif
