// As in Unity, SHADOW_COORDS has no place for a shadowmask's coordinates.
#ifdef SHADOWS_SHADOWMASK
#define SHADOW_COORDS(index)
#define UNITY_TRANSFER_SHADOW(o, lightmap) o._ShadowCoord.xy = lightmap.xy;
#else
#define SHADOW_COORDS(index) UNITY_SHADOW_COORDS(index)
#define UNITY_TRANSFER_SHADOW(o, lightmap) o._ShadowCoord = v.vertex + o.pos;
#endif
#define UNITY_SHADOW_COORDS(index) float4 _ShadowCoord : TEXCOORD##index;
#define UNITY_LIGHT_ATTENUATION(name, input, position) half name = input._ShadowCoord.x;
