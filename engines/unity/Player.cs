using System;
using UnityEngine;
using UnityEngine.Events;

namespace Meshkiln__ID__
{
    /// <summary>Plays the bake on one GameObject. Unity draws all those with the same mesh as instances.</summary>
    [ExecuteAlways, RequireComponent(typeof(MeshFilter), typeof(MeshRenderer))]
    public sealed class __ID__Player : MonoBehaviour
    {
        [Serializable]
        public struct Attachment
        {
            public string socket;
            [Tooltip("A child of this object.")] public Transform prop;
        }

        internal const int FramesBetweenLodChecks = 8; // while asleep

        public __ID__Bake bake;
        [Tooltip("The clip to start with; empty for the first.")] public string clip = "";
        public float startTime;
        public float speed = 1;
        public bool playOnce;
        public bool applyRootMotion = true;
        public bool animateInEditMode = true;
        [Tooltip("Saves its LateUpdate. A script that sets one of these fields must then call Wake.")]
        public bool disableWhileAsleep;
        [Tooltip("An outfit, by its place in the manifest.")] public int variant;
        [ColorUsage(false)] public Color tint = Color.white;
        [Range(0, 1)] public float opacity = 1;
        [Tooltip("For a shader of your own.")] public Vector4 custom;
        [Tooltip("Replaces all the bake's materials.")] public Material material;
        [Tooltip("Replace them by submesh. An empty place keeps the bake's.")] public Material[] materials = { };
        public Attachment[] attachments = { };
        [Tooltip("A clip that plays once has reached its end.")] public UnityEvent onFinished = new UnityEvent();

        /// <summary>A clip that loops has started again.</summary>
        public event Action Looped
        {
            add
            {
                lapListeners += value;
                Wake();
            }
            remove => lapListeners -= value;
        }

        [SerializeField, HideInInspector] bool disabledItself; // which Instantiate copies, along with `enabled`
        __ID__Sleepers.Nap nap;
        int rungInFrame = -1;
        Action lapListeners;
        Playback playback;
        MaterialPropertyBlock properties;
        int shownModel = -1;
        int framesAsleep;
        // What it last showed. Scripts and animations set the fields with no notice, so a sleeper compares them.
        (float, int, Color, float, Vector4, bool, bool) shown;

        (float, int, Color, float, Vector4, bool, bool) Settings =>
            (speed, variant, tint, opacity, custom, applyRootMotion, lapListeners != null);

        public Playback Playback
        {
            get
            {
                if (playback == null)
                {
                    playback = new Playback(bake, string.IsNullOrEmpty(clip) ? 0 : bake.FindClip(clip), startTime);
                    playback.Current.loop &= !playOnce;
                    playback.woken = EndNap;
                }
                return playback;
            }
        }

        public void Play(string clip, float fadeSeconds = 0, bool? loop = null)
        {
            Playback.Current.speed = speed;
            playback.Play(clip, fadeSeconds, loop);
        }

        /// <summary>Call after a script has changed `material` or `materials`.</summary>
        public void RefreshMaterials()
        {
            shownModel = -1;
            Wake();
        }

        /// <summary>With `disableWhileAsleep`, call after setting a field, and before disabling it yourself.</summary>
        public void Wake() => playback?.Wake();

        /// <summary>Its alarm is due. Unity may or may not call a LateUpdate that is enabled this late in the frame.</summary>
        internal void Ring()
        {
            EndNap();
            if (!gameObject.activeInHierarchy)
            {
                playback.LeaveClock();
                return;
            }
            LateUpdate();
            rungInFrame = Time.frameCount;
        }

        void Awake() => EndNap();

        void OnEnable()
        {
            if (disabledItself) // and a script has enabled it
                Wake();
        }

        void OnDestroy() => LeaveSleepers();

        void OnValidate()
        {
            RefreshMaterials();
            if (!Application.isPlaying)
                playback = null;
        }

        // The renderer may stay on, and must then hold its pose.
        void OnDisable()
        {
            if (playback == null || disabledItself)
                return;
            playback.LeaveClock();
            Upload();
        }

        void LateUpdate()
        {
            if (bake == null || rungInFrame == Time.frameCount)
                return;
            ShaderClock.Tick();
            if (Playback.IsDue || attachments.Length > 0 || !Settings.Equals(shown))
            {
                shown = Settings;
                playback.WakeBeforeFrame();
            }
            if (playback.Alarm < 0)
                Advance();
            else if (++framesAsleep % FramesBetweenLodChecks == 0 && bake.HasLods)
                Show();
        }

        void Advance()
        {
            if (!Application.isPlaying && animateInEditMode)
                ShaderClock.AskForEditorFrame();
            else if (!Application.isPlaying)
                playback.LeaveClock();
            Placement travel = playback.FollowClock(speed);
            bool travels = applyRootMotion && Application.isPlaying && playback.HasRootMotion;
            if (travels)
                transform.SetPositionAndRotation(transform.TransformPoint(travel.position), transform.rotation * travel.rotation);
            foreach (Attachment attachment in attachments)
                Attach(attachment);
            if (!travels && attachments.Length == 0)
                playback.SleepIfUnused(lapListeners != null);
            Show();
            Upload();
            if (disableWhileAsleep && playback.Alarm > ShaderClock.Now)
                BeginNap();

            playback.TakeEvents(out bool finished, out bool looped);
            if (finished && Application.isPlaying)
                onFinished.Invoke();
            if (looped)
                lapListeners?.Invoke();
        }

        void BeginNap()
        {
            nap = __ID__Sleepers.Add(this, playback.Alarm);
            disabledItself = true;
            enabled = false;
        }

        void EndNap()
        {
            LeaveSleepers();
            if (!disabledItself)
                return;
            disabledItself = false;
            enabled = true;
        }

        void LeaveSleepers()
        {
            if (nap != null)
                __ID__Sleepers.Remove(nap);
            nap = null;
        }

        void Attach(Attachment attachment)
        {
            if (attachment.prop == null)
                return;
            Placement at = playback.Socket(attachment.socket);
            attachment.prop.localPosition = at.position;
            attachment.prop.localRotation = at.rotation;
            attachment.prop.localScale = at.scale;
        }

        internal void Show()
        {
            int model = bake.ChooseModel(variant, transform.localToWorldMatrix, Application.isPlaying ? Camera.main : null);
            if (model == shownModel)
                return;
            shownModel = model;
            var chosen = new Material[bake.MaterialsOf(model).Length];
            for (int submesh = 0; submesh < chosen.Length; submesh++)
                chosen[submesh] = bake.ChooseMaterial(model, submesh, materials, material);
            GetComponent<MeshFilter>().sharedMesh = bake.MeshOf(model);
            GetComponent<MeshRenderer>().sharedMaterials = chosen;
        }

        void Upload()
        {
            properties = properties ?? new MaterialPropertyBlock();
            for (int i = 0; i < Playback.Properties.Length; i++)
                properties.SetVector(Playback.Properties[i], playback.shown[i]);
            properties.SetVector(CharacterLook.Tint, CharacterLook.Pack(tint, opacity));
            properties.SetVector(CharacterLook.Custom, custom);
            GetComponent<MeshRenderer>().SetPropertyBlock(properties);
        }
    }
}
