#include "load/sequence.h"

#include "base/number.h"
#include "base/path.h"
#include "base/text.h"
#include "format/obj/obj.h"
#include "load/changing_sequence.h"

#include <stdlib.h>
#include <string.h>

typedef struct sequence {
    mk_job *job;
    mk_pool pool;
    const mk_read_request *request;
    const char *pattern; // the file name, with its '#'s
    size_t prefix, digits;
    MK_ARRAY(mk_sequence_frame) files;
    double frame_rate;
    mk_obj_file first;
    mk_vec3 **points; // of each file, until it is known that the topology holds
    mk_obj_layout layout;
    mk_vertex_frames **frames; // for each instance
} sequence;

// A number fills the '#'s, and is longer only if it must be.
static bool matches(const sequence *s, const char *name, int64_t *number)
{
    if (strncmp(name, s->pattern, s->prefix) != 0)
        return false;
    const char *start = name + s->prefix;
    size_t digits = strspn(start, "0123456789");
    return (digits == s->digits || (digits > s->digits && *start != '0')) &&
           mk_equal_ignoring_case(start + digits, s->pattern + s->prefix + s->digits) &&
           mk_parse_integer(start, start + digits, number);
}

static int compare_numbers(const void *a, const void *b)
{
    int64_t left = ((const mk_sequence_frame *)a)->number, right = ((const mk_sequence_frame *)b)->number;
    return (left > right) - (left < right);
}

static bool list_files(sequence *s)
{
    s->pattern = mk_path_name(s->request->path);
    const char *last = strrchr(s->pattern, '#');
    if (!last)
        return mk_bad_input(s->job, "the '#'s of a sequence belong in the file's name, not its folder's");
    for (s->prefix = (size_t)(last - s->pattern), s->digits = 1;
         s->prefix && s->pattern[s->prefix - 1] == '#'; s->prefix--)
        s->digits++;
    const char *folder = mk_path_folder(s->job, &s->pool, s->request->path), **names;
    uint32_t count;
    if (!folder || !mk_list_folder(s->job, &s->pool, folder[0] ? folder : ".", &names, &count))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        mk_sequence_frame file = {0};
        if (!matches(s, names[i], &file.number))
            continue;
        file.path = mk_path_join(s->job, &s->pool, folder, names[i]);
        if (!file.path || !MK_PUSH(s->job, &s->pool, &s->files, file))
            return false;
    }
    if (!s->files.count)
        return mk_fail(s->job, MK_ERROR_IO,
                       "no file matches; each '#' stands for one digit of the frame number");
    qsort(s->files.items, s->files.count, sizeof *s->files.items, compare_numbers);
    return mk_within_limit(s->job, MK_LIMIT_FRAMES, s->files.count);
}

// Returns the usual step between numbers, or 0 on failure.
static int64_t check_numbering(const sequence *s)
{
    const mk_sequence_frame *files = s->files.items;
    int64_t step = s->files.count > 1 ? INT64_MAX : 1;
    for (uint32_t i = 1; i < s->files.count; i++) {
        step = MK_MIN(step, files[i].number - files[i - 1].number);
        if (!step)
            return mk_bad_input(s->job, "two files are frame %lld", (long long)files[i].number);
    }
    for (uint32_t i = 1; i < s->files.count; i++) {
        if (files[i].number - files[i - 1].number != step) {
            mk_warn(s->job, "frames-absent",
                    "frames are missing, first between %lld and %lld; the gaps are blended across",
                    (long long)files[i - 1].number, (long long)files[i].number);
            break;
        }
    }
    return step;
}

static bool has_same_topology(const sequence *s, const mk_obj_file *file, long long frame)
{
    const mk_obj_file *first = &s->first;
    uint32_t faces = file->face_groups.count;
    if (file->points.count != first->points.count || faces != first->face_groups.count)
        return false;
    for (uint32_t face = 0; face < faces; face++) {
        uint32_t start = file->face_starts.items[face], end = file->face_starts.items[face + 1];
        if (end == first->face_starts.items[face + 1] &&
            memcmp(file->corner_points.items + start, first->corner_points.items + start,
                   (end - start) * sizeof(uint32_t)) == 0)
            continue;
        mk_warn(
            s->job, "choice-guessed",
            "frames %lld and %lld both have %u vertices and %u faces, but face %u joins other vertices, so "
            "each frame is a new mesh; if it is one surface, export without triangulating, for a smaller "
            "bake",
            frame, (long long)s->files.items[0].number, file->points.count, faces, face + 1);
        return false;
    }
    return true;
}

static void store_frame(sequence *s, const mk_scene *scene, uint32_t frame)
{
    for (uint32_t i = 0; i < scene->instances.count; i++) {
        mk_vertex_frames *frames = s->frames[i];
        frames->times[frame] = s->files.items[frame].time;
        for (uint32_t point = 0; point < frames->point_count; point++)
            frames->points[(size_t)frame * frames->point_count + point] =
                s->points[frame][s->layout.points[i][point]];
    }
    mk_free(&s->pool, s->points[frame]);
}

