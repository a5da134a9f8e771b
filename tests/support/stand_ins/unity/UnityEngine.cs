// The arithmetic is System.Numerics'. The rest only has to compile, or records what it is given.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Reflection;
using System.Text.RegularExpressions;
using N = System.Numerics;

namespace UnityEngine.Rendering
{
    public enum ShadowCastingMode { Off, On }
    public enum LightProbeUsage { BlendProbes, CustomProvided }
    public struct SphericalHarmonicsL2 { }
}

namespace UnityEngine.Events
{
    public class UnityEvent
    {
        Action listeners;
        public void AddListener(Action listener) => listeners += listener;
        public void Invoke() => listeners?.Invoke();
    }
}

namespace UnityEditor
{
    public static class SceneView { public static void RepaintAll() { } }

    public static class EditorApplication
    {
        public delegate void CallbackFunction();
        public static CallbackFunction update;
        public static void QueuePlayerLoopUpdate() => UnityEngine.Recorded.editorFrames++;
    }
}

namespace UnityEngine
{
    /// <summary>What the kit has asked for. All other public names here are Unity's.</summary>
    public static class Recorded
    {
        public sealed class Draw { public Mesh mesh; public Material material; public List<Matrix4x4> matrices; public MaterialPropertyBlock block; }

        public static readonly List<Draw> draws = new List<Draw>();
        public static readonly Dictionary<MaterialPropertyBlock, Dictionary<string, Vector4[]>> blocks = new Dictionary<MaterialPropertyBlock, Dictionary<string, Vector4[]>>();
        public static MaterialPropertyBlock rendererBlock;
        public static MonoBehaviour added;
        public static Vector4 global;
        public static int uploads, editorFrames;
    }

    public struct Color
    {
        public float r, g, b;
        public Color(float r, float g, float b) { this.r = r; this.g = g; this.b = b; }
        public static Color white => new Color(1, 1, 1);
        public Color linear => new Color(r * r, g * g, b * b);
    }

    public struct Vector3
    {
        public float x, y, z;
        public Vector3(float x, float y, float z) { this.x = x; this.y = y; this.z = z; }
        internal Vector3(N.Vector3 v) : this(v.X, v.Y, v.Z) { }
        internal N.Vector3 V => new N.Vector3(x, y, z);
        public static Vector3 zero => new Vector3();
        public static Vector3 one => new Vector3(1, 1, 1);
        public static Vector3 up => new Vector3(0, 1, 0);
        public float magnitude => V.Length();
        public static Vector3 operator +(Vector3 a, Vector3 b) => new Vector3(a.V + b.V);
        public static Vector3 operator -(Vector3 a) => new Vector3(-a.V);
        public static Vector3 operator /(Vector3 a, float b) => new Vector3(a.V / b);
        public static Vector3 Scale(Vector3 a, Vector3 b) => new Vector3(a.V * b.V);
        public static Vector3 Lerp(Vector3 a, Vector3 b, float t) => new Vector3(N.Vector3.Lerp(a.V, b.V, t));
        public static float Distance(Vector3 a, Vector3 b) => N.Vector3.Distance(a.V, b.V);
    }

    public struct Vector4
    {
        public float x, y, z, w;
        public Vector4(float x, float y, float z, float w) { this.x = x; this.y = y; this.z = z; this.w = w; }
        public static implicit operator Vector4(Vector3 v) => new Vector4(v.x, v.y, v.z, 0);
    }

    public struct Quaternion
    {
        public float x, y, z, w;
        public Quaternion(float x, float y, float z, float w) { this.x = x; this.y = y; this.z = z; this.w = w; }
        Quaternion(N.Quaternion q) : this(q.X, q.Y, q.Z, q.W) { }
        internal N.Quaternion Q => new N.Quaternion(x, y, z, w);
        public static Quaternion identity => new Quaternion(0, 0, 0, 1);
        public Quaternion normalized => new Quaternion(N.Quaternion.Normalize(Q));
        public static Quaternion operator *(Quaternion a, Quaternion b) => new Quaternion(a.Q * b.Q);
        public static Vector3 operator *(Quaternion q, Vector3 v) => new Vector3(N.Vector3.Transform(v.V, q.Q));
        public static Quaternion Inverse(Quaternion q) => new Quaternion(N.Quaternion.Inverse(q.Q));
        public static Quaternion Lerp(Quaternion a, Quaternion b, float t) => new Quaternion(N.Quaternion.Lerp(a.Q, b.Q, t));
    }

