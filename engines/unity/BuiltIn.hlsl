// The passes of the built-in render pipeline.
#include "UnityCG.cginc"
#include "UnityPBSLighting.cginc"
#include "AutoLight.cginc"
#include "__ID__Surface.hlsl"

#if defined(MESHKILN_SHADOW_PASS)

struct Fragment {
    V2F_SHADOW_CASTER;
    float4 color : COLOR;
    float2 uv : TEXCOORD1;
    UNITY_VERTEX_INPUT_INSTANCE_ID
    UNITY_VERTEX_OUTPUT_STEREO
};

// The names that Unity's macro reads.
struct CasterVertex {
    float4 vertex;
    float3 normal;
};

Fragment ShadowVertex(MeshVertex source)
{
    Fragment f = (Fragment)0;
    UNITY_SETUP_INSTANCE_ID(source);
    UNITY_TRANSFER_INSTANCE_ID(source, f);
    UNITY_INITIALIZE_VERTEX_OUTPUT_STEREO(f);
    source = Posed(source);
    CasterVertex v = {float4(source.position, 1.0), source.normal};
    TRANSFER_SHADOW_CASTER_NORMALOFFSET(f)
    f.color = source.color;
    f.uv = source.uv;
    return f;
}

float4 ShadowFragment(Fragment f) : SV_Target
{
    UNITY_SETUP_INSTANCE_ID(f);
    CutOut(f.pos.xy, f.uv, f.color);
    SHADOW_CASTER_FRAGMENT(f)
}

#elif defined(MESHKILN_MOTION_PASS)

float4x4 _NonJitteredVP;
float4x4 _PreviousVP;
float4x4 _PreviousM;
float _MotionVectorDepthBias;
bool _ForceNoMotion;

struct Fragment {
    float4 pos : SV_POSITION;
    float4 color : COLOR;
    float2 uv : TEXCOORD0;
    float4 now : TEXCOORD1;
    float4 before : TEXCOORD2;
    UNITY_VERTEX_INPUT_INSTANCE_ID
    UNITY_VERTEX_OUTPUT_STEREO
};

Fragment MotionVertex(MeshVertex source)
{
    Fragment f = (Fragment)0;
    UNITY_SETUP_INSTANCE_ID(source);
    UNITY_TRANSFER_INSTANCE_ID(source, f);
    UNITY_INITIALIZE_VERTEX_OUTPUT_STEREO(f);
    MeshVertex v = Posed(source);
    float3 before = meshkiln_previous_position(source.lookup, source.position, v.position);
    f.pos = UnityObjectToClipPos(v.position);
#if defined(UNITY_REVERSED_Z)
    f.pos.z -= _MotionVectorDepthBias * f.pos.w;
#else
    f.pos.z += _MotionVectorDepthBias * f.pos.w;
#endif
    f.color = v.color;
    f.uv = v.uv;
    f.now = mul(_NonJitteredVP, mul(unity_ObjectToWorld, float4(v.position, 1.0)));
    f.before = mul(_PreviousVP, mul(_PreviousM, float4(before, 1.0)));
    return f;
}

float4 MotionFragment(Fragment f) : SV_Target
{
    UNITY_SETUP_INSTANCE_ID(f);
    CutOut(f.pos.xy, f.uv, f.color);
    float2 motion = 0.5 * (f.now.xy / f.now.w - f.before.xy / f.before.w);
#if UNITY_UV_STARTS_AT_TOP
    motion.y = -motion.y;
#endif
    return _ForceNoMotion ? float4(0.0, 0.0, 0.0, 0.0) : float4(motion, 0.0, 1.0);
}

#else

struct Fragment {
    float4 pos : SV_POSITION;
    float4 color : COLOR;
    float2 uv : TEXCOORD0;
    float3 position : TEXCOORD1;
    float3 normal : TEXCOORD2;
    float4 tangent : TEXCOORD3;
    UNITY_SHADOW_COORDS(4)
    UNITY_FOG_COORDS(5)
    UNITY_VERTEX_INPUT_INSTANCE_ID
    UNITY_VERTEX_OUTPUT_STEREO
};

// The name that Unity's macro reads.
struct ReceiverVertex {
    float4 vertex;
};

Fragment Vertex(MeshVertex source)
{
    Fragment f = (Fragment)0;
    UNITY_SETUP_INSTANCE_ID(source);
    UNITY_TRANSFER_INSTANCE_ID(source, f);
    UNITY_INITIALIZE_VERTEX_OUTPUT_STEREO(f);
    source = Posed(source);
    ReceiverVertex v = {float4(source.position, 1.0)};
    f.pos = UnityObjectToClipPos(source.position);
    f.color = source.color;
    f.uv = source.uv;
    f.position = mul(unity_ObjectToWorld, v.vertex).xyz;
    f.normal = UnityObjectToWorldNormal(source.normal);
    f.tangent = float4(UnityObjectToWorldDir(source.tangent.xyz), source.tangent.w * unity_WorldTransformParams.w);
    float2 no_lightmap = float2(0.0, 0.0);
    UNITY_TRANSFER_SHADOW(f, no_lightmap)
    UNITY_TRANSFER_FOG(f, f.pos);
    return f;
}

half4 LitFragment(Fragment f, bool front : SV_IsFrontFace) : SV_Target
{
    UNITY_SETUP_INSTANCE_ID(f);
    UNITY_SETUP_STEREO_EYE_INDEX_POST_VERTEX(f);
    SurfacePoint here = SurfaceAt(f.pos.xy, f.uv, f.color, f.normal, f.tangent, front);
    SurfaceOutputStandard surface = (SurfaceOutputStandard)0;
    surface.Albedo = here.color.rgb;
    surface.Alpha = here.color.a;
    surface.Normal = here.normal;
    surface.Metallic = here.metallic;
    surface.Smoothness = here.smoothness;

    float3 view = normalize(UnityWorldSpaceViewDir(f.position));
    UNITY_LIGHT_ATTENUATION(attenuation, f, f.position)
    UnityGI light = (UnityGI)0;
    light.light.color = _LightColor0.rgb * attenuation;
    light.light.dir = normalize(UnityWorldSpaceLightDir(f.position));
    float3 emission = float3(0.0, 0.0, 0.0);
    float3 unlit = float3(0.0, 0.0, 0.0);
#ifndef MESHKILN_ADD_PASS
    Unity_GlossyEnvironmentData gloss = UnityGlossyEnvironmentSetup(here.smoothness, view, here.normal, 0.0);
    light.indirect.specular = Unity_GlossyEnvironment(UNITY_PASS_TEXCUBE(unity_SpecCube0), unity_SpecCube0_HDR, gloss);
    light.indirect.specular *= here.occlusion;
    light.indirect.diffuse = max(ShadeSH9(float4(here.normal, 1.0)), 0.0) * here.occlusion;
    emission = here.emission;
    unlit = here.color.rgb;
#endif

    half4 color = half4(lerp(LightingStandard(surface, view, light).rgb + emission, unlit, _Unlit), here.color.a);
    UNITY_APPLY_FOG(f.fogCoord, color);
    return color;
}

#endif
