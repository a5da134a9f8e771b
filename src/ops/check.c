#include "ops/check.h"

#include "base/buffer.h"
#include "base/hash.h"
#include "base/number.h"
#include "base/warning.h"
#include "eval/pose.h"

#include <meshkiln/check.h>

typedef struct checker {
    mk_job *job;
    mk_pool pool; // emptied after each mesh
    const mk_scene *scene;
    bool thorough; // else only what shows in a bake: it mends weights, and loose vertices and flat faces draw
                   // nothing
    mk_finding_callback *on_finding;
    void *user;
    uint32_t instance; // the one being checked
} checker;

// How many there are of something, and the first.
typedef struct tally {
    uint32_t count, first;
} tally;

static void count_if(tally *t, bool found, uint32_t index)
{
    if (found && t->count++ == 0)
        t->first = index;
}

// Nothing is reported for a count of 0.
static MK_PRINTF(3) void report(const checker *c, mk_finding finding, const char *format, ...)
{
    if (finding.count == 0)
        return;
    char problem[1024];
    va_list arguments;
    va_start(arguments, format);
    mk_vprint(problem, sizeof problem, format, arguments);
    va_end(arguments);
    finding.mesh = mk_instance_name(c->scene, c->instance);
    finding.problem = problem;
    c->on_finding(c->user, &finding);
}

static mk_finding fault(const char *kind, uint32_t count, const char *remedy)
{
    return (mk_finding){.kind = kind, .is_fault = true, .count = count, .remedy = remedy};
}

static mk_finding note(const char *kind, uint32_t count, const char *remedy)
{
    return (mk_finding){.kind = kind, .count = count, .remedy = remedy};
}

static const char *vertices(uint32_t count)
{
    return count == 1 ? "vertex" : "vertices";
}

static void check_numbers(const checker *c, const mk_mesh *mesh)
{
    static const char remedy[] = "delete or rebuild that part in the authoring program, and export again";
    tally bad = {0};
    for (uint32_t v = 0; mesh->has_nan && v < mesh->vertex_count; v++)
        count_if(&bad, !mk_is_finite(mesh->positions[v]), mk_mesh_point(mesh, v));
    report(c, fault("nan", bad.count, remedy),
           "%u %s with a position that is NaN or infinite (first: vertex %u)", bad.count, vertices(bad.count),
           bad.first);
    report(c, fault("nan", mesh->has_nan && bad.count == 0, remedy),
           "a UV, colour, weight or morph offset is NaN or infinite");
}

static bool check_isolated_vertices(checker *c, const mk_mesh *mesh)
{
    bool *settled = MK_NEW(c->job, &c->pool, bool, mesh->point_count);
    if (!settled)
        return false;
    for (uint32_t i = 0; i < mesh->index_count; i++)
        settled[mk_mesh_point(mesh, mesh->indices[i])] = true;
    tally loose = {0};
    for (uint32_t v = 0; v < mesh->vertex_count; v++) {
        uint32_t point = mk_mesh_point(mesh, v);
        count_if(&loose, !settled[point], point);
        settled[point] = true;
    }
    report(c,
           fault("isolated-vertices", loose.count,
                 "delete loose vertices in the authoring program; a bake leaves them out"),
           "%u isolated %s, in no face (first: vertex %u)", loose.count, vertices(loose.count), loose.first);
    return true;
}

static bool is_degenerate(const mk_mesh *mesh, const uint32_t *triangle)
{
    mk_vec3 a = mk_sub(mesh->positions[triangle[1]], mesh->positions[triangle[0]]);
    mk_vec3 b = mk_sub(mesh->positions[triangle[2]], mesh->positions[triangle[0]]);
    mk_vec3 cross = mk_cross(a, b);
    double area = (double)cross.x * cross.x + (double)cross.y * cross.y + (double)cross.z * cross.z;
    return area <= 1e-14 * mk_dot(a, a) * mk_dot(b, b);
}

typedef struct edge {
    uint32_t low, high;
} edge;

