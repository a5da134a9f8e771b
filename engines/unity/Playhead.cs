using System;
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
        public Placement Advance(float seconds) => Advance(seconds, out int _);

        internal bool Finished => !loop && (speed < 0 ? time <= 0 : time >= clip.duration);

        internal Placement Advance(float seconds, out int laps)
        {
            Seek(time); // a script may have set it outside the clip, which is no travel
            float before = time;
            laps = Seek(before + seconds * speed);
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
        internal int Seek(double seconds)
        {
            bool wraps = loop && clip.duration > 0 && seconds != clip.duration;
            int laps = wraps ? (int)Math.Floor(seconds / clip.duration) : 0;
            time = Mathf.Clamp((float)(seconds - laps * (double)clip.duration), 0, clip.duration);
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
}
