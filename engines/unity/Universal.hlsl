// The passes of the Universal Render Pipeline.
#include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/Core.hlsl"
#include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/Lighting.hlsl"
#include "__ID__Surface.hlsl"

struct Fragment {
    float4 clip_position : SV_POSITION;
    float4 color : COLOR;
    float2 uv : TEXCOORD0;
    float3 position : TEXCOORD1;
    float3 normal : TEXCOORD2;
    float4 tangent : TEXCOORD3;
    float4 screen_position : TEXCOORD4;
    float4 previous_position : TEXCOORD5;
    float fog : TEXCOORD6;
    UNITY_VERTEX_INPUT_INSTANCE_ID
    UNITY_VERTEX_OUTPUT_STEREO
};

// Decals that keep to some rendering layers read them from a second target.
struct Targets {
    half4 color : SV_Target0;
#if defined(_WRITE_RENDERING_LAYERS) && UNITY_VERSION >= 60020000
    uint layers : SV_Target1;
#elif defined(_WRITE_RENDERING_LAYERS)
    float4 layers : SV_Target1;
#endif
};

Targets WithLayers(half4 color)
{
    Targets targets;
    targets.color = color;
#if defined(_WRITE_RENDERING_LAYERS) && UNITY_VERSION >= 60020000
    targets.layers = EncodeMeshRenderingLayer();
#elif defined(_WRITE_RENDERING_LAYERS)
    targets.layers = float4(EncodeMeshRenderingLayer(GetMeshRenderingLayer()), 0.0, 0.0, 0.0);
#endif
    return targets;
}

Fragment Placed(MeshVertex v)
{
    Fragment f = (Fragment)0;
    UNITY_TRANSFER_INSTANCE_ID(v, f);
    UNITY_INITIALIZE_VERTEX_OUTPUT_STEREO(f);
    VertexPositionInputs place = GetVertexPositionInputs(v.position);
    f.clip_position = place.positionCS;
    f.color = v.color;
    f.uv = v.uv;
    f.position = place.positionWS;
    f.normal = TransformObjectToWorldNormal(v.normal);
    f.tangent = float4(TransformObjectToWorldDir(v.tangent.xyz), v.tangent.w * GetOddNegativeScale());
    f.screen_position = place.positionNDC;
    f.fog = ComputeFogFactor(place.positionCS.z);
    return f;
}

Fragment Vertex(MeshVertex v)
{
    UNITY_SETUP_INSTANCE_ID(v);
    return Placed(Posed(v));
}

void AddBakedLight(float2 pixel, inout InputData lighting)
{
    lighting.shadowMask = half4(1.0, 1.0, 1.0, 1.0);
#if defined(PROBE_VOLUMES_L1) || defined(PROBE_VOLUMES_L2)
    half3 from_vertex = half3(0.0, 0.0, 0.0);
    float3 position = GetAbsolutePositionWS(lighting.positionWS);
#ifdef USE_APV_PROBE_OCCLUSION
    float4 occlusion;
    lighting.bakedGI = SampleProbeVolumePixel(from_vertex, position, lighting.normalWS, lighting.viewDirectionWS, pixel,
                                              float4(1.0, 1.0, 1.0, 1.0), occlusion);
    lighting.shadowMask = occlusion;
#else
    lighting.bakedGI = SampleProbeVolumePixel(from_vertex, position, lighting.normalWS, lighting.viewDirectionWS, pixel);
#endif
#else
    lighting.bakedGI = SampleSH(lighting.normalWS);
#endif
}

