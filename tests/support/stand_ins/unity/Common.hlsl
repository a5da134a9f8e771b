// What both pipelines have. A test sets the matrix and the instanced properties.
#define UNITY_INSTANCING_BUFFER_START(buffer)
#define UNITY_INSTANCING_BUFFER_END(buffer)
#define UNITY_DEFINE_INSTANCED_PROP(type, name) static type name;
#define UNITY_ACCESS_INSTANCED_PROP(buffer, name) name
#define UNITY_VERTEX_OUTPUT_STEREO
#define UNITY_INITIALIZE_VERTEX_OUTPUT_STEREO(output)
#define UNITY_SETUP_STEREO_EYE_INDEX_POST_VERTEX(input)
#define UNITY_REVERSED_Z 1
#define UNITY_UV_STARTS_AT_TOP 1
#define UNITY_NEAR_CLIP_VALUE 1.0
#define IDENTITY float4x4(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1)

#ifdef INSTANCING_ON
static uint unity_InstanceID;
#define UNITY_VERTEX_INPUT_INSTANCE_ID nointerpolation uint instanceID : INSTANCE;
#define UNITY_SETUP_INSTANCE_ID(input) unity_InstanceID = input.instanceID
#define UNITY_TRANSFER_INSTANCE_ID(input, output) output.instanceID = input.instanceID
#else
#define UNITY_VERTEX_INPUT_INSTANCE_ID
#define UNITY_SETUP_INSTANCE_ID(input)
#define UNITY_TRANSFER_INSTANCE_ID(input, output)
#endif

static float4x4 unity_ObjectToWorld = IDENTITY;
static float4x4 unity_WorldToObject = IDENTITY;
static float4x4 UNITY_MATRIX_V = IDENTITY;
