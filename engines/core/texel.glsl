// meshkiln: turns what a sampler returns into a texture's value. It comes first, so that the meshkiln_*_texel
// functions that meshkiln.glsl asks for need only name a bake's samplers and numbers.

// The high byte is rounded, as a mobile GPU may hand over byte / 255 with only 11 bits.
vec3 meshkiln_split16(vec3 high, vec3 low)
{
    return (256.0 * floor(high * 255.0 + 0.5) + 255.0 * low) / 65535.0;
}

vec3 meshkiln_value(vec3 rgb, vec3 scale, vec3 bias)
{
    return rgb * scale + bias;
}

vec3 meshkiln_unit(vec3 direction, vec3 otherwise)
{
    float squared = dot(direction, direction);
    return squared > 1e-30 ? direction * inversesqrt(squared) : otherwise;
}