// Two faces that are wound alike run along their shared edge in opposite directions. Edges of more faces
// than two prove nothing.
static bool check_winding(checker *c, const mk_mesh *mesh, const uint32_t *triangles, uint32_t corner_count)
{
    const uint32_t *place =
        mk_first_equal(c->job, &c->pool, mesh->positions, mesh->vertex_count, sizeof(mk_vec3));
    edge *edges = MK_NEW(c->job, &c->pool, edge, corner_count);
    uint32_t(*uses)[2] = mk_alloc(c->job, &c->pool, corner_count, sizeof *uses);
    if (!place || !edges || !uses)
        return false;
    for (uint32_t i = 0; i < corner_count; i++) {
        uint32_t from = place[triangles[i]];
        uint32_t to = place[triangles[i - i % 3 + (i + 1) % 3]];
        edges[i] = (edge){MK_MIN(from, to), MK_MAX(from, to)};
    }
    const uint32_t *first = mk_first_equal(c->job, &c->pool, edges, corner_count, sizeof *edges);
    if (!first)
        return false;
    for (uint32_t i = 0; i < corner_count; i++)
        uses[first[i]][place[triangles[i]] == edges[i].low]++;
    tally clashes = {0};
    for (uint32_t i = 0; i < corner_count; i++)
        count_if(&clashes, uses[i][0] + uses[i][1] == 2 && uses[i][0] != 1,
                 mk_mesh_point(mesh, triangles[i]));
    report(c,
           fault("inconsistent-winding", clashes.count,
                 "recalculate the normals outside, or flip those faces, in the authoring program"),
           "inconsistent winding: faces point opposite ways across %u %s (first: at vertex %u)",
           clashes.count, clashes.count == 1 ? "edge" : "edges", clashes.first);
    return true;
}

static bool check_faces(checker *c, const mk_mesh *mesh)
{
    MK_ARRAY(uint32_t) sound = {0};
    tally flat = {0};
    for (uint32_t s = 0; s < mesh->submesh_count; s++) {
        const mk_submesh *submesh = &mesh->submeshes[s];
        for (uint32_t i = 0; submesh->topology == MK_TRIANGLES && i < submesh->count; i += 3) {
            const uint32_t *triangle = mesh->indices + submesh->first + i;
            bool degenerate = is_degenerate(mesh, triangle);
            count_if(&flat, degenerate, (submesh->first + i) / 3);
            if (!degenerate && !MK_EXTEND(c->job, &c->pool, &sound, triangle, 3))
                return false;
        }
    }
    report(c,
           fault("degenerate-faces", flat.count,
                 "dissolve them in the authoring program, unless an animation opens them"),
           "%u degenerate %s, with no area (first: triangle %u)", flat.count,
           flat.count == 1 ? "face" : "faces", flat.first);
    return sound.count == 0 || check_winding(c, mesh, sound.items, sound.count);
}

static void check_weights(const checker *c, const mk_mesh *mesh)
{
    tally bare = {0};
    for (uint32_t v = 0; v < mesh->vertex_count; v++)
        count_if(&bare, !mesh->influence_starts || mesh->influence_starts[v] == mesh->influence_starts[v + 1],
                 mk_mesh_point(mesh, v));
    report(c,
           fault("unweighted-vertices", bare.count,
                 "weight them to a bone; until then they follow the mesh's node, and stretch"),
           "%u unweighted %s in a skinned mesh (first: vertex %u)", bare.count, vertices(bare.count),
           bare.first);
    uint32_t off = c->thorough ? mesh->unnormalised_vertices : 0;
    report(c,
           fault("unnormalised-weights", off,
                 "normalise the weights in the authoring program; meshkiln has scaled them to 1"),
           "%u %s with weights that do not sum to 1", off, vertices(off));
}

