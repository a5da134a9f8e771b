// meshkiln: turns what a texture returns into its value. It is texel.glsl function for function.

// The high byte is rounded, as a mobile GPU may hand over byte / 255 with only 11 bits.
float3 meshkiln_split16(float3 high, float3 low)
{
    return (256.0 * floor(high * 255.0 + 0.5) + 255.0 * low) / 65535.0;
}

float3 meshkiln_value(float3 rgb, float3 scale, float3 bias)
{
    return rgb * scale + bias;
}

float3 meshkiln_unit(float3 direction, float3 otherwise)
{
    float squared = dot(direction, direction);
    return squared > 1e-30 ? direction * rsqrt(max(squared, 1e-30)) : otherwise;
}