    public struct Matrix4x4
    {
        N.Matrix4x4 m;
        public static Matrix4x4 TRS(Vector3 t, Quaternion r, Vector3 s) => new Matrix4x4 {
            m = N.Matrix4x4.CreateScale(s.V) * N.Matrix4x4.CreateFromQuaternion(r.Q) * N.Matrix4x4.CreateTranslation(t.V),
        };
        public static Matrix4x4 operator *(Matrix4x4 a, Matrix4x4 b) => new Matrix4x4 { m = b.m * a.m };
        public Vector3 MultiplyPoint3x4(Vector3 v) => new Vector3(N.Vector3.Transform(v.V, m));
        public Vector3 MultiplyVector(Vector3 v) => new Vector3(N.Vector3.TransformNormal(v.V, m));
    }

    public struct Bounds
    {
        public Vector3 min, max;
        public Bounds(Vector3 center, Vector3 size) { min = max = center; }
        public Vector3 size => max + -min;
        public Vector3 ClosestPoint(Vector3 point) => new Vector3(N.Vector3.Clamp(point.V, min.V, max.V));
        public void Encapsulate(Vector3 point)
        {
            min = new Vector3(N.Vector3.Min(min.V, point.V));
            max = new Vector3(N.Vector3.Max(max.V, point.V));
        }
    }

    public static class Mathf
    {
        public static int Abs(int a) => Math.Abs(a);
        public static int Min(int a, int b) => Math.Min(a, b);
        public static int Max(int a, int b) => Math.Max(a, b);
        public static float Max(float a, float b) => Math.Max(a, b);
        public static int Clamp(int a, int low, int high) => Math.Min(Math.Max(a, low), high);
        public static float Clamp(float a, float low, float high) => Math.Min(Math.Max(a, low), high);
        public static float Clamp01(float a) => Clamp(a, 0f, 1f);
        public static float Sqrt(float a) => (float)Math.Sqrt(a);
        public static int FloorToInt(float a) => (int)Math.Floor(a);
        public static int RoundToInt(float a) => (int)Math.Round(a);
        public static int CeilToInt(float a) => (int)Math.Ceiling(a);
    }

    public class SerializeField : Attribute { }
    public class HideInInspector : Attribute { }
    public class AddComponentMenu : Attribute { public AddComponentMenu(string path) { } }
    public class ExecuteAlways : Attribute { }
    public class TooltipAttribute : Attribute { public TooltipAttribute(string text) { } }
    public class MinAttribute : Attribute { public MinAttribute(float least) { } }
    public class RangeAttribute : Attribute { public RangeAttribute(float least, float most) { } }
    public class ColorUsageAttribute : Attribute { public ColorUsageAttribute(bool showAlpha) { } }
    public class RequireComponent : Attribute { public RequireComponent(Type first, Type second) { } }

    public class GameObject
    {
        readonly Dictionary<Type, object> components = new Dictionary<Type, object>();
        public int layer;
        public bool activeInHierarchy = true;
        public GameObject(string name = "") { }
        public T AddComponent<T>() where T : MonoBehaviour, new() => (T)(Recorded.added = new T());
        public T GetComponentInChildren<T>() where T : new()
        {
            if (!components.ContainsKey(typeof(T)))
                components[typeof(T)] = new T();
            return (T)components[typeof(T)];
        }
    }

    public class Transform
    {
        public Vector3 localPosition, localScale = Vector3.one;
        public Quaternion localRotation = Quaternion.identity;
        public Vector3 position => localPosition;
        public Quaternion rotation => localRotation;
        public Matrix4x4 localToWorldMatrix => Matrix4x4.TRS(position, rotation, localScale);
        public Vector3 TransformPoint(Vector3 point) => localToWorldMatrix.MultiplyPoint3x4(point);
        public void SetPositionAndRotation(Vector3 p, Quaternion r) { localPosition = p; localRotation = r; }
    }

    public class MonoBehaviour
    {
        public readonly GameObject gameObject = new GameObject();
        public readonly Transform transform = new Transform();
        bool isEnabled = true;
        public bool enabled
        {
            get => isEnabled;
            set
            {
                if (isEnabled == value)
                    return;
                isEnabled = value;
                GetType().GetMethod(value ? "OnEnable" : "OnDisable", BindingFlags.Instance | BindingFlags.NonPublic)?.Invoke(this, null);
            }
        }
        public static void DontDestroyOnLoad(GameObject target) { }
        public T GetComponent<T>() where T : new() => gameObject.GetComponentInChildren<T>();
    }

