// The lava is the surface where a sum of soft balls reaches a level, so its drops part and merge. It is
// meshed anew in each frame as a surface net: a vertex in each cell that the surface crosses, and a quad
// across each edge of the grid that it crosses.
#include "effect.h"

enum {
    DROPS = 14,
    SIDE = 44, // points along each axis of the grid
    POINTS = SIDE * SIDE * SIDE,
    MOST_VERTICES = POINTS / 8,
};

static const float CELL = 0.04f, LEVEL = 0.3f, POOL_RADIUS = 0.72f;
static const uint32_t strides[3] = {1, SIDE, SIDE *SIDE};

typedef struct drop {
    mk_vec3 place, velocity;
    float reach;
} drop;

typedef struct sample {
    float density;
    mk_vec3 slope, momentum;
} sample;

typedef struct net {
    drop drops[DROPS];
    float densities[POINTS];
    uint32_t cell_vertices[POINTS];
    mk_vec3 positions[MOST_VERTICES], normals[MOST_VERTICES], velocities[MOST_VERTICES];
    mk_vec4 colors[MOST_VERTICES];
    uint32_t indices[18 * MOST_VERTICES];
    uint32_t vertex_count, index_count;
} net;

// Each leaps once in a period, from under the pool.
static drop drop_at(uint32_t index, float phase)
{
    float age = fmodf(phase + (float)index / DROPS, 1), rate = (float)FRAME_RATE / PERIOD;
    float heading = 2.4f * (float)index, range = 0.15f + 0.35f * chance(index, 0);
    float height = 0.75f + 0.9f * chance(index, 1);
    mk_vec3 outward = {range * cosf(heading), 0, range * sinf(heading)};
    return (drop){{outward.x * age, 4 * height * age * (1 - age) - 0.3f, outward.z * age},
                  {outward.x * rate, 4 * height * (1 - 2 * age) * rate, outward.z * rate},
                  0.16f + 0.1f * chance(index, 2)};
}

// `squash` flattens it.
static void add_ball(sample *sum, mk_vec3 point, drop ball, float squash)
{
    mk_vec3 offset = along(point, ball.place, -1);
    offset.y *= squash;
    float depth = 1 - dot(offset, offset) / (ball.reach * ball.reach);
    if (depth <= 0)
        return;
    offset.y *= squash;
    sum->density += depth * depth * depth;
    sum->slope = along(sum->slope, offset, -6 * depth * depth / (ball.reach * ball.reach));
    sum->momentum = along(sum->momentum, ball.velocity, depth * depth * depth);
}

// A drop shrinks to nothing as it sinks through the pool.
static sample sample_at(const net *lava, mk_vec3 point)
{
    sample sum = {0};
    add_ball(&sum, point, (drop){.reach = POOL_RADIUS / 0.575f}, 12);
    for (uint32_t i = 0; i < DROPS; i++) {
        drop ball = lava->drops[i];
        ball.reach *= ramp(-0.2f, 0.1f, ball.place.y);
        if (ball.reach > 0)
            add_ball(&sum, point, ball, 1);
    }
    return sum;
}

static mk_vec3 grid_point(uint32_t index)
{
    uint32_t x = index % SIDE, y = index / SIDE % SIDE, z = index / (SIDE * SIDE);
    return (mk_vec3){((float)x - SIDE / 2.0f) * CELL, (float)y * CELL - 0.16f,
                     ((float)z - SIDE / 2.0f) * CELL};
}

static bool crosses(const net *lava, uint32_t from, uint32_t to)
{
    return (lava->densities[from] > LEVEL) != (lava->densities[to] > LEVEL);
}

// The cell's vertex is the mean of the crossings on its twelve edges.
static uint32_t vertex_in(net *lava, uint32_t cell)
{
    if (lava->cell_vertices[cell] != MK_NONE)
        return lava->cell_vertices[cell];
    mk_vec3 zero = {0}, sum = zero;
    float count = 0;
    for (uint32_t edge = 0; edge < 12; edge++) {
        uint32_t axis = edge / 4;
        uint32_t from = cell + edge % 2 * strides[(axis + 1) % 3] + edge / 2 % 2 * strides[(axis + 2) % 3];
        uint32_t to = from + strides[axis];
        if (!crosses(lava, from, to))
            continue;
        float share = (LEVEL - lava->densities[from]) / (lava->densities[to] - lava->densities[from]);
        sum = along(along(sum, grid_point(from), 1 - share), grid_point(to), share);
        count++;
    }
    uint32_t vertex = lava->cell_vertices[cell] = lava->vertex_count++;
    mk_vec3 point = lava->positions[vertex] = along(zero, sum, 1 / count);
    sample here = sample_at(lava, point);
    lava->normals[vertex] = along(zero, here.slope, -1 / fmaxf(sqrtf(dot(here.slope, here.slope)), 1e-6f));
    lava->velocities[vertex] = along(zero, here.momentum, 1 / fmaxf(here.density, 1e-6f));
    lava->colors[vertex] = glow(1 - 0.9f * hypotf(point.x, point.z) - 0.25f * point.y, 1);
    return vertex;
}

// It joins the four cells around the edge, and faces out of the lava.
static void add_quad(net *lava, uint32_t point, uint32_t axis)
{
    bool leaves = lava->densities[point] > LEVEL;
    uint32_t u = strides[(axis + (leaves ? 1 : 2)) % 3], v = strides[(axis + (leaves ? 2 : 1)) % 3];
    const uint32_t cells[] = {point, point - u, point - u - v, point, point - u - v, point - v};
    for (size_t i = 0; i < COUNT(cells); i++)
        lava->indices[lava->index_count++] = vertex_in(lava, cells[i]);
}

mk_status make_lava(float phase, mk_mesh **mesh, mk_error *error)
{
    static net lava;
    lava.vertex_count = lava.index_count = 0;
    for (uint32_t i = 0; i < DROPS; i++)
        lava.drops[i] = drop_at(i, phase);
    for (uint32_t i = 0; i < POINTS; i++) {
        lava.densities[i] = sample_at(&lava, grid_point(i)).density;
        lava.cell_vertices[i] = MK_NONE;
    }
    // The lava never comes within a cell of the grid's faces.
    for (uint32_t i = 2 * strides[2]; i < POINTS - 2 * strides[2]; i++)
        for (uint32_t axis = 0; axis < 3; axis++)
            if (crosses(&lava, i, i + strides[axis]))
                add_quad(&lava, i, axis);
    mk_attribute colors = {MK_ATTRIBUTE_COLOR, 4, "Heat", &lava.colors[0].x};
    mk_mesh_def def = {.size = sizeof def,
                       .vertex_count = lava.vertex_count,
                       .positions = lava.positions,
                       .normals = lava.normals,
                       .velocities = lava.velocities,
                       .attributes = &colors,
                       .attribute_count = 1,
                       .indices = lava.indices,
                       .index_count = lava.index_count};
    return mk_mesh_create(NULL, &def, mesh, error);
}
