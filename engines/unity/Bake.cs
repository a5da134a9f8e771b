using System;
using System.Collections.Generic;
using UnityEngine;

namespace Meshkiln__ID__
{
    // These mirror the manifest, so their fields have its names.
    [Serializable]
    public sealed class Manifest
    {
        public Clip[] clips;
        public string[] sockets = { };
        public Lod[] lods = { };
        public Variant[] variants = { };
    }

    [Serializable]
    public sealed class Clip
    {
        public string name;
        public int first_frame, frame_count;
        public float duration;
        public bool loop;
        public Step[] steps = { };
        public Box bounds;
        public Track root_motion = new Track();
        public Track[] sockets = { };
    }

    [Serializable]
    public sealed class Step
    {
        public int frame;
        public float time;
    }

    [Serializable]
    public sealed class Box
    {
        public float[] min, max;
    }

    [Serializable]
    public sealed class Track
    {
        public float[] translation = { }, rotation = { }, scale = { };
    }

    [Serializable]
    public sealed class Lod
    {
        public float error;
    }

    [Serializable]
    public sealed class Variant
    {
        public string name;
        public Lod[] lods = { };
    }

    /// <summary>The shader's properties for what sets one character apart.</summary>
    static class CharacterLook
    {
        public const string Tint = "_MeshkilnTint", Custom = "_MeshkilnCustom";

        public static Vector4 Pack(Color tint, float opacity)
        {
            bool isWhite = tint.r == 1 && tint.g == 1 && tint.b == 1; // which saves four calls into the engine
            Color shown = !isWhite && QualitySettings.activeColorSpace == ColorSpace.Linear ? tint.linear : tint;
            return new Vector4(shown.r, shown.g, shown.b, opacity);
        }
    }

    /// <summary>The bake's data, which all its players and crowds share.</summary>
    public sealed class __ID__Bake : ScriptableObject
    {
        static readonly string[] TextureNames = {
__TEXTURE_NAMES__
        };

        [SerializeField] TextAsset manifestFile = null;
        [SerializeField] Texture2D[] textures = null;
        [Tooltip("By variant, then from the finest level of detail to the coarsest.")]
        [SerializeField] GameObject[] models = null;
        [Tooltip("A coarser mesh is drawn once its error is below this share of its distance.")]
        public float lodTolerance = 0.002f;

        [NonSerialized] Manifest manifest;
        [NonSerialized] Mesh[] meshes;
        [NonSerialized] Material[][] materials;
        [NonSerialized] List<Material> allMaterials;

        public Manifest Manifest => Loaded().manifest;
        /// <summary>Of the box that holds every clip.</summary>
        public Vector3 Size => Loaded().meshes[0].bounds.size;

        public int ModelCount => models.Length;
        internal bool HasLods => ModelCount > Manifest.variants.Length;
        public Mesh MeshOf(int model) => meshes[model];
        public Material[] MaterialsOf(int model) => materials[model];

        /// <summary>
        /// What to draw a submesh with. `replacements` may have gaps, and is in the order of the first model's
        /// submeshes, followed by those materials that only later outfits have.
        /// </summary>
        public Material ChooseMaterial(int model, int submesh, Material[] replacements, Material otherwise = null)
        {
            Material own = materials[model][submesh];
            int index = allMaterials.IndexOf(own);
            if (index < replacements.Length && replacements[index] != null)
                return replacements[index];
            return otherwise != null ? otherwise : own;
        }

        public int FindClip(string clip) => Found(Array.FindIndex(Manifest.clips, c => c.name == clip), clip);
        public int FindSocket(string socket) => Found(Array.IndexOf(Manifest.sockets, socket), socket);
        public int FindVariant(string variant) =>
            Found(Array.FindIndex(Manifest.variants, v => v.name == variant), variant);

        /// <summary>The model to draw for a variant placed at `world`, seen from `eye` (which may be null).</summary>
        public int ChooseModel(int variant, Matrix4x4 world, Camera eye) =>
            ChooseModel(variant, world.MultiplyPoint3x4(Vector3.zero), world.MultiplyVector(Vector3.up).magnitude, eye);

        internal int ChooseModel(int variant, Vector3 position, float scale, Camera eye)
        {
            Variant[] variants = Manifest.variants;
            variant = Mathf.Clamp(variant, 0, variants.Length - 1);
            int model = 0;
            for (int i = 0; i < variant; i++)
                model += 1 + variants[i].lods.Length;
            if (eye == null)
                return model;
            float reach = eye.orthographic ? 2 * eye.orthographicSize : Vector3.Distance(eye.transform.position, position);
            foreach (Lod lod in variants[variant].lods)
            {
                if (lod.error * scale >= lodTolerance * reach)
                    break;
                model++;
            }
            return model;
        }

        static int Found(int index, string wanted)
        {
            if (index < 0)
                throw new ArgumentException("The bake has nothing called " + wanted);
            return index;
        }

        __ID__Bake Loaded()
        {
            if (manifest == null || meshes[0] == null)
                Load();
            return this;
        }

        void Load()
        {
            manifest = JsonUtility.FromJson<Manifest>(manifestFile.text);
            if (manifest.variants.Length == 0)
                manifest.variants = new[] { new Variant { name = "", lods = manifest.lods } };

            var bounds = new Bounds(Placement.VectorAt(manifest.clips[0].bounds.min, 0), Vector3.zero);
            foreach (Clip clip in manifest.clips)
            {
                bounds.Encapsulate(Placement.VectorAt(clip.bounds.min, 0));
                bounds.Encapsulate(Placement.VectorAt(clip.bounds.max, 0));
            }
            meshes = Array.ConvertAll(models, model => model.GetComponentInChildren<MeshFilter>().sharedMesh);
            materials = Array.ConvertAll(models, model => model.GetComponentInChildren<MeshRenderer>().sharedMaterials);
            foreach (Mesh mesh in meshes)
                mesh.bounds = bounds;
            allMaterials = new List<Material>();
            foreach (Material[] ofModel in materials)
            {
                foreach (Material material in ofModel)
                {
                    if (!allMaterials.Contains(material))
                        allMaterials.Add(material);
                }
            }

            // A Shader Graph material has no properties for these, and so finds the global ones.
            for (int i = 0; i < TextureNames.Length; i++)
                Shader.SetGlobalTexture(TextureNames[i], textures[i]);
        }
    }
}
