// `meshkiln info`, for people.
#include "info.h"

#include <inttypes.h>
#include <string.h>

// Deeper nodes are drawn at this depth, so that a long chain cannot make the output quadratic.
enum {
    DEEPEST_DRAWN = 64,
    INDENT_SIZE = 8 * DEEPEST_DRAWN
};

// Linked lists, each ending in MK_NONE. The roots are the children of entry node_count.
typedef struct tree {
    uint32_t *first_child, *next_sibling;
    uint32_t *first_instance, *next_instance;
} tree;

static uint32_t *empty_links(cli_session *session, uint32_t count)
{
    return memset(cli_allocate(session, count + (size_t)1, sizeof(uint32_t)), 0xFF,
                  (count + (size_t)1) * sizeof(uint32_t));
}

static tree link_tree(cli_session *session, const mk_scene *scene)
{
    uint32_t count = mk_scene_node_count(scene);
    tree t = {empty_links(session, count), empty_links(session, count), empty_links(session, count),
              empty_links(session, mk_scene_instance_count(scene))};
    for (uint32_t node = count; node-- > 0;) {
        uint32_t parent = mk_scene_node_parent(scene, node);
        uint32_t *first = &t.first_child[parent == MK_NONE ? count : parent];
        t.next_sibling[node] = *first;
        *first = node;
    }
    for (uint32_t instance = mk_scene_instance_count(scene); instance-- > 0;) {
        uint32_t *first = &t.first_instance[mk_scene_instance_node(scene, instance)];
        t.next_instance[instance] = *first;
        *first = instance;
    }
    return t;
}

static const char *or_unnamed(const char *name)
{
    return name[0] ? name : "(unnamed)";
}

static void print_instance(const cli_survey *survey, const char *indent, uint32_t instance)
{
    const mk_scene *scene = survey->scene;
    const mk_mesh *mesh = mk_scene_mesh(scene, mk_scene_instance_mesh(scene, instance));
    uint32_t skin = mk_scene_instance_skin(scene, instance);
    char skinning[64] = "";
    if (skin != MK_NONE)
        snprintf(skinning, sizeof skinning, ", skin #%u, up to %u weights a vertex", skin,
                 cli_most_influences(mesh));
    if (mk_mesh_particle_ids(mesh))
        cli_print_line(stdout, "%sparticles %s: %u at first", indent, or_unnamed(mk_mesh_name(mesh)),
                       mk_mesh_vertex_count(mesh));
    else
        cli_print_line(stdout, "%smesh %s: %u vertices, %u triangles%s", indent,
                       or_unnamed(mk_mesh_name(mesh)), mk_mesh_vertex_count(mesh), cli_triangle_count(mesh),
                       skinning);
    const char *changes[CLI_MOST_CHANGES];
    for (uint32_t i = 0, count = cli_name_changes(survey, instance, changes); i < count; i++)
        cli_print_line(stdout, "%s  changing %s", indent, changes[i]);
    for (uint32_t m = 0; m < mk_mesh_morph_count(mesh); m++)
        cli_print_line(stdout, "%s  morph %s", indent, or_unnamed(cli_morph_name(mesh, m)));
}

static void print_matrix(const char *indent, const char *label, mk_mat4 matrix)
{
    for (int row = 0; row < 3; row++) {
        const float *m = matrix.m + row;
        // Adding zero turns -0 into 0.
        printf("%s%-5s [%10.4f %10.4f %10.4f %10.4f ]\n", indent, row == 0 ? label : "", m[0] + 0.0,
               m[4] + 0.0, m[8] + 0.0, m[12] + 0.0);
    }
}

// `indent` holds the lines of the node's ancestors, and is left holding the node's too.
static void print_node(const cli_survey *survey, const tree *t, uint32_t node, char *indent, bool deepen)
{
    bool last = t->next_sibling[node] == MK_NONE;
    cli_print_line(stdout, "%s%s%s", indent, last ? "└─ " : "├─ ",
                   or_unnamed(mk_scene_node_name(survey->scene, node)));
    size_t used = strlen(indent);
    snprintf(indent + used, INDENT_SIZE - used, "%s", !deepen ? "" : last ? "   " : "│  ");
    char inner[INDENT_SIZE + 8];
    snprintf(inner, sizeof inner, "%s%s", indent, t->first_child[node] == MK_NONE ? "  " : "│ ");
    for (uint32_t i = t->first_instance[node]; i != MK_NONE; i = t->next_instance[i])
        print_instance(survey, inner, i);
    if (survey->player) {
        mk_transform local = mk_player_local_transform(survey->player, node);
        print_matrix(inner, "local", mk_transform_to_matrix(&local));
        print_matrix(inner, "world", mk_player_world_matrix(survey->player, node));
    }
}

static void print_tree(cli_session *session, const cli_survey *survey)
{
    tree t = link_tree(session, survey->scene);
    char indent[INDENT_SIZE] = "";
    size_t indent_at[DEEPEST_DRAWN + 1] = {0};
    uint32_t depth = 0;
    for (uint32_t node = t.first_child[mk_scene_node_count(survey->scene)]; node != MK_NONE;) {
        indent[indent_at[depth < DEEPEST_DRAWN ? depth : DEEPEST_DRAWN]] = 0;
        print_node(survey, &t, node, indent, depth < DEEPEST_DRAWN);
        if (t.first_child[node] != MK_NONE) {
            node = t.first_child[node];
            if (++depth <= DEEPEST_DRAWN)
                indent_at[depth] = strlen(indent);
            continue;
        }
        for (; depth > 0 && t.next_sibling[node] == MK_NONE; depth--)
            node = mk_scene_node_parent(survey->scene, node);
        node = t.next_sibling[node];
    }
}

static void print_tables(const mk_scene *scene)
{
    for (uint32_t i = 0; i < mk_scene_skin_count(scene); i++) {
        uint32_t joint_count;
        mk_scene_skin_joints(scene, i, &joint_count);
        fputs(i == 0 ? "\nSkins\n" : "", stdout);
        cli_print_line(stdout, "  #%-3u %s: %u joints", i, or_unnamed(mk_scene_skin_name(scene, i)),
                       joint_count);
    }
    for (uint32_t i = 0; i < mk_scene_material_count(scene); i++) {
        fputs(i == 0 ? "\nMaterials\n" : "", stdout);
        cli_print_line(stdout, "  #%-3u %s", i, or_unnamed(mk_scene_material(scene, i)->name));
    }
    for (uint32_t i = 0; i < mk_scene_clip_count(scene); i++) {
        fputs(i == 0 ? "\nClips\n" : "", stdout);
        cli_print_line(stdout, "  #%-3u %s: %.4g s at %.4g fps", i, or_unnamed(mk_scene_clip_name(scene, i)),
                       mk_scene_clip_duration(scene, i), mk_scene_clip_frame_rate(scene, i));
    }
}

void cli_print_survey(cli_session *session, const cli_survey *survey)
{
    cli_print_line(stdout, "%s%s", session->models.items[0], session->models.count > 1 ? " and others" : "");
    print_tree(session, survey);
    print_tables(survey->scene);
    printf("\n%" PRIu64 " vertices, %" PRIu64 " triangles\n", survey->vertices, survey->triangles);
    mk_vec3 min = survey->bounds.min;
    mk_vec3 max = survey->bounds.max;
    if (min.x <= max.x)
        printf("Size %.4g x %.4g x %.4g m; bounds (%.4g, %.4g, %.4g) to (%.4g, %.4g, %.4g)\n", max.x - min.x,
               max.y - min.y, max.z - min.z, min.x, min.y, min.z, max.x, max.y, max.z);
}
