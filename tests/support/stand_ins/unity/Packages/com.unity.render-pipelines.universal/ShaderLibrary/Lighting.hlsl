struct SurfaceData { half3 albedo; half metallic; half smoothness; half3 emission; half occlusion; half alpha; };
struct InputData {
    float3 positionWS; float3 normalWS; half3 viewDirectionWS; float4 shadowCoord; half3 bakedGI;
    float2 normalizedScreenSpaceUV; half4 shadowMask;
};

float4 TransformWorldToShadowCoord(float3 position) { return float4(position, 1); }
float3 ApplyShadowBias(float3 position, float3 normal, float3 light) { return position; }
half3 SampleSH(half3 normal) { return normal; }
half4 UniversalFragmentPBR(InputData lighting, SurfaceData surface) { return half4(surface.albedo, surface.alpha); }

#if defined(_DBUFFER_MRT1) || defined(_DBUFFER_MRT2) || defined(_DBUFFER_MRT3)
#define _DBUFFER
void ApplyDecalToSurfaceData(float4 position, inout SurfaceData surface, inout InputData lighting) { }
#endif

#if defined(PROBE_VOLUMES_L1) || defined(PROBE_VOLUMES_L2)
#define USE_APV_PROBE_OCCLUSION
half3 SampleProbeVolumePixel(half3 from_vertex, float3 position, float3 normal, float3 view, float2 pixel,
                             float4 vertex_occlusion, out float4 occlusion)
{
    occlusion = vertex_occlusion;
    return normal;
}
#endif