static bool check_meshes(checker *c, mk_pool *pool)
{
    const mk_scene *scene = c->scene;
    bool *checked = MK_NEW(c->job, pool, bool, scene->meshes.count);
    bool done = checked != NULL;
    for (c->instance = 0; done && c->instance < scene->instances.count; c->instance++) {
        const mk_instance *instance = &scene->instances.items[c->instance];
        const mk_mesh *mesh = scene->meshes.items[instance->mesh];
        if (checked[instance->mesh])
            continue;
        checked[instance->mesh] = true;
        check_numbers(c, mesh);
        done = (!c->thorough || (check_isolated_vertices(c, mesh) && check_faces(c, mesh))) &&
               mk_progress(c->job, "checking", (double)c->instance / scene->instances.count);
        if (instance->skin != MK_NONE)
            check_weights(c, mesh);
        mk_pool_free(&c->pool);
    }
    return done;
}

// A bone is in use if it, or one below it, carries weight or a mesh.
static bool *find_used_nodes(const checker *c, mk_pool *pool)
{
    const mk_scene *scene = c->scene;
    bool *used = MK_NEW(c->job, pool, bool, scene->nodes.count);
    for (uint32_t i = 0; used && i < scene->instances.count; i++) {
        const mk_instance *instance = &scene->instances.items[i];
        const mk_mesh *mesh = scene->meshes.items[instance->mesh];
        uint32_t count = instance->skin != MK_NONE && mesh->influence_starts
                             ? mesh->influence_starts[mesh->vertex_count]
                             : 0;
        used[instance->node] = true;
        for (uint32_t k = 0; k < count; k++)
            used[scene->skins.items[instance->skin].joints[mesh->influences[k].joint]] = true;
    }
    for (uint32_t n = scene->nodes.count; used && n-- > 0;) {
        if (used[n] && scene->nodes.items[n].parent != MK_NONE)
            used[scene->nodes.items[n].parent] = true;
    }
    return used;
}

static bool check_bones(checker *c, mk_pool *pool)
{
    enum {
        MOST_NAMED = 6
    };
    const mk_scene *scene = c->scene;
    bool *settled = find_used_nodes(c, pool);
    for (c->instance = 0; settled && c->instance < scene->instances.count; c->instance++) {
        uint32_t joint_count;
        const uint32_t *joints =
            mk_scene_skin_joints(scene, scene->instances.items[c->instance].skin, &joint_count);
        mk_buffer names = mk_buffer_make(c->job, pool);
        uint32_t count = 0;
        for (uint32_t j = 0; j < joint_count; j++) {
            if (!settled[joints[j]] && count++ < MOST_NAMED)
                mk_appendf(&names, "%s'%.100s'", count > 1 ? ", " : "", scene->nodes.items[joints[j]].name);
            settled[joints[j]] = true;
        }
        if (names.failed)
            return false;
        report(c,
               note("unused-bones", count,
                    "`meshkiln dress` trims them from the skin; they cost a bake nothing"),
               "%u unused %s, carrying no weight: %s%s", count, count == 1 ? "bone" : "bones",
               mk_buffer_text(&names), count > MOST_NAMED ? "..." : "");
    }
    return settled != NULL;
}

static bool check_textures(checker *c, mk_pool *pool)
{
    const mk_scene *scene = c->scene;
    bool *reported = MK_NEW(c->job, pool, bool, scene->images.count);
    for (c->instance = 0; reported && c->instance < scene->instances.count; c->instance++) {
        for (uint32_t s = 0; s < mk_instance_mesh(scene, c->instance)->submesh_count; s++) {
            const mk_material *material =
                mk_scene_material(scene, mk_scene_instance_material(scene, c->instance, s));
            for (int role = 0; material && role < MK_TEXTURE_ROLES; role++) {
                uint32_t image = material->textures[role].image;
                if (image == MK_NONE || reported[image] || scene->images.items[image]->file.size > 0)
                    continue;
                reported[image] = true;
                report(c,
                       fault("absent-texture", 1,
                             "put it in the model's folder, or name its folder with --asset-root"),
                       "texture '%.300s' of material '%.300s' is absent", scene->images.items[image]->name,
                       material->name);
            }
        }
    }
    return reported != NULL;
}

