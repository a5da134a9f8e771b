// The bundled effect: drops of lava that leap from a pool and fall back, in a ring of stones, with sparks.
// It is made through the public API alone, and repeats exactly.
#ifndef DEMO_EFFECT_EFFECT_H
#define DEMO_EFFECT_EFFECT_H

#include "demo.h"

enum {
    FRAME_RATE = 24,
    PERIOD = 60 // in frames
};

// The mesh at one moment, where the phase runs from 0 to 1 in a period.
typedef mk_status frame_maker(float phase, mk_mesh **mesh, mk_error *error);

frame_maker make_lava, make_sparks;

// From dark red at 0, through orange, to yellow at 1.
static inline mk_vec4 glow(float heat, float alpha)
{
    return (mk_vec4){0.12f + 0.88f * ramp(0, 0.6f, heat), 0.01f + 0.6f * heat * heat * heat, 0.04f * heat,
                     alpha};
}

// A number from 0 to 1 that looks random. Different `kind`s give unrelated ones.
static inline float chance(uint32_t index, uint32_t kind)
{
    uint32_t bits = (index + 1) * 0x9E3779B1U + kind * 0x85EBCA77U;
    bits = (bits ^ bits >> 15) * 0x2C1B3C6DU;
    return (float)((bits ^ bits >> 13) & 0xFFFF) / 0x10000;
}

#endif
