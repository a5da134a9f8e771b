#include "Common.hlsl"

#define UNITY_MATRIX_I_M unity_WorldToObject
#define UNITY_PREV_MATRIX_M unity_ObjectToWorld
#define _NonJitteredViewProjMatrix IDENTITY
#define _PrevViewProjMatrix IDENTITY

struct VertexPositionInputs { float3 positionWS; float4 positionCS; float4 positionNDC; };

float4 TransformWorldToHClip(float3 position) { return float4(position, 1); }
float3 TransformObjectToWorldDir(float3 direction) { return mul(unity_ObjectToWorld, float4(direction, 0)).xyz; }
float3 TransformObjectToWorldNormal(float3 normal) { return TransformObjectToWorldDir(normal); }
float GetOddNegativeScale() { return 1; }
float ComputeFogFactor(float depth) { return depth; }
half3 MixFog(half3 color, float fog) { return color; }
float3 GetWorldSpaceNormalizeViewDir(float3 position) { return normalize(position); }
float2 GetNormalizedScreenSpaceUV(float4 position) { return position.xy; }
float3 GetAbsolutePositionWS(float3 position) { return position; }
float2 PackNormalOctQuadEncode(float3 normal) { return normal.xy; }
float3 PackFloat2To888(float2 pair) { return pair.xyy; }
uint GetMeshRenderingLayer() { return 1; }
float EncodeMeshRenderingLayer(uint layers) { return layers; }

VertexPositionInputs GetVertexPositionInputs(float3 position)
{
    float4 world = mul(unity_ObjectToWorld, float4(position, 1));
    VertexPositionInputs inputs = {world.xyz, world, world};
    return inputs;
}
