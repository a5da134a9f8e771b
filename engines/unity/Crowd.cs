using System;
using System.Collections;
using System.Collections.Generic;
using UnityEngine;
using UnityEngine.Rendering;

namespace Meshkiln__ID__
{
    /// <summary>Draws many characters with no GameObject for each.</summary>
    /// <remarks>
    /// Neighbours in one outfit are a batch, which Unity culls for each camera and each light. A frame visits the batches
    /// and the members that are awake, and no others.
    /// </remarks>
    [ExecuteAlways]
    public sealed class __ID__Crowd : MonoBehaviour
    {
        /// <summary>Using any of its properties wakes it, so each can be set like a field.</summary>
        public sealed class Member
        {
            internal Playback animation;
            internal Placement place;
            internal int outfit;
            internal Color color = Color.white;
            internal float alpha = 1;
            internal Vector4 numbers;
            internal __ID__Crowd crowd;
            internal CrowdBatch batch;
            internal int row;
            internal bool isListedAwake;

            public Playback playback
            {
                get => animation;
                set
                {
                    Wake().animation = value;
                    crowd?.Enlist(this);
                }
            }

            /// <summary>In the crowd's own space.</summary>
            public ref Placement placement => ref Wake().place;
            public ref int variant => ref Wake().outfit;
            public ref Color tint => ref Wake().color;
            public ref float opacity => ref Wake().alpha;
            /// <summary>For a shader of your own.</summary>
            public ref Vector4 custom => ref Wake().numbers;

            Member Wake()
            {
                animation?.Wake();
                return this;
            }
        }

        public __ID__Bake bake;
        [Tooltip("How many to set out in a square at the start.")] public int count = 100;
        [Tooltip("Between them, in widths of the character.")] public float spacing = 1.2f;
        public bool applyRootMotion = true;
        public bool animateInEditMode = true;
        [Tooltip("Replace the bake's by submesh. An empty place keeps the bake's.")] public Material[] materials = { };
        public ShadowCastingMode shadows = ShadowCastingMode.On;
        [Tooltip("Of a cell whose members are culled together and share a level of detail, in widths of the character.")]
        [Min(1)] public float cellSize = 16;

        /// <summary>A clip that plays once has reached its end.</summary>
        public event Action<Member> Finished;
        /// <summary>A clip that loops has started again.</summary>
        public event Action<Member> Looped;

        readonly List<Member> members = new List<Member>();
        readonly List<Member> enlisted = new List<Member>(); // `members`, as the last frame found it
        readonly List<Member> awake = new List<Member>();
        readonly List<Member> finished = new List<Member>(), looped = new List<Member>();
        readonly CrowdGrid grid = new CrowdGrid();
        [NonSerialized] bool listWasUsed, isSetOut;
        IEnumerator listWatch;
        (Matrix4x4, bool, bool, float) shown;

        /// <summary>Add and remove at will.</summary>
        public List<Member> Members
        {
            get
            {
                listWasUsed = true;
                return members;
            }
        }

        float Width => Mathf.Max(Mathf.Max(bake.Size.x, bake.Size.z), 0.01f);

        public Member Spawn(Vector3 position, Quaternion rotation, int clip = 0, float time = 0)
        {
            var placement = new Placement { position = position, rotation = rotation, scale = Vector3.one };
            var member = new Member { playback = new Playback(bake, clip, time), placement = placement };
            Members.Add(member);
            return member;
        }

        void Start() => SetOut();

        void OnValidate()
        {
            if (Application.isPlaying)
                return;
            Members.Clear();
            isSetOut = false;
        }

        void OnDisable()
        {
            foreach (Member member in enlisted)
                member.animation.LeaveClock();
        }

        void SetOut()
        {
            if (isSetOut || bake == null)
                return;
            isSetOut = true;
            Manifest manifest = bake.Manifest;
            float step = spacing * Width;
            int side = Mathf.CeilToInt(Mathf.Sqrt(count));
            for (int i = 0; i < count; i++)
            {
                int clip = i % manifest.clips.Length;
                float time = UnityEngine.Random.value * manifest.clips[clip].duration;
                var position = new Vector3(i % side * step, 0, i / side * step);
                Spawn(position, Quaternion.identity, clip, time).variant = i % manifest.variants.Length;
            }
        }

