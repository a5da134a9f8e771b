// The shader code that the kits for three.js and Babylon.js share. It names no attribute and no uniform but the
// samplers, so that node materials can call it too.

import { clockSource } from "./clock.js";
import { CORE_GLSL } from "./core.js";
import { decoderSource } from "./shader.js";

const ANIMATE_GLSL = `
void meshkiln_play(vec2 lookup, vec4 playing, vec4 fading, vec2 clock, mat4 to_view, inout vec3 p, inout vec3 n,
                   inout vec3 t, inout vec4 color, inout vec2 uv)
{
    int slot = meshkiln_slot(lookup);
    vec3 cursor = playing.xyz;
    if (playing.w < 0.0) {
        cursor = meshkiln_clocked_cursor(playing, fading, clock);
    }
    float fade = max(playing.w, 0.0);
    mat4 rows = transpose(to_view);
    meshkiln_turn_card(slot, rows[0].xyz, rows[1].xyz, p, n, t);
    meshkiln_cross_fade(slot, cursor, fading.xyz, fade, p, n, t);
    meshkiln_shade(slot, cursor, fading.xyz, fade, color, uv);
}`;

/** What a GLSL vertex shader declares for a crowd. */
export const VERTEX_INPUTS_GLSL = `
in vec2 meshkiln_lookup;
in vec4 meshkiln_playing;
in vec4 meshkiln_fading;
in vec4 meshkiln_tint;
in vec4 meshkiln_custom;
uniform vec2 meshkiln_clock;
out vec4 vMeshkilnTint;
out vec4 vMeshkilnCustom;
`;

/** The threshold of the dithering is Jimenez's interleaved gradient noise. */
export const FRAGMENT_INPUTS_GLSL = `
in vec4 vMeshkilnTint;
in vec4 vMeshkilnCustom;

bool meshkiln_is_faded_out()
{
    float threshold = fract(52.9829189 * fract(dot(gl_FragCoord.xy, vec2(0.06711056, 0.00583715))));
    return vMeshkilnTint.a <= 0.999 * threshold;
}
`;

/**
 * Statements that take `meshkiln_p`, `_n`, `_t`, `_color` and `_uv` from the mesh's own to the played ones.
 * @param {import("./manifest.js").Manifest} manifest
 * @param {string} toView the engine's expression for the matrix from an instance to the view
 * @param {boolean} tinted
 */
export function playStatements(manifest, toView, tinted) {
    return `
meshkiln_play(meshkiln_lookup, meshkiln_playing, meshkiln_fading, meshkiln_clock,
    ${manifest.effects?.sprite?.cards ? toView : "mat4(1.0)"},
    meshkiln_p, meshkiln_n, meshkiln_t, meshkiln_color, meshkiln_uv);
vMeshkilnTint = ${tinted ? "meshkiln_tint" : "vec4(1.0, 1.0, 1.0, meshkiln_tint.a)"};
vMeshkilnCustom = meshkiln_custom;
`;
}

/**
 * The GLSL of `meshkiln_play` and all that it calls.
 * @param {import("./manifest.js").Manifest} manifest
 * @param {import("./textures.js").TextureSet} textures
 */
export function playerSource(manifest, textures) {
    const clock = clockSource(textures.arrays.some((array) => array.name === "steps"));
    // Engines' preprocessors trip over words in comments.
    return [decoderSource(manifest, textures, CORE_GLSL), clock, ANIMATE_GLSL]
        .join("\n")
        .replace(/\/\/.*/g, "");
}
