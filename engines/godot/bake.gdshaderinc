// Plays this bake in a spatial shader, on the nodes beside this file, which set its uniforms.
//
//     #include "res://PATH/__ID__.gdshaderinc"
//     void vertex() { MESHKILN_ANIMATE; }
//     void fragment() { MESHKILN_DITHER; ALBEDO = meshkiln_tint * COLOR.rgb; }
//
// MESHKILN_ANIMATE sets VERTEX, NORMAL, TANGENT, BINORMAL, COLOR and UV, and these three. MESHKILN_DITHER
// discards pixels by meshkiln_opacity; a blended material multiplies ALPHA by it instead.
varying flat vec3 meshkiln_tint;
varying flat float meshkiln_opacity;
varying flat vec4 meshkiln_custom;

// __ID___table.gd writes these two. A record is seven texels:
//
//     0     when it was written, as whole seconds and a fraction; the fade then; how much that falls in a second
//     1, 2  tint and opacity; custom
//     3     the clip's first frame, frame count and duration; its time then
//     4     the part of a lap that 1, 256 and 65,536 seconds add, or -1 if it plays once; the speed
//     5, 6  as 3 and 4, for the clip that is fading out
//
// A clock is two: whole seconds, a fraction and the last step; then the visibility range.
uniform highp sampler2DArray meshkiln_records : filter_nearest, repeat_disable;
uniform highp sampler2D meshkiln_clocks : filter_nearest, repeat_disable;
uniform highp sampler2D meshkiln_steps : filter_nearest, repeat_disable;
uniform highp sampler2D meshkiln_frame_stamp : filter_nearest, repeat_disable;
__SAMPLERS__

const bool MESHKILN_HAS_STEPS = __HAS_STEPS__;
const bool MESHKILN_HAS_EFFECTS = __HAS_EFFECTS__;
#define MESHKILN_LOOKUP __LOOKUP__

__DECODER__
// `data` is the instance's custom data, which says where its record and its clock are.
vec4 meshkiln_record(vec4 data, int texel)
{
    ivec2 at = ivec2(data.xy + 0.5);
    return texelFetch(meshkiln_records, ivec3((at.x & 31) * 7 + texel, at.x >> 5, at.y), 0);
}

vec4 meshkiln_clock(vec4 data, int texel)
{
    ivec2 at = ivec2(data.zw + 0.5);
    return texelFetch(meshkiln_clocks, ivec2(2 * at.x + texel, at.y), 0);
}

// Whether vertex() is running for motion vectors. __ID___frame_stamp.gd explains.
bool meshkiln_is_last_frame(float time)
{
    uvec3 bytes = uvec3(texelFetch(meshkiln_frame_stamp, ivec2(0), 0).rgb * 255.0 + 0.5);
    return (floatBitsToUint(time) & 16777215u) != (bytes.r | (bytes.g << 8u) | (bytes.b << 16u));
}

// Whole seconds and a fraction since the record was written. Apart, they lose nothing as the days go by.
vec2 meshkiln_elapsed(vec4 data, vec2 written, float time)
{
    vec4 clock = meshkiln_clock(data, 0);
    float back = clock.z != 0.0 && meshkiln_is_last_frame(time) ? clock.z : 0.0;
    return vec2(float((int(clock.x) - int(written.x)) & 16777215), clock.y - written.y - back);
}

vec3 meshkiln_playhead_cursor(vec4 clip, vec4 laps, vec2 elapsed)
{
    bool loops = laps.x >= 0.0;
    float seconds = clip.w + (elapsed.x + elapsed.y) * laps.w;
    if (loops) {
        int whole = int(elapsed.x);
        vec3 digits = vec3(ivec3(whole & 255, (whole >> 8) & 255, whole >> 16));
        seconds = clip.w + dot(fract(digits * laps.xyz), vec3(clip.z)) + elapsed.y * laps.w;
    }
    float clip_time = meshkiln_clip_time(seconds, clip.z, loops);
    vec3 cursor = meshkiln_cursor(clip.xyz, clip_time);
    if (MESHKILN_HAS_STEPS) {
        float jump = texelFetch(meshkiln_steps, ivec2(int(cursor.x) & 1023, int(cursor.x) >> 10), 0).r;
        cursor = meshkiln_step(cursor, clip_time, jump < 0.0 ? -1.0 : cursor.x, jump);
    }
    return cursor;
}

