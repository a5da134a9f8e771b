// What the passes of both pipelines share. Include the pipeline's own headers first.
#ifndef MESHKILN_SURFACE_INCLUDED
#define MESHKILN_SURFACE_INCLUDED

#include "__ID__Character.hlsl"

Texture2D _BaseMap;
Texture2D _MetallicRoughnessMap;
Texture2D _NormalMap;
Texture2D _OcclusionMap;
Texture2D _EmissiveMap;
SamplerState sampler_BaseMap;
SamplerState sampler_MetallicRoughnessMap;
SamplerState sampler_NormalMap;
SamplerState sampler_OcclusionMap;
SamplerState sampler_EmissiveMap;
float4 _BaseMap_ST;
float4 _BaseColor;
float4 _EmissiveColor;
float _Metallic;
float _Roughness;
float _NormalStrength;
float _Cutoff;
float _DstBlend;
float _Tinted;
float _Unlit;

struct MeshVertex {
    float3 position : POSITION;
    float3 normal : NORMAL;
    float4 tangent : TANGENT;
    float4 color : COLOR;
    float2 uv : TEXCOORD0;
    float2 lookup : TEXCOORD__LOOKUP_UV__;
    UNITY_VERTEX_INPUT_INSTANCE_ID
};

// After UNITY_SETUP_INSTANCE_ID, as is all below.
MeshVertex Posed(MeshVertex v)
{
    float3 tangent = v.tangent.xyz;
    meshkiln_play(v.lookup, v.position, v.normal, tangent, v.color, v.uv);
    v.tangent.xyz = tangent;
    v.color.rgb *= lerp(float3(1.0, 1.0, 1.0), meshkiln_tint().rgb, _Tinted);
    v.uv = v.uv * _BaseMap_ST.xy + _BaseMap_ST.zw;
    return v;
}

bool IsBlended()
{
    return _DstBlend > 0.0;
}

// Discards what the material cuts out.
float4 BaseColor(float2 uv, float4 vertex_color)
{
    float4 color = _BaseColor * _BaseMap.Sample(sampler_BaseMap, uv) * vertex_color;
#ifdef _ALPHATEST_ON
    clip(color.a - _Cutoff);
#endif
    return color;
}

// Fades the character out by discarding pixels. The threshold is Jimenez's interleaved gradient noise.
void Dither(float2 pixel)
{
#ifndef _DITHER_OFF
    clip(meshkiln_tint().a - 0.001 - 0.998 * frac(52.9829189 * frac(dot(pixel, float2(0.06711056, 0.00583715)))));
#endif
}

// For the passes that draw no colour.
void CutOut(float2 pixel, float2 uv, float4 vertex_color)
{
    BaseColor(uv, vertex_color);
    Dither(pixel);
}

struct SurfacePoint {
    float4 color;
    float3 normal;
    float3 emission;
    float metallic;
    float smoothness;
    float occlusion;
};

// The maps are glTF's: roughness in green, metalness in blue, plain RGB normals.
SurfacePoint SurfaceAt(float2 pixel, float2 uv, float4 vertex_color, float3 normal, float4 tangent, bool front)
{
    float4 metallic_roughness = _MetallicRoughnessMap.Sample(sampler_MetallicRoughnessMap, uv);
    if (MESHKILN_TANGENTS) {
        float3 bump = _NormalMap.Sample(sampler_NormalMap, uv).xyz * 2.0 - 1.0;
        float3 bitangent = cross(normal, tangent.xyz) * tangent.w;
        normal = (bump.x * tangent.xyz + bump.y * bitangent) * _NormalStrength + bump.z * normal;
    }
    SurfacePoint surface;
    surface.color = BaseColor(uv, vertex_color);
    if (IsBlended()) {
        surface.color.a *= meshkiln_tint().a;
    } else {
        Dither(pixel);
    }
    surface.normal = normalize(front ? normal : -normal);
    surface.emission = _EmissiveColor.rgb * _EmissiveMap.Sample(sampler_EmissiveMap, uv).rgb;
    surface.metallic = _Metallic * metallic_roughness.b;
    surface.smoothness = 1.0 - _Roughness * metallic_roughness.g;
    surface.occlusion = _OcclusionMap.Sample(sampler_OcclusionMap, uv).r;
    return surface;
}

#endif
