/** engines/core's texel.glsl, then effects.glsl with meshkiln.glsl. meshkiln defines this as it joins these modules. */
export const CORE_GLSL: { texel: string; decoder: string };