vec3 meshkiln_to_linear(vec3 srgb)
{
    return mix(pow((max(srgb, vec3(0.0)) + 0.055) / 1.055, vec3(2.4)), srgb / 12.92, lessThan(srgb, vec3(0.04045)));
}

vec3 meshkiln_to_srgb(vec3 rgb)
{
    return mix(1.055 * pow(max(rgb, vec3(0.0)), vec3(1.0 / 2.4)) - 0.055, 12.92 * rgb, lessThan(rgb, vec3(0.0031308)));
}

// `cursor.w` is the share of `other`.
void meshkiln_pose(int slot, vec4 cursor, vec3 other, mat3 to_view, inout vec3 p, inout vec3 n, inout vec3 t,
                   inout vec4 color, inout vec2 uv)
{
    if (MESHKILN_CARDS) {
        mat3 from_view = inverse(to_view);
        meshkiln_turn_card(slot, from_view[0], from_view[1], p, n, t);
    }
    meshkiln_cross_fade(slot, cursor.xyz, other, cursor.w, p, n, t);
    meshkiln_shade(slot, cursor.xyz, other, cursor.w, color, uv);
}

void meshkiln_animate(vec4 data, vec2 lookup, float time, mat3 to_view, float from_camera, bool in_srgb, inout vec3 p,
                      inout vec3 n, inout vec3 t, inout vec3 b, inout vec4 color, inout vec2 uv, out vec4 tint)
{
    vec2 range = meshkiln_clock(data, 1).xy;
    tint = meshkiln_record(data, 1);
    if (tint.a <= 0.0 || from_camera < range.x || (range.y > 0.0 && from_camera > range.y)) {
        p = vec3(0.0);
        return;
    }
    vec4 head = meshkiln_record(data, 0);
    vec2 elapsed = meshkiln_elapsed(data, head.xy, time);
    float fade = head.z > 0.0 ? clamp(head.z - (elapsed.x + elapsed.y) * head.w, 0.0, 1.0) : 0.0;
    vec3 cursor = meshkiln_playhead_cursor(meshkiln_record(data, 3), meshkiln_record(data, 4), elapsed);
    vec3 other = cursor;
    if (fade > 0.0) {
        other = meshkiln_playhead_cursor(meshkiln_record(data, 5), meshkiln_record(data, 6), elapsed);
    }
    float handedness = dot(cross(n, t), b) < 0.0 ? -1.0 : 1.0;
    meshkiln_pose(meshkiln_slot(lookup), vec4(cursor, fade), other, to_view, p, n, t, color, uv);
    b = cross(n, t) * handedness;

    // The Compatibility renderer takes ALBEDO in sRGB. A tint is in sRGB, and an effect's colours are linear.
    if (!in_srgb) {
        tint.rgb = meshkiln_to_linear(tint.rgb);
    } else if (MESHKILN_HAS_EFFECTS) {
        color.rgb = meshkiln_to_srgb(color.rgb);
    }
}

// Interleaved gradient noise, from 0 up to 1.
float meshkiln_dither(vec2 pixel)
{
    return fract(52.9829189 * fract(dot(pixel, vec2(0.06711056, 0.00583715))));
}

#define MESHKILN_ANIMATE { \
    vec4 meshkiln_look; \
    meshkiln_animate(INSTANCE_CUSTOM, MESHKILN_LOOKUP, TIME, mat3(MODELVIEW_MATRIX), \
                     distance(MODEL_MATRIX[3].xyz, MAIN_CAM_INV_VIEW_MATRIX[3].xyz), OUTPUT_IS_SRGB, VERTEX, NORMAL, \
                     TANGENT, BINORMAL, COLOR, UV, meshkiln_look); \
    meshkiln_tint = meshkiln_look.rgb; \
    meshkiln_opacity = meshkiln_look.a; \
    meshkiln_custom = meshkiln_record(INSTANCE_CUSTOM, 2); \
}

#define MESHKILN_DITHER if (meshkiln_opacity <= meshkiln_dither(FRAGCOORD.xy)) { discard; }