        void LateUpdate()
        {
            if (bake == null)
                return;
            SetOut();
            ShaderClock.Tick();
            if (!Application.isPlaying && animateInEditMode)
                ShaderClock.AskForEditorFrame();
            if (listWasUsed || members.Count != enlisted.Count || ListHasChanged())
                FollowList();

            var settings = (transform.localToWorldMatrix, applyRootMotion, Looped != null, cellSize);
            if (!settings.Equals(shown))
                enlisted.ForEach(member => member.animation.WakeBeforeFrame());
            shown = settings;
            foreach (CrowdBatch batch in grid.Batches)
                batch.WakeThoseDue();
            AdvanceThoseAwake();

            Camera eye = Application.isPlaying ? Camera.main : null;
            foreach (CrowdBatch batch in grid.Batches)
                batch.Draw(this, eye);
            // Last, so that a listener may do anything to the crowd.
            Raise(Finished, finished);
            Raise(Looped, looped);
        }

        // A script may have kept the list. An enumerator is the only thing that a List tells of a change.
        bool ListHasChanged()
        {
            try
            {
                listWatch?.Reset();
                return false;
            }
            catch (InvalidOperationException)
            {
                return true;
            }
        }

        void FollowList()
        {
            listWasUsed = false;
            listWatch = members.GetEnumerator();
            int same = 0;
            while (same < members.Count && same < enlisted.Count && members[same] == enlisted[same])
                same++;
            if (same == members.Count && same == enlisted.Count)
                return;
            List<Member> before = enlisted.GetRange(same, enlisted.Count - same);
            List<Member> after = members.GetRange(same, members.Count - same);
            var staying = new HashSet<Member>(after);
            foreach (Member member in before)
            {
                if (member.crowd == this && !staying.Contains(member))
                    Dismiss(member);
            }
            foreach (Member member in after)
            {
                if (member.crowd != this)
                    Enlist(member);
            }
            enlisted.RemoveRange(same, before.Count);
            enlisted.AddRange(after);
        }

        void Enlist(Member member)
        {
            if (member.crowd != this)
                member.crowd?.Dismiss(member);
            member.crowd = this;
            member.animation.woken = () => ListAwake(member);
            member.animation.LeaveClock();
            ListAwake(member);
        }

        void Dismiss(Member member)
        {
            member.animation.woken = null;
            member.animation.LeaveClock();
            grid.Remove(member);
            member.crowd = null;
            member.isListedAwake = false;
        }

        void ListAwake(Member member)
        {
            if (!member.isListedAwake)
                awake.Add(member);
            member.isListedAwake = true;
        }

        void AdvanceThoseAwake()
        {
            Matrix4x4 toWorld = transform.localToWorldMatrix;
            float cell = cellSize * Width * toWorld.MultiplyVector(Vector3.up).magnitude;
            finished.Clear();
            looped.Clear();
            int kept = 0;
            for (int i = 0; i < awake.Count; i++)
            {
                Member member = awake[i];
                if (member.crowd != this || !member.isListedAwake)
                    continue;
                Advance(member);
                grid.Put(member, toWorld * member.place.Matrix, cell);
                member.isListedAwake = member.animation.Alarm < 0;
                if (member.isListedAwake)
                    awake[kept++] = member;
            }
            awake.RemoveRange(kept, awake.Count - kept);
        }

        void Advance(Member member)
        {
            Playback playback = member.animation;
            if (!Application.isPlaying && !animateInEditMode)
                playback.LeaveClock();
            Placement travel = playback.FollowClock();
            if (applyRootMotion && Application.isPlaying && playback.HasRootMotion)
                member.place *= travel;
            else
                playback.SleepIfUnused(Looped != null);
            playback.TakeEvents(out bool hasFinished, out bool hasLooped);
            if (hasFinished)
                finished.Add(member);
            if (hasLooped)
                looped.Add(member);
        }

        static void Raise(Action<Member> listeners, List<Member> subjects)
        {
            for (int i = 0; listeners != null && i < subjects.Count; i++)
                listeners(subjects[i]);
        }
    }
}