// A mesh's bounds under one of its matrices are near enough, and need no vertex moved.
static bool check_size(checker *c, mk_pool *pool)
{
    const mk_scene *scene = c->scene;
    mk_pose pose;
    if (!mk_pose_init(c->job, pool, &pose, scene))
        return false;
    float largest = 0;
    for (uint32_t i = 0; i < scene->instances.count; i++) {
        const mk_mesh *mesh = mk_instance_mesh(scene, i);
        mk_affine matrix = mk_pose_instance_matrix(&pose, i);
        if (scene->instances.items[i].skin != MK_NONE && mesh->influences) {
            const mk_skin *skin = &scene->skins.items[scene->instances.items[i].skin];
            uint32_t joint = mesh->influences[0].joint;
            matrix = mk_affine_mul(&pose.worlds[skin->joints[joint]], &skin->inverse_binds[joint]);
        }
        mk_box box = mk_affine_box(&matrix, mesh->bounds);
        mk_vec3 extent = mk_sub(box.max, box.min);
        float size = fmaxf(extent.x, fmaxf(extent.y, extent.z));
        if (size > largest && !mesh->has_nan) {
            largest = size;
            c->instance = i;
        }
    }
    // Scenery may be far larger than anything with a skeleton.
    bool large = largest > (scene->skins.count > 0 ? 30 : 100);
    bool small = largest > 0 && largest < (scene->skins.count > 0 ? 0.05 : 0.02);
    report(
        c,
        note("suspicious-size", large || small,
             large
                 ? "if it was made in centimetres, add --scale 0.01 (or, for Alembic, OBJ and .x, --unit cm)"
                 : "if it was scaled down on export, add --scale 100"),
        "its size, about %.3g m, suggests the wrong unit", largest);
    return true;
}

// Frames that stream have not been read yet, and a damaged one would stop a bake.
static bool read_streamed_frames(checker *c, const mk_vertex_frames *frames)
{
    mk_frame_buffers room = {.points = MK_NEW_RAW(c->job, &c->pool, mk_vec3, frames->point_count)};
    for (uint32_t f = 0;
         f < frames->frame_count && mk_progress(c->job, "checking", (double)f / frames->frame_count); f++) {
        if (frames->read_mesh)
            mk_mesh_release(frames->read_mesh(c->job, frames, f));
        else
            frames->read(c->job, frames, f, room);
    }
    mk_pool_free(&c->pool);
    return !mk_job_failed(c->job);
}

static bool check_streams(checker *c)
{
    const mk_vertex_frames *last = NULL;
    for (uint32_t i = 0; i < c->scene->clips.count; i++) {
        const mk_clip *clip = c->scene->clips.items[i];
        for (uint32_t t = 0; t < clip->vertex_tracks.count; t++) {
            const mk_vertex_frames *frames = clip->vertex_tracks.items[t].frames;
            if (frames != last && (frames->read || frames->read_mesh) && !read_streamed_frames(c, frames))
                return false;
            last = frames;
        }
    }
    return true;
}

static bool run_checks(checker *c)
{
    mk_pool pool = mk_pool_make(c->job);
    c->pool = mk_pool_make(c->job);
    bool done = check_meshes(c, &pool) &&
                (!c->thorough || (check_bones(c, &pool) && check_textures(c, &pool) && check_streams(c))) &&
                check_size(c, &pool);
    mk_pool_free(&pool);
    return done;
}

static void warn(void *user, const mk_finding *finding)
{
    const checker *c = user;
    mk_warn_in(c->job, "mesh-faulty", mk_instance_file(c->scene, c->instance), "mesh '%s': %s; %s",
               finding->mesh, finding->problem, finding->remedy);
}

bool mk_warn_of_findings(mk_job *job, const mk_scene *scene)
{
    checker c = {.job = job, .scene = scene, .on_finding = warn, .user = &c};
    return run_checks(&c);
}

mk_status mk_scene_check(const mk_context *context, const mk_scene *scene, mk_finding_callback *on_finding,
                         void *user, mk_error *error)
{
    mk_job job;
    if (mk_job_begin(&job, context) && MK_GIVEN(&job, scene) && MK_GIVEN(&job, on_finding))
        run_checks(&(checker){
            .job = &job, .scene = scene, .thorough = true, .on_finding = on_finding, .user = user});
    return mk_job_end(&job, error);
}
