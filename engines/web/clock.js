// Time as the shader keeps it. A float of seconds would be 8 ms coarse after a day, so the clock is whole seconds
// and a fraction, and the shader takes the whole seconds since an instance was written as three digits of base 256.
// For each digit the instance holds only the fraction of a lap that one unit adds, worked out in doubles. Whole
// laps thus never arise, and the error does not grow, for the 194 days that three digits count.

import { samplerName } from "./shader.js";

const CLOCK_PERIOD = 2 ** 24;
const STEPS_WIDTH = 1024;
const fractionOf = (/** @type {number} */ value) => value - Math.floor(value);

/** @param {number} seconds */
export function splitClock(seconds) {
    return [Math.floor(seconds) % CLOCK_PERIOD, fractionOf(seconds)];
}

/**
 * Writes what `meshkiln_clocked_cursor` takes. A negative share of a fade tells it from two plain cursors.
 * @param {import("./playhead.js").Playhead} playhead in a clip of some duration
 * @param {number} clock at which the playhead is right
 * @param {{playing: Float32Array, fading: Float32Array}} arrays
 * @param {number} at
 */
export function writeClockedCursor({ clip, time, speed, loop }, clock, { playing, fading }, at) {
    const rate = speed / clip.duration;
    const [whole, fraction] = splitClock(clock);
    const phase = time / clip.duration - fraction * rate;
    playing.set([clip.first_frame, clip.frame_count, phase, loop ? -1 : -2], at);
    fading.set([whole, rate, fractionOf(256 * rate), fractionOf(65536 * rate)], at);
}

/**
 * A texel for each frame: whether a step follows it, and at what blend. A bake with no steps needs none.
 * @param {import("./manifest.js").Clip[]} clips
 * @returns {import("./textures.js").TextureArray | undefined}
 */
export function stepTable(clips) {
    if (!clips.some((clip) => clip.steps.length)) return undefined;
    const height = Math.ceil(
        Math.max(...clips.map((clip) => clip.first_frame + clip.frame_count)) / STEPS_WIDTH,
    );
    const texels = new Float32Array(4 * STEPS_WIDTH * height);
    for (const { first_frame: first, frame_count: count, duration, steps } of clips) {
        for (const { frame, time } of steps) {
            texels.set([1, (time / duration) * (count - 1) - frame], 4 * (first + frame));
        }
    }
    return { name: "steps", width: STEPS_WIDTH, height, layers: 1, lowLayer: 0, texels };
}

const STEPS_GLSL = `
uniform highp sampler2DArray ${samplerName("steps")};

vec3 meshkiln_obey_steps(vec3 cursor)
{
    ivec3 at = ivec3(int(cursor.x) % ${STEPS_WIDTH}, int(cursor.x) / ${STEPS_WIDTH}, 0);
    vec3 jump = texelFetch(${samplerName("steps")}, at, 0).rgb;
    return jump.x > 0.0 ? meshkiln_step(cursor, cursor.z, cursor.x, jump.y) : cursor;
}`;

/** @param {boolean} hasStepTable */
export function clockSource(hasStepTable) {
    return `${hasStepTable ? STEPS_GLSL : "vec3 meshkiln_obey_steps(vec3 cursor) { return cursor; }"}

vec3 meshkiln_clocked_cursor(vec4 clip, vec4 pace, vec2 clock)
{
    int seconds = (int(clock.x - pace.x) + ${CLOCK_PERIOD}) % ${CLOCK_PERIOD};
    float phase = clip.z + clock.y * pace.y;
    if (clip.w < -1.5) {
        phase += float(seconds) * pace.y;
    } else {
        vec3 digits = vec3(ivec3(seconds % 256, (seconds / 256) % 256, seconds / 65536));
        phase = fract(phase + dot(fract(digits * vec3(fract(pace.y), pace.zw)), vec3(1.0)));
    }
    return meshkiln_obey_steps(meshkiln_cursor(vec3(clip.xy, 1.0), phase));
}`;
}
