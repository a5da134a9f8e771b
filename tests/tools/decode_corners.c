// decode_corners MANIFEST TIME...: what the CPU decoder gives for the first clip, to check shaders against.
// At each time in turn it prints a line for each corner of each triangle: position, normal, RGBA and UV.
#include "support/testing.h"

#include "scene/scene.h"

#include <meshkiln/meshkiln.h>

#include <stdio.h>
#include <stdlib.h>

static void print_instance(mk_job *job, const mk_decoder *decoder, uint32_t instance, double time)
{
    const mk_mesh *mesh = mk_instance_mesh(mk_decoder_scene(decoder), instance);
    mk_pool pool = mk_pool_make(job);
    mk_vec3 *positions = MK_NEW(job, &pool, mk_vec3, mesh->vertex_count);
    mk_vec3 *normals = MK_NEW(job, &pool, mk_vec3, mesh->vertex_count);
    mk_vec4 *colors = MK_NEW(job, &pool, mk_vec4, mesh->vertex_count);
    mk_vec2 *uvs = MK_NEW(job, &pool, mk_vec2, mesh->vertex_count);
    assert_true(mk_decoder_sample(decoder, instance, 0, time, (mk_vertex_buffers){positions, normals, NULL}));
    assert_true(mk_decoder_shade(decoder, instance, 0, time, colors, uvs));
    for (const uint32_t *v = mesh->indices; v < mesh->indices + mesh->index_count; v++) {
        mk_vec3 p = positions[*v], n = normals[*v];
        mk_vec4 c = colors[*v];
        printf("%.9g %.9g %.9g %g %g %g %g %g %g %g %g %g\n", p.x, p.y, p.z, n.x, n.y, n.z, c.x, c.y, c.z,
               c.w, uvs[*v].x, uvs[*v].y);
    }
    mk_pool_free(&pool);
}

int main(int count, char **words)
{
    mk_job job;
    if (count < 3 || !mk_job_begin(&job, NULL))
        return 2;
    mk_error error;
    mk_decoder *decoder = NULL;
    assert_ok(mk_decoder_open(NULL, words[1], NULL, &decoder, &error), &error);
    for (int word = 2; word < count; word++)
        for (uint32_t i = 0; i < mk_decoder_scene(decoder)->instances.count; i++)
            print_instance(&job, decoder, i, strtod(words[word], NULL));
    mk_decoder_destroy(decoder);
    return 0;
}