    public class ScriptableObject { }
    public class Texture2D { }
    public class Material { }
    public class TextAsset { public string text; }
    public class Mesh { public Bounds bounds; }
    public class MeshFilter { public Mesh sharedMesh = new Mesh(); }
    public class Camera : MonoBehaviour { public static Camera main; public bool orthographic; public float orthographicSize; }
    public static class Application { public static bool isPlaying = true; }
    public static class Time { public static float deltaTime; public static int frameCount; public static double timeAsDouble, realtimeSinceStartupAsDouble; }
    public static class Random { public static float value => 0.5f; }
    public enum ColorSpace { Gamma, Linear }
    public static class QualitySettings { public static ColorSpace activeColorSpace => ColorSpace.Linear; }
    public static class LightmapSettings { public static LightProbes lightProbes; }

    public class LightProbes
    {
        public int count => 4;
        public static void CalculateInterpolatedLightAndOcclusionProbes(List<Vector3> positions, List<Rendering.SphericalHarmonicsL2> light, List<Vector4> occlusion)
        {
            occlusion.RemoveRange(0, Math.Min(positions.Count, occlusion.Count));
            occlusion.InsertRange(0, positions.Select(position => (Vector4)position));
        }
    }

    public static class Shader
    {
        public static int PropertyToID(string name) => 0;
        public static void SetGlobalTexture(string name, Texture2D texture) { }
        public static void SetGlobalVector(int name, Vector4 value) => Recorded.global = value;
    }

    public class MeshRenderer
    {
        public Material[] sharedMaterials = { new Material(), new Material() };
        public void SetPropertyBlock(MaterialPropertyBlock properties) => Recorded.rendererBlock = properties;
    }

    public class MaterialPropertyBlock
    {
        public MaterialPropertyBlock() => Clear();
        public void Clear() => Recorded.blocks[this] = new Dictionary<string, Vector4[]>();
        public void SetVector(string name, Vector4 value) => SetVectorArray(name, new List<Vector4> { value });
        public void CopySHCoefficientArraysFrom(List<Rendering.SphericalHarmonicsL2> light) { }
        public void CopyProbeOcclusionArrayFrom(List<Vector4> occlusion) => SetVectorArray("unity_ProbesOcclusion", occlusion);

        // As in Unity, an array keeps its first length.
        public void SetVectorArray(string name, List<Vector4> values)
        {
            var arrays = Recorded.blocks[this];
            arrays[name] = values.Take(arrays.ContainsKey(name) ? arrays[name].Length : values.Count).ToArray();
            Recorded.uploads++;
        }
    }

    public static class Graphics
    {
        public static void DrawMeshInstanced(Mesh mesh, int submesh, Material material, List<Matrix4x4> matrices,
                                             MaterialPropertyBlock properties, Rendering.ShadowCastingMode shadows,
                                             bool receiveShadows, int layer, Camera camera, Rendering.LightProbeUsage probes)
        {
            if (matrices.Count > 1023)
                throw new ArgumentOutOfRangeException(nameof(matrices));
            if (submesh == 0)
                Recorded.draws.Add(new Recorded.Draw { mesh = mesh, material = material, matrices = matrices, block = properties });
        }
    }

    public static class JsonUtility
    {
        public static T FromJson<T>(string text) =>
            (T)Read(typeof(T), new Queue<string>(Regex.Matches(text, @"[][{}]|[-\w.]+").Cast<Match>().Select(m => m.Value)));

        static object Read(Type type, Queue<string> tokens)
        {
            string token = tokens.Dequeue();
            if (token != "{" && token != "[")
                return Convert.ChangeType(token, type, CultureInfo.InvariantCulture);
            var items = new System.Collections.ArrayList();
            object result = type.IsArray ? null : Activator.CreateInstance(type);
            while (tokens.Peek() != "}" && tokens.Peek() != "]")
            {
                var field = type.IsArray ? null : type.GetField(tokens.Dequeue());
                items.Add(Read(field?.FieldType ?? type.GetElementType(), tokens));
                field?.SetValue(result, items[items.Count - 1]);
            }
            tokens.Dequeue();
            return result ?? items.ToArray(type.GetElementType());
        }
    }
}
