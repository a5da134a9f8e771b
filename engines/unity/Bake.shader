// Plays this bake under the Universal Render Pipeline, or else under the built-in one.
// Batching is off because it would move the vertices into world space.
Shader "meshkiln/__ID__" {
    Properties {
        [MainColor] _BaseColor ("Base colour", Color) = (1, 1, 1, 1)
        [MainTexture] _BaseMap ("Base map", 2D) = "white" {}
        _Metallic ("Metallic", Range(0, 1)) = 0
        _Roughness ("Roughness", Range(0, 1)) = 1
        [NoScaleOffset] _MetallicRoughnessMap ("Roughness (G) and metallic (B)", 2D) = "white" {}
        _NormalStrength ("Normal strength", Float) = 1
        [NoScaleOffset] _NormalMap ("Normals (RGB, imported as a plain texture)", 2D) = "bump" {}
        [NoScaleOffset] _OcclusionMap ("Occlusion (R)", 2D) = "white" {}
        _EmissiveColor ("Emissive colour", Color) = (0, 0, 0, 1)
        [NoScaleOffset] _EmissiveMap ("Emissive map", 2D) = "white" {}
        [ToggleUI] _Unlit ("Unlit", Float) = 0
        [ToggleUI] _Tinted ("Takes the character's tint", Float) = 1
        [ToggleOff(_DITHER_OFF)] _Dither ("Fades by dithering (off is faster on phones)", Float) = 1
        [Toggle(_ALPHATEST_ON)] _AlphaClip ("Cut out", Float) = 0
        _Cutoff ("Cut out below", Range(0, 1)) = 0.5
        [Enum(UnityEngine.Rendering.CullMode)] _Cull ("Cull", Float) = 2
        [Enum(UnityEngine.Rendering.BlendMode)] _SrcBlend ("Source blend", Float) = 1
        [Enum(UnityEngine.Rendering.BlendMode)] _DstBlend ("Destination blend", Float) = 0
        [ToggleUI] _ZWrite ("Write depth", Float) = 1
        [HideInInspector] _MeshkilnCursor ("Cursor", Vector) = (0, 0, 0, 0)
        [HideInInspector] _MeshkilnOther ("Other cursor", Vector) = (0, 0, 0, 0)
        [HideInInspector] _MeshkilnPreviousCursor ("Previous cursor", Vector) = (0, 0, 0, 0)
        [HideInInspector] _MeshkilnPreviousOther ("Previous other cursor", Vector) = (0, 0, 0, 0)
        [HideInInspector] _MeshkilnTint ("Tint and opacity", Vector) = (1, 1, 1, 1)
        [HideInInspector] _MeshkilnCustom ("Custom", Vector) = (0, 0, 0, 0)
__PROPERTIES__
    }

    SubShader {
        PackageRequirements { "com.unity.render-pipelines.universal": "12.0" }
        Tags { "RenderPipeline" = "UniversalPipeline" "RenderType" = "Opaque" "DisableBatching" = "True" }
        Cull [_Cull]

        Pass {
            Name "Lit"
            Tags { "LightMode" = "UniversalForwardOnly" }
            Blend [_SrcBlend] [_DstBlend]
            ZWrite [_ZWrite]
            HLSLPROGRAM
            #pragma target 3.5
            #pragma vertex Vertex
            #pragma fragment LitFragment
            #pragma multi_compile_instancing
            #pragma shader_feature_local_fragment _ALPHATEST_ON
            #pragma shader_feature_local_fragment _DITHER_OFF
            #pragma multi_compile _ _MAIN_LIGHT_SHADOWS _MAIN_LIGHT_SHADOWS_CASCADE _MAIN_LIGHT_SHADOWS_SCREEN
            #pragma multi_compile _ _ADDITIONAL_LIGHTS
            #pragma multi_compile_fragment _ _ADDITIONAL_LIGHT_SHADOWS
            #pragma multi_compile_fragment _ _REFLECTION_PROBE_BLENDING
            #pragma multi_compile_fragment _ _REFLECTION_PROBE_BOX_PROJECTION
            #pragma multi_compile_fragment _ _SCREEN_SPACE_OCCLUSION
            #pragma multi_compile_fragment _ _DBUFFER_MRT1 _DBUFFER_MRT2 _DBUFFER_MRT3
            #pragma multi_compile_fragment _ _LIGHT_COOKIES
            #pragma multi_compile_fragment _ _LIGHT_LAYERS
            #pragma multi_compile_fragment _ LIGHTMAP_SHADOW_MIXING
            #pragma multi_compile_fragment _ SHADOWS_SHADOWMASK
            #pragma multi_compile_fog
            #pragma instancing_options renderinglayer
            // URP strips only the keywords that it knows, so no version is given a later one's.
            #if UNITY_VERSION >= 60010000
            #pragma multi_compile _ _CLUSTER_LIGHT_LOOP
            #pragma multi_compile_fragment _ _REFLECTION_PROBE_ATLAS
            #elif UNITY_VERSION >= 202220
            #pragma multi_compile _ _FORWARD_PLUS
            #endif
            #if UNITY_VERSION >= 60000000
            #pragma multi_compile_fragment _ PROBE_VOLUMES_L1 PROBE_VOLUMES_L2
            #pragma target 4.5 PROBE_VOLUMES_L1
            #pragma target 4.5 PROBE_VOLUMES_L2
            #endif
            #if UNITY_VERSION >= 202220
            #pragma multi_compile_fragment _ _SHADOWS_SOFT _SHADOWS_SOFT_LOW _SHADOWS_SOFT_MEDIUM _SHADOWS_SOFT_HIGH
            #pragma multi_compile_fragment _ _WRITE_RENDERING_LAYERS
            #pragma target 4.5 _WRITE_RENDERING_LAYERS
            #else
            #pragma multi_compile_fragment _ _SHADOWS_SOFT
            #endif
            #include "__ID__Universal.hlsl"
            ENDHLSL
        }

        Pass {
            Name "ShadowCaster"
            Tags { "LightMode" = "ShadowCaster" }
            ColorMask 0
            HLSLPROGRAM
            #pragma target 3.5
            #pragma vertex ShadowVertex
            #pragma fragment DepthFragment
            #pragma multi_compile_instancing
            #pragma shader_feature_local_fragment _ALPHATEST_ON
            #pragma shader_feature_local_fragment _DITHER_OFF
            #pragma multi_compile_vertex _ _CASTING_PUNCTUAL_LIGHT_SHADOW
            #include "__ID__Universal.hlsl"
            ENDHLSL
        }

        Pass {
            Name "DepthOnly"
            Tags { "LightMode" = "DepthOnly" }
            ColorMask R
            HLSLPROGRAM
            #pragma target 3.5
            #pragma vertex Vertex
            #pragma fragment DepthFragment
            #pragma multi_compile_instancing
            #pragma shader_feature_local_fragment _ALPHATEST_ON
            #pragma shader_feature_local_fragment _DITHER_OFF
            #include "__ID__Universal.hlsl"
            ENDHLSL
        }

        Pass {
            Name "DepthNormals"
            Tags { "LightMode" = "DepthNormalsOnly" }
            HLSLPROGRAM
            #pragma target 3.5
            #pragma vertex Vertex
            #pragma fragment NormalFragment
            #pragma multi_compile_instancing
            #pragma shader_feature_local_fragment _ALPHATEST_ON
            #pragma shader_feature_local_fragment _DITHER_OFF
            #pragma multi_compile_fragment _ _GBUFFER_NORMALS_OCT
            #pragma instancing_options renderinglayer
            #if UNITY_VERSION >= 202220
            #pragma multi_compile_fragment _ _WRITE_RENDERING_LAYERS
            #pragma target 4.5 _WRITE_RENDERING_LAYERS
            #endif
            #include "__ID__Universal.hlsl"
            ENDHLSL
        }

        Pass {
            PackageRequirements { "com.unity.render-pipelines.universal": "16.0" }
            Name "MotionVectors"
            Tags { "LightMode" = "MotionVectors" }
            ColorMask RG
            HLSLPROGRAM
            #pragma target 3.5
            #pragma vertex MotionVertex
            #pragma fragment MotionFragment
            #pragma multi_compile_instancing
            #pragma shader_feature_local_fragment _ALPHATEST_ON
            #pragma shader_feature_local_fragment _DITHER_OFF
            #define MESHKILN_MOTION_PASS
            #include "__ID__Universal.hlsl"
            ENDHLSL
        }
    }

    // Its own RenderType keeps it out of replacement passes, which would draw the first frame.
    SubShader {
        Tags { "RenderType" = "Meshkiln" "DisableBatching" = "True" }
        Cull [_Cull]

        Pass {
            Name "Lit"
            Tags { "LightMode" = "ForwardBase" }
            Blend [_SrcBlend] [_DstBlend]
            ZWrite [_ZWrite]
            CGPROGRAM
            #pragma target 3.5
            #pragma vertex Vertex
            #pragma fragment LitFragment
            #pragma multi_compile_instancing
            #pragma shader_feature_local_fragment _ALPHATEST_ON
            #pragma shader_feature_local_fragment _DITHER_OFF
            #pragma multi_compile_fwdbase nolightmap nodirlightmap nodynlightmap novertexlight
            #pragma multi_compile_fog
            #include "__ID__BuiltIn.hlsl"
            ENDCG
        }

        Pass {
            Name "MoreLights"
            Tags { "LightMode" = "ForwardAdd" }
            Blend [_SrcBlend] One
            ZWrite Off
            CGPROGRAM
            #pragma target 3.5
            #pragma vertex Vertex
            #pragma fragment LitFragment
            #pragma multi_compile_instancing
            #pragma shader_feature_local_fragment _ALPHATEST_ON
            #pragma shader_feature_local_fragment _DITHER_OFF
            #pragma multi_compile_fwdadd_fullshadows
            #pragma multi_compile_fog
            #define MESHKILN_ADD_PASS
            #include "__ID__BuiltIn.hlsl"
            ENDCG
        }

        Pass {
            Name "ShadowCaster"
            Tags { "LightMode" = "ShadowCaster" }
            CGPROGRAM
            #pragma target 3.5
            #pragma vertex ShadowVertex
            #pragma fragment ShadowFragment
            #pragma multi_compile_instancing
            #pragma shader_feature_local_fragment _ALPHATEST_ON
            #pragma shader_feature_local_fragment _DITHER_OFF
            #pragma multi_compile_shadowcaster
            #define MESHKILN_SHADOW_PASS
            #include "__ID__BuiltIn.hlsl"
            ENDCG
        }

        Pass {
            Name "MotionVectors"
            Tags { "LightMode" = "MotionVectors" }
            ZWrite Off
            CGPROGRAM
            #pragma target 3.5
            #pragma vertex MotionVertex
            #pragma fragment MotionFragment
            #pragma multi_compile_instancing
            #pragma shader_feature_local_fragment _ALPHATEST_ON
            #pragma shader_feature_local_fragment _DITHER_OFF
            #define MESHKILN_MOTION_PASS
            #include "__ID__BuiltIn.hlsl"
            ENDCG
        }
    }
}
