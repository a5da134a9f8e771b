using UnityEngine;

namespace Meshkiln__ID__
{
    /// <summary>Scales, rotates, then translates.</summary>
    public struct Placement
    {
        public Vector3 position, scale;
        public Quaternion rotation;

        public static readonly Placement Identity = new Placement { rotation = Quaternion.identity, scale = Vector3.one };

        public Matrix4x4 Matrix => Matrix4x4.TRS(position, rotation, scale);

        // These two are for root motion, where only the left side has a scale.
        public static Placement operator *(Placement a, Placement b) => new Placement {
            position = a.position + a.rotation * Vector3.Scale(a.scale, b.position),
            rotation = (a.rotation * b.rotation).normalized,
            scale = a.scale,
        };

        internal Placement Inverse()
        {
            Quaternion back = Quaternion.Inverse(rotation);
            return new Placement { position = back * -position, rotation = back, scale = Vector3.one };
        }

        internal static Placement Mix(Placement a, Placement b, float t) => new Placement {
            position = Vector3.Lerp(a.position, b.position, t),
            rotation = Quaternion.Lerp(a.rotation, b.rotation, t),
            scale = Vector3.Lerp(a.scale, b.scale, t),
        };

        internal static Vector3 VectorAt(float[] v, int i) => new Vector3(v[3 * i], v[3 * i + 1], v[3 * i + 2]);

        internal static Placement At(Track track, int i)
        {
            Placement at = Identity;
            float[] r = track.rotation;
            if (track.translation.Length > 0)
                at.position = VectorAt(track.translation, i);
            if (r.Length > 0)
                at.rotation = new Quaternion(r[4 * i], r[4 * i + 1], r[4 * i + 2], r[4 * i + 3]);
            if (track.scale.Length > 0)
                at.scale = VectorAt(track.scale, i);
            return at;
        }
    }

    /// <summary>A place in one clip.</summary>
    public struct Playhead
    {
        public Clip clip;
        public float time, speed;
        public bool loop;

        /// <summary>Frame a, frame b and the share of b, as the shader takes them.</summary>
        public Vector3 Cursor => FramesAt(time) + new Vector3(clip.first_frame, clip.first_frame, 0);

        public Placement Sample(Track track) => SampleAt(track, time);

        /// <summary>Returns the root motion on the way, in the space where it began.</summary>
        public Placement Advance(float seconds)
        {
            Seek(time); // a script may have set it outside the clip, which is no travel
            float before = time;
            int laps = Seek(before + seconds * speed);
            Track root = clip.root_motion;
            if (root.translation.Length == 0)
                return Placement.Identity;

            Placement travel = SampleAt(root, before).Inverse();
            Placement lap = Placement.At(root, clip.frame_count - 1) * Placement.At(root, 0).Inverse();
            for (int i = 0; i < Mathf.Abs(laps); i++)
                travel *= laps > 0 ? lap : lap.Inverse();
            return travel * Sample(root);
        }

        // Returns how many times the time wrapped. The duration itself is the last frame, even in a loop.
        int Seek(float seconds)
        {
            bool wraps = loop && clip.duration > 0 && seconds != clip.duration;
            int laps = wraps ? Mathf.FloorToInt(seconds / clip.duration) : 0;
            time = Mathf.Clamp(seconds - laps * clip.duration, 0, clip.duration);
            return laps;
        }

        Vector3 FramesAt(float seconds)
        {
            int last = clip.frame_count - 1;
            float x = clip.duration > 0 ? Mathf.Clamp01(seconds / clip.duration) * last : 0;
            int frame = Mathf.Min((int)x, Mathf.Max(last - 1, 0));
            float blend = x - frame;
            foreach (Step step in clip.steps)
            {
                if (step.frame == frame)
                    blend = seconds < step.time ? 0 : 1;
            }
            return new Vector3(frame, Mathf.Min(frame + 1, last), blend);
        }

        Placement SampleAt(Track track, float seconds)
        {
            Vector3 at = FramesAt(seconds);
            return Placement.Mix(Placement.At(track, (int)at.x), Placement.At(track, (int)at.y), at.z);
        }
    }

    /// <summary>One character's animation: a clip, and the one that it is fading from.</summary>
    public sealed class Playback
    {
        /// <summary>The shader's properties, in the order of <see cref="Vectors"/>.</summary>
        public static readonly string[] Properties = {
            "_MeshkilnCursor", "_MeshkilnOther", "_MeshkilnPreviousCursor", "_MeshkilnPreviousOther",
        };

        public readonly Vector4[] Vectors = new Vector4[4];
        /// <summary>Set its time, speed and loop at will.</summary>
        public Playhead Current;

        readonly __ID__Bake bake;
        Playhead fading;
        float fade, fadeSeconds;

        public Playback(__ID__Bake bake, int clip = 0, float time = 0)
        {
            this.bake = bake;
            Current.speed = 1;
            Play(clip);
            Current.time = time;
            Advance(0);
            Advance(0); // so that the previous pose is this one
        }

        public bool Finished => !Current.loop && (Current.speed < 0 ? Current.time <= 0 : Current.time >= Current.clip.duration);

        public void Play(string clip, float fadeSeconds = 0, bool? loop = null) => Play(bake.FindClip(clip), fadeSeconds, loop);

        /// <summary>Starts a clip. It loops if the bake says so, unless `loop` is given.</summary>
        public void Play(int clip, float fadeSeconds = 0, bool? loop = null)
        {
            // The shader blends two clips, so a fade that is cut short leaves from the one that shows more.
            if (fade <= 0.5f)
                fading = Current;
            fade = fadeSeconds > 0 ? 1 : 0;
            this.fadeSeconds = fadeSeconds;
            Current.clip = bake.Manifest.clips[clip];
            Current.loop = loop ?? Current.clip.loop;
            Current.time = Current.speed < 0 ? Current.clip.duration : 0;
        }

        /// <summary>Call once a frame. Returns the root motion, in the character's own space.</summary>
        public Placement Advance(float seconds)
        {
            Placement travel = Current.Advance(seconds);
            if (fade > 0)
            {
                fade = Mathf.Clamp01(fade - seconds / fadeSeconds);
                travel = Placement.Mix(travel, fading.Advance(seconds), fade);
            }
            Vector3 cursor = Current.Cursor;
            Vectors[2] = Vectors[0];
            Vectors[3] = Vectors[1];
            Vectors[0] = new Vector4(cursor.x, cursor.y, cursor.z, fade);
            Vectors[1] = fade > 0 ? fading.Cursor : cursor;
            return travel;
        }

        public Placement Socket(string socket) => Socket(bake.FindSocket(socket));

        /// <summary>Where a socket is, in the character's own space.</summary>
        public Placement Socket(int socket)
        {
            Placement at = Current.Sample(Current.clip.sockets[socket]);
            return fade > 0 ? Placement.Mix(at, fading.Sample(fading.clip.sockets[socket]), fade) : at;
        }
    }
}
