// Plays the character that is being drawn, in the kit's shader, in Shader Graph or in a shader of your own.
// Include the pipeline's headers first, and call UNITY_SETUP_INSTANCE_ID before anything here.
#ifndef MESHKILN_CHARACTER_INCLUDED
#define MESHKILN_CHARACTER_INCLUDED
#ifndef SHADERGRAPH_PREVIEW

#include "__ID__Decode.hlsl"

UNITY_INSTANCING_BUFFER_START(Playback)
    UNITY_DEFINE_INSTANCED_PROP(float4, _MeshkilnCursor)
    UNITY_DEFINE_INSTANCED_PROP(float4, _MeshkilnOther)
    UNITY_DEFINE_INSTANCED_PROP(float4, _MeshkilnPreviousCursor)
    UNITY_DEFINE_INSTANCED_PROP(float4, _MeshkilnPreviousOther)
    UNITY_DEFINE_INSTANCED_PROP(float4, _MeshkilnTint)
    UNITY_DEFINE_INSTANCED_PROP(float4, _MeshkilnCustom)
UNITY_INSTANCING_BUFFER_END(Playback)

// Its alpha is the character's opacity.
float4 meshkiln_tint()
{
    return UNITY_ACCESS_INSTANCED_PROP(Playback, _MeshkilnTint);
}

float4 meshkiln_custom()
{
    return UNITY_ACCESS_INSTANCED_PROP(Playback, _MeshkilnCustom);
}

void meshkiln_face_viewer(int slot, inout float3 p, inout float3 n, inout float3 t)
{
#ifdef UNITY_MATRIX_I_M
    float3x3 to_object = (float3x3)UNITY_MATRIX_I_M;
#else
    float3x3 to_object = (float3x3)unity_WorldToObject;
#endif
    meshkiln_turn_card(slot, mul(to_object, UNITY_MATRIX_V[0].xyz), mul(to_object, UNITY_MATRIX_V[1].xyz), p, n, t);
}

// Takes a vertex of the mesh, in object space, to this frame.
void meshkiln_play(float2 lookup, inout float3 p, inout float3 n, inout float3 t, inout float4 color, inout float2 uv)
{
    int slot = meshkiln_slot(lookup);
    float4 other = UNITY_ACCESS_INSTANCED_PROP(Playback, _MeshkilnOther);
    float4 now = meshkiln_follow_clock(UNITY_ACCESS_INSTANCED_PROP(Playback, _MeshkilnCursor), other, ___ID__Clock.x);
    meshkiln_face_viewer(slot, p, n, t);
    meshkiln_cross_fade(slot, now.xyz, other.xyz, now.w, p, n, t);
    meshkiln_shade(slot, now.xyz, other.xyz, now.w, color, uv);
}

// Where the mesh's vertex `rest`, which is now at `played`, was a frame ago. A corner of changing topology was
// another point of the surface then, and what was hidden was nowhere, so these count as still.
float3 meshkiln_previous_position(float2 lookup, float3 rest, float3 played)
{
    int slot = meshkiln_slot(lookup);
    float4 other = UNITY_ACCESS_INSTANCED_PROP(Playback, _MeshkilnPreviousOther);
    float4 cursor = UNITY_ACCESS_INSTANCED_PROP(Playback, _MeshkilnPreviousCursor);
    float4 then = meshkiln_follow_clock(cursor, other, ___ID__Clock.y);
    float3 p = rest, n = float3(0.0, 0.0, 1.0), t = float3(1.0, 0.0, 0.0);
    meshkiln_face_viewer(slot, p, n, t);
    meshkiln_cross_fade(slot, then.xyz, other.xyz, then.w, p, n, t);
    bool may_hide = MESHKILN_SLOT_VISIBILITY || meshkiln_is_particle(slot);
    return meshkiln_is_corner(slot) || (may_hide && dot(p, p) == 0.0) ? played : p;
}

#endif

// For a Custom Function node named MeshkilnCharacter, in the vertex stage of a Shader Graph.
void MeshkilnCharacter_float(float2 Lookup, float3 Position, float3 Normal, float3 Tangent, float4 Color, float2 UV,
                             out float3 OutPosition, out float3 OutNormal, out float3 OutTangent, out float4 OutColor,
                             out float2 OutUV, out float4 Tint, out float4 Custom)
{
    OutPosition = Position;
    OutNormal = Normal;
    OutTangent = Tangent;
    OutColor = Color;
    OutUV = UV;
#ifdef SHADERGRAPH_PREVIEW
    Tint = float4(1.0, 1.0, 1.0, 1.0);
    Custom = float4(0.0, 0.0, 0.0, 0.0);
#else
    meshkiln_play(Lookup, OutPosition, OutNormal, OutTangent, OutColor, OutUV);
    Tint = meshkiln_tint();
    Custom = meshkiln_custom();
#endif
}

#endif