Targets LitFragment(Fragment f, bool front : SV_IsFrontFace)
{
    UNITY_SETUP_INSTANCE_ID(f);
    UNITY_SETUP_STEREO_EYE_INDEX_POST_VERTEX(f);
    SurfacePoint here = SurfaceAt(f.clip_position.xy, f.uv, f.color, f.normal, f.tangent, front);
    SurfaceData surface = (SurfaceData)0;
    surface.albedo = here.color.rgb;
    surface.alpha = here.color.a;
    surface.metallic = here.metallic;
    surface.smoothness = here.smoothness;
    surface.emission = here.emission;
    surface.occlusion = here.occlusion;

    InputData lighting = (InputData)0;
    lighting.positionWS = f.position;
    lighting.normalWS = here.normal;
    lighting.viewDirectionWS = GetWorldSpaceNormalizeViewDir(f.position);
#if defined(_MAIN_LIGHT_SHADOWS_SCREEN)
    lighting.shadowCoord = f.screen_position;
#else
    lighting.shadowCoord = TransformWorldToShadowCoord(f.position);
#endif
    lighting.normalizedScreenSpaceUV = GetNormalizedScreenSpaceUV(f.clip_position);
#if defined(_DBUFFER)
    if (!IsBlended()) {
        ApplyDecalToSurfaceData(f.clip_position, surface, lighting);
    }
#endif
    AddBakedLight(f.clip_position.xy, lighting);

    half3 color = lerp(UniversalFragmentPBR(lighting, surface).rgb, surface.albedo, _Unlit);
    return WithLayers(half4(MixFog(color, f.fog), surface.alpha));
}

half4 DepthFragment(Fragment f) : SV_Target
{
    UNITY_SETUP_INSTANCE_ID(f);
    CutOut(f.clip_position.xy, f.uv, f.color);
    return half4(f.clip_position.z, 0.0, 0.0, 0.0);
}

Targets NormalFragment(Fragment f, bool front : SV_IsFrontFace)
{
    UNITY_SETUP_INSTANCE_ID(f);
    float3 normal = SurfaceAt(f.clip_position.xy, f.uv, f.color, f.normal, f.tangent, front).normal;
#if defined(_GBUFFER_NORMALS_OCT)
    normal = PackFloat2To888(saturate(PackNormalOctQuadEncode(normal) * 0.5 + 0.5));
#endif
    return WithLayers(half4(normal, 0.0));
}

float3 _LightDirection;
float3 _LightPosition;

Fragment ShadowVertex(MeshVertex v)
{
    Fragment f = Vertex(v);
#if defined(_CASTING_PUNCTUAL_LIGHT_SHADOW)
    float3 to_light = normalize(_LightPosition - f.position);
#else
    float3 to_light = _LightDirection;
#endif
    f.clip_position = TransformWorldToHClip(ApplyShadowBias(f.position, f.normal, to_light));
    // A caster between the light and its near plane is flattened onto the plane.
#if UNITY_REVERSED_Z
    f.clip_position.z = min(f.clip_position.z, UNITY_NEAR_CLIP_VALUE * f.clip_position.w);
#else
    f.clip_position.z = max(f.clip_position.z, UNITY_NEAR_CLIP_VALUE * f.clip_position.w);
#endif
    return f;
}

#ifdef MESHKILN_MOTION_PASS
#include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/MotionVectorsCommon.hlsl"

Fragment MotionVertex(MeshVertex rest)
{
    UNITY_SETUP_INSTANCE_ID(rest);
    MeshVertex v = Posed(rest);
    float3 before = meshkiln_previous_position(rest.lookup, rest.position, v.position);
    Fragment f = Placed(v);
    f.screen_position = mul(_NonJitteredViewProjMatrix, float4(f.position, 1.0));
    f.previous_position = mul(_PrevViewProjMatrix, mul(UNITY_PREV_MATRIX_M, float4(before, 1.0)));
    return f;
}

float4 MotionFragment(Fragment f) : SV_Target
{
    UNITY_SETUP_INSTANCE_ID(f);
    CutOut(f.clip_position.xy, f.uv, f.color);
    return float4(CalcNdcMotionVectorFromCsPositions(f.screen_position, f.previous_position), 0.0, 0.0);
}
#endif
