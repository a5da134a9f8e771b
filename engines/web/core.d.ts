/** engines/core's texel.glsl and meshkiln.glsl. meshkiln defines this when it joins these modules into one file. */
export const CORE_GLSL: { texel: string; decoder: string };
