using System;
using System.Collections.Generic;
using UnityEngine;
using UnityEngine.Rendering;
using Member = Meshkiln__ID__.__ID__Crowd.Member;

namespace Meshkiln__ID__
{
    /// <summary>Sorts a crowd's members into batches, by their cell of the world and their outfit.</summary>
    sealed class CrowdGrid
    {
        public readonly List<CrowdBatch> Batches = new List<CrowdBatch>();

        readonly Dictionary<(int, int, int, int), CrowdBatch> filling = new Dictionary<(int, int, int, int), CrowdBatch>();

        public void Put(Member member, Matrix4x4 world, float cellSize)
        {
            Vector3 at = world.MultiplyPoint3x4(Vector3.zero) / cellSize;
            var key = (Mathf.FloorToInt(at.x), Mathf.RoundToInt(at.y), Mathf.FloorToInt(at.z), member.outfit);
            if (member.batch == null || !member.batch.Key.Equals(key))
            {
                Remove(member);
                if (!filling.TryGetValue(key, out CrowdBatch batch) || batch.Count == CrowdBatch.Capacity)
                    Batches.Add(filling[key] = batch = new CrowdBatch(key));
                batch.Add(member);
            }
            member.batch.Write(member, world);
        }

        public void Remove(Member member)
        {
            CrowdBatch batch = member.batch;
            if (batch == null)
                return;
            batch.Remove(member);
            if (batch.Count > 0)
                return;
            Batches.Remove(batch);
            if (filling.TryGetValue(batch.Key, out CrowdBatch open) && open == batch)
                filling.Remove(batch.Key);
        }
    }

    /// <summary>Members that are drawn together. What they give the shader is kept from frame to frame.</summary>
    sealed class CrowdBatch
    {
        public const int Capacity = 1023; // of Graphics.DrawMeshInstanced

        static readonly string[] Properties = new List<string>(Playback.Properties) { CharacterLook.Tint, CharacterLook.Custom }.ToArray();
        static readonly List<Vector3> Origins = new List<Vector3>();
        static readonly List<SphericalHarmonicsL2> Light = new List<SphericalHarmonicsL2>();
        static readonly List<Vector4> Occlusion = new List<Vector4>();

        /// <summary>The cell, then the outfit.</summary>
        public readonly (int, int, int, int) Key;

        readonly List<Member> members = new List<Member>();
        readonly List<Matrix4x4> matrices = new List<Matrix4x4>();
        readonly List<Vector4>[] vectors = Array.ConvertAll(Properties, name => new List<Vector4>());
        readonly MaterialPropertyBlock block = new MaterialPropertyBlock();
        bool changed;
        double firstAlarm = double.PositiveInfinity;
        Bounds origins;
        float largestScale;
        LightProbeUsage probes;

        public CrowdBatch((int, int, int, int) key) => Key = key;

        public int Count => members.Count;

        public void Add(Member member)
        {
            member.batch = this;
            member.row = Count;
            members.Add(member);
            matrices.Add(default(Matrix4x4));
            foreach (List<Vector4> column in vectors)
                column.Add(default(Vector4));
        }

        public void Remove(Member member)
        {
            members[Count - 1].row = member.row;
            ReplaceWithLast(matrices, member.row);
            foreach (List<Vector4> column in vectors)
                ReplaceWithLast(column, member.row);
            ReplaceWithLast(members, member.row);
            member.batch = null;
            changed = true;
        }

        public void Write(Member member, Matrix4x4 world)
        {
            Vector4[] cursors = member.animation.shown;
            matrices[member.row] = world;
            for (int i = 0; i < cursors.Length; i++)
                vectors[i][member.row] = cursors[i];
            vectors[cursors.Length][member.row] = CharacterLook.Pack(member.color, member.alpha);
            vectors[cursors.Length + 1][member.row] = member.numbers;
            NoteAlarm(member);
            changed = true;
        }

        public void WakeThoseDue()
        {
            if (firstAlarm > ShaderClock.Now)
                return;
            firstAlarm = double.PositiveInfinity;
            foreach (Member member in members)
            {
                if (member.animation.IsDue)
                    member.animation.WakeBeforeFrame();
                NoteAlarm(member);
            }
        }

        public void Draw(__ID__Crowd crowd, Camera eye)
        {
            if (changed)
                Refresh();
            __ID__Bake bake = crowd.bake;
            Vector3 nearest = eye != null ? origins.ClosestPoint(eye.transform.position) : Vector3.zero;
            int model = bake.ChooseModel(Key.Item4, nearest, largestScale, eye);
            for (int submesh = 0; submesh < bake.MaterialsOf(model).Length; submesh++)
            {
                Graphics.DrawMeshInstanced(bake.MeshOf(model), submesh, bake.ChooseMaterial(model, submesh, crowd.materials),
                                           matrices, block, crowd.shadows, true, crowd.gameObject.layer, null, probes);
            }
        }

        static void ReplaceWithLast<T>(List<T> list, int index)
        {
            list[index] = list[list.Count - 1];
            list.RemoveAt(list.Count - 1);
        }

        void NoteAlarm(Member member)
        {
            if (member.animation.Alarm >= 0)
                firstAlarm = Math.Min(firstAlarm, member.animation.Alarm);
        }

        void Refresh()
        {
            changed = false;
            block.Clear(); // or its arrays would keep their first length
            for (int i = 0; i < Properties.Length; i++)
                block.SetVectorArray(Properties[i], vectors[i]);

            Origins.Clear();
            origins = new Bounds(matrices[0].MultiplyPoint3x4(Vector3.zero), Vector3.zero);
            largestScale = 0;
            foreach (Matrix4x4 world in matrices)
            {
                Vector3 origin = world.MultiplyPoint3x4(Vector3.zero);
                Origins.Add(origin);
                origins.Encapsulate(origin);
                largestScale = Mathf.Max(largestScale, world.MultiplyVector(Vector3.up).magnitude);
            }

            // Left to itself, Unity lights a whole batch from one place.
            bool hasProbes = LightmapSettings.lightProbes != null && LightmapSettings.lightProbes.count > 0;
            probes = hasProbes ? LightProbeUsage.CustomProvided : LightProbeUsage.BlendProbes;
            if (!hasProbes)
                return;
            Light.Clear(); // Unity only lengthens these
            Occlusion.Clear();
            LightProbes.CalculateInterpolatedLightAndOcclusionProbes(Origins, Light, Occlusion);
            block.CopySHCoefficientArraysFrom(Light);
            block.CopyProbeOcclusionArrayFrom(Occlusion);
        }
    }
}
