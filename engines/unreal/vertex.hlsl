// The body of the material function's Custom node. It returns the vertex's offset, and sets OutNormal, OutTangent,
// OutColor and OutUV. Every vector is in the mesh's own space. A Custom node can only define functions inside a struct.
struct MeshkilnBake {
__MEMBERS__

__DECODER__
// `looping` is 1 to loop, 0 to play once, or negative for what the bake says.
float3 cursor_at(float clip_number, float seconds, float looping)
{
    int index = int(clip_number + 0.5);
    float4 range = meshkiln_clip(index);
    bool wraps = (looping < 0.0 ? range.w : looping) > 0.5;
    return meshkiln_clip_cursor(index, meshkiln_clip_time(seconds, range.z, wraps));
}
};

MeshkilnBake bake;
__ASSIGNMENTS__

float elapsed = Time - StartTime;
float3 cursor = bake.cursor_at(Clip, Offset + elapsed * Speed, Loop);
float3 other = bake.cursor_at(FromClip, FromOffset + elapsed * FromSpeed, FromLoop);
float fade = FadeSeconds > 0.0 ? saturate(1.0 - elapsed / FadeSeconds) : 0.0;

float3 p = Position;
float3 n = Normal;
float3 t = float3(1.0, 0.0, 0.0);
float4 color = Color;
float2 uv = UV;
int slot = bake.meshkiln_slot(Lookup);
bake.meshkiln_turn_card(slot, ScreenRight, ScreenUp, p, n, t);
bake.meshkiln_cross_fade(slot, cursor, other, fade, p, n, t);
bake.meshkiln_shade(slot, cursor, other, fade, color, uv);
OutNormal = n;
OutTangent = t;
OutColor = color;
OutUV = uv;
return p - Position;
