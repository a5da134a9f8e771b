// Decodes this bake. It needs nothing from a render pipeline.
#ifndef MESHKILN_DECODE_INCLUDED
#define MESHKILN_DECODE_INCLUDED

__TEXTURES__

// The clock at this frame and at the last, and the period at which it starts again.
float4 ___ID__Clock;

// Unity keeps an image's first scanline in its last row.
float3 meshkiln_load(Texture2D<float4> image, int3 at)
{
    uint width, height;
    image.GetDimensions(width, height);
    return image.Load(int3(at.x, int(height) - 1 - at.y, 0)).rgb;
}

__DECODER__
// A player sets `cursor` and `other` to two clips' cursors, with the other's share in cursor.w. Where that is
// negative the character is asleep, and this finds its cursor from the clock. They then hold
//
//     (first_frame, frame_count, duration, -1 for a loop or -2)
//     (the time in the clip, speed, the clock at that time, the clip's number if it has jumps or -1)
float4 meshkiln_follow_clock(float4 cursor, float4 other, float clock)
{
    if (cursor.w >= 0.0) {
        return cursor;
    }
    float elapsed = clock - other.z;
    elapsed -= ___ID__Clock.z * floor(elapsed / ___ID__Clock.z + 0.25);
    float time = meshkiln_clip_time(other.x + elapsed * other.y, cursor.z, cursor.w > -1.5);
    if (other.w >= 0.0) {
        return float4(meshkiln_clip_cursor(int(other.w), time), 0.0);
    }
    return float4(meshkiln_cursor(cursor.xyz, time), 0.0);
}

// Moves a vertex, and does nothing else.
void meshkiln_pose(float2 lookup, float4 cursor, float4 other, inout float3 p, inout float3 n, inout float3 t)
{
    float4 now = meshkiln_follow_clock(cursor, other, ___ID__Clock.x);
    meshkiln_cross_fade(meshkiln_slot(lookup), now.xyz, other.xyz, now.w, p, n, t);
}

// For a Custom Function node named Meshkiln, in a Shader Graph that has the two vectors as properties.
void Meshkiln_float(float2 Lookup, float4 Cursor, float4 Other, float3 Position, float3 Normal, float3 Tangent,
                    out float3 OutPosition, out float3 OutNormal, out float3 OutTangent)
{
    OutPosition = Position;
    OutNormal = Normal;
    OutTangent = Tangent;
    meshkiln_pose(Lookup, Cursor, Other, OutPosition, OutNormal, OutTangent);
}

#endif