static bool parse_frame(const sequence *s, mk_pool *pool, uint32_t frame, mk_obj_file *file)
{
    mk_bytes contents;
    mk_job_enter_file(s->job, s->files.items[frame].path);
    return mk_read_file(s->job, pool, s->files.items[frame].path, &contents) &&
           mk_parse_sequence_frame(s->job, pool, contents, s->request->options, file);
}

// Up to the first frame that has other faces than frame 0.
static bool read_points(sequence *s, bool *topology_holds)
{
    s->points = MK_NEW(s->job, &s->pool, mk_vec3 *, s->files.count);
    bool read = s->points && parse_frame(s, &s->pool, 0, &s->first);
    *topology_holds = true;
    for (uint32_t frame = 0; read && *topology_holds && frame < s->files.count; frame++) {
        mk_pool scratch = mk_pool_make(s->job);
        mk_obj_file file = s->first;
        read =
            (frame == 0 || parse_frame(s, &scratch, frame, &file)) &&
            (s->points[frame] = MK_COPY(s->job, &s->pool, mk_vec3, file.points.items, file.points.count)) &&
            mk_progress(s->job, "reading frames", (frame + 1.0) / s->files.count);
        *topology_holds = read && has_same_topology(s, &file, s->files.items[frame].number);
        mk_pool_free(&scratch);
    }
    return read;
}

static bool build_meshes(sequence *s, mk_scene *scene, mk_clip *clip)
{
    // Groups may share points. As separate meshes they would get a crease there, so they are parted only on
    // demand.
    const mk_load_options *options = s->request->options;
    bool as_one_mesh = !options->select_count && !options->exclude_count;
    mk_read_request request = *s->request;
    request.path = request.assets.model_path = s->files.items[0].path;
    mk_job_enter_file(s->job, request.path);
    if (!mk_obj_build(s->job, &s->pool, &request, &s->first, as_one_mesh, scene, &s->layout))
        return false;
    s->frames = MK_NEW(s->job, &s->pool, mk_vertex_frames *, scene->instances.count);
    for (uint32_t i = 0; s->frames && i < scene->instances.count; i++) {
        s->frames[i] =
            mk_vertex_frames_create(s->job, mk_instance_mesh(scene, i)->point_count, s->files.count);
        if (!s->frames[i])
            return false;
        mk_vertex_track track = {.instance = i, .frames = s->frames[i], .space_node = MK_NONE};
        bool added = mk_clip_add_vertex_track(s->job, clip, track);
        mk_shared_release(&s->frames[i]->shared);
        if (!added)
            return false;
    }
    for (uint32_t frame = 0; s->frames && frame < s->files.count; frame++)
        store_frame(s, scene, frame);
    return s->frames != NULL;
}

static bool read_frames(sequence *s, mk_scene *scene, mk_clip *clip)
{
    int64_t step = check_numbering(s);
    mk_sequence_frame *files = s->files.items;
    for (uint32_t i = 0; i < s->files.count; i++)
        files[i].time = (double)(files[i].number - files[0].number) / s->frame_rate;
    bool topology_holds;
    bool read =
        step && read_points(s, &topology_holds) &&
        (topology_holds ? build_meshes(s, scene, clip)
                        : mk_read_changing_sequence(s->job, s->request, files, s->files.count, scene, clip));
    mk_job_enter_file(s->job, s->request->path);
    if (!read)
        return false;
    clip->duration = s->files.items[s->files.count - 1].time;
    clip->frame_rate = s->frame_rate / (double)step;
    return mk_clip_finish(s->job, clip);
}

// "cloth_####.obj" gives "cloth".
static const char *clip_name(sequence *s)
{
    size_t length = s->prefix;
    while (length && strchr("_-. ", s->pattern[length - 1]))
        length--;
    return length ? mk_name_copy_n(s->job, &s->pool, s->pattern, length) : "sequence";
}

bool mk_read_sequence(mk_job *job, const mk_read_request *request, mk_scene *scene)
{
    double rate = request->options->ticks_per_second;
    sequence s = {
        .job = job, .pool = mk_pool_make(job), .request = request, .frame_rate = rate > 0 ? rate : 30};
    const char *name = list_files(&s) ? clip_name(&s) : NULL;
    mk_clip *clip = name ? mk_clip_begin(job, name) : NULL;
    bool read =
        clip && (scene->title = mk_name_copy(job, &scene->pool, name)) && read_frames(&s, scene, clip);
    mk_pool_free(&s.pool);
    if (read)
        return mk_scene_push_clip(job, scene, clip) != MK_NONE;
    mk_clip_release(clip);
    return false;
}
