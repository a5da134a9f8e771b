// Each spark is thrown once in a period, and cools, shrinks and fades until it dies.
#include "effect.h"

enum {
    SPARKS = 700
};

mk_status make_sparks(float phase, mk_mesh **mesh, mk_error *error)
{
    mk_vec3 positions[SPARKS], velocities[SPARKS];
    mk_vec4 colors[SPARKS];
    uint64_t ids[SPARKS];
    float widths[SPARKS];
    mk_particles_def def = {.size = sizeof def,
                            .positions = positions,
                            .ids = ids,
                            .widths = widths,
                            .colors = colors,
                            .velocities = velocities};
    const mk_vec3 vent = {0, 0.05f, 0}, gravity = {0, -3, 0};
    for (uint32_t id = 0; id < SPARKS; id++) {
        float age = fmodf(phase + chance(id, 0), 1) * PERIOD / FRAME_RATE, life = 0.6f + 0.7f * chance(id, 1);
        if (age >= life)
            continue;
        float heading = 2 * PI * chance(id, 2), speed = 0.9f * chance(id, 3), left = 1 - age / life;
        mk_vec3 thrown = {speed * cosf(heading), 2 + 1.1f * chance(id, 4), speed * sinf(heading)};
        positions[def.count] = along(along(vent, thrown, age), gravity, age * age / 2);
        velocities[def.count] = along(thrown, gravity, age);
        colors[def.count] = glow(0.55f + 0.45f * left, ramp(0, 0.4f, left));
        widths[def.count] = 0.008f + 0.014f * left;
        ids[def.count++] = id;
    }
    return mk_mesh_create_particles(NULL, &def, mesh, error);
}
