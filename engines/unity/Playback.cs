using System;
using UnityEngine;

namespace Meshkiln__ID__
{
    /// <summary>One character's animation: a clip, and the one that it is fading from.</summary>
    /// <remarks>
    /// Its player or crowd puts it to sleep when a frame has passed in which nothing used it. The shader then keeps its
    /// time. It wakes when any public member is used, or when its alarm is due.
    /// </remarks>
    public sealed class Playback
    {
        /// <summary>The shader's properties, in the order of <see cref="Vectors"/>.</summary>
        public static readonly string[] Properties = {
            "_MeshkilnCursor", "_MeshkilnOther", "_MeshkilnPreviousCursor", "_MeshkilnPreviousOther",
        };

        /// <summary>The last cursors, or while it sleeps what the shader finds them from.</summary>
        internal readonly Vector4[] shown = new Vector4[4];
        internal Action woken;

        readonly __ID__Bake bake;
        Playhead current, fading;
        float fade, fadeSeconds;
        double clock = double.NaN; // at which the playheads are right, if it is following the clock
        bool used, hearsLaps, hasFinished, hasLooped, finishWasHeard;

        public Playback(__ID__Bake bake, int clip = 0, float time = 0)
        {
            this.bake = bake;
            current.speed = 1;
            Play(clip);
            current.time = time;
            Advance(0);
            Advance(0); // so that the previous pose is this one
        }

        public Vector4[] Vectors => Wake().shown;
        /// <summary>Set its time, speed and loop at will.</summary>
        public ref Playhead Current => ref Wake().current;
        public bool Finished => Current.Finished;

        /// <summary>The clock at which it must wake; negative if it is awake.</summary>
        internal double Alarm { get; private set; } = -1;
        internal bool IsDue => Alarm >= 0 && Alarm <= ShaderClock.Now;
        internal bool HasRootMotion => current.clip.root_motion.translation.Length > 0;

        public void Play(string clip, float fadeSeconds = 0, bool? loop = null) => Play(bake.FindClip(clip), fadeSeconds, loop);

        /// <summary>Starts a clip. It loops if the bake says so, unless `loop` is given.</summary>
        public void Play(int clip, float fadeSeconds = 0, bool? loop = null)
        {
            Wake();
            // The shader blends two clips, so a fade that is cut short leaves from the one that shows more.
            if (fade <= 0.5f)
                fading = current;
            fade = fadeSeconds > 0 ? 1 : 0;
            this.fadeSeconds = fadeSeconds;
            current.clip = bake.Manifest.clips[clip];
            current.loop = loop ?? current.clip.loop;
            current.time = current.speed < 0 ? current.clip.duration : 0;
            finishWasHeard = false;
        }

        /// <summary>Call once a frame. Returns the root motion, in the character's own space.</summary>
        public Placement Advance(float seconds) => Wake().Step(seconds);

        public Placement Socket(string socket) => Socket(bake.FindSocket(socket));

        /// <summary>Where a socket is, in the character's own space.</summary>
        public Placement Socket(int socket)
        {
            Wake();
            Placement at = current.Sample(current.clip.sockets[socket]);
            return fade > 0 ? Placement.Mix(at, fading.Sample(fading.clip.sockets[socket]), fade) : at;
        }

        internal Playback Wake() => WakeAt(ShaderClock.Now);

        /// <summary>Wakes as it was in the last frame, so that this frame is played like any other.</summary>
        internal Playback WakeBeforeFrame() => WakeAt(ShaderClock.Before);

        internal Placement FollowClock(float? speed = null)
        {
            current.speed = speed ?? current.speed;
            float seconds = double.IsNaN(clock) ? ShaderClock.Delta : (float)(ShaderClock.Now - clock);
            clock = ShaderClock.Now;
            return Step(seconds);
        }

        /// <summary>Time that passes until it next follows the clock is not played.</summary>
        internal void LeaveClock() => Wake().clock = double.NaN;

        internal void SleepIfUnused(bool hearsLaps)
        {
            bool wasUsed = used;
            used = false;
            if (wasUsed || fade > 0 || !Application.isPlaying)
                return;
            this.hearsLaps = hearsLaps;
            Clip clip = current.clip;
            float speed = current.Finished || clip.duration == 0 ? 0 : current.speed;
            Alarm = clock + ShaderClock.NextNap();
            if (speed != 0 && (hearsLaps || !current.loop))
                Alarm = Math.Min(Alarm, clock + ((speed < 0 ? 0 : clip.duration) - current.time) / speed);
            int number = clip.steps.Length > 0 ? Array.IndexOf(bake.Manifest.clips, clip) : -1;
            shown[0] = shown[2] = new Vector4(clip.first_frame, clip.frame_count, clip.duration, current.loop && speed != 0 ? -1 : -2);
            shown[1] = shown[3] = new Vector4(current.time, speed, ShaderClock.Shown, number);
        }

        /// <summary>What has happened since the last call.</summary>
        internal void TakeEvents(out bool finished, out bool looped)
        {
            finished = hasFinished;
            looped = hasLooped;
            hasFinished = hasLooped = false;
        }

        Playback WakeAt(double time)
        {
            used = true;
            if (Alarm < 0)
                return this;
            Alarm = -1;
            time = Math.Max(time, clock);
            hasLooped |= current.Seek(current.time + (time - clock) * current.speed) != 0 && hearsLaps;
            clock = time;
            Step(0);
            Step(0); // so that the previous pose is this one
            woken?.Invoke();
            return this;
        }

        Placement Step(float seconds)
        {
            finishWasHeard &= current.Finished;
            Placement travel = current.Advance(seconds, out int laps);
            hasLooped |= laps != 0;
            hasFinished |= current.Finished && !finishWasHeard;
            finishWasHeard = current.Finished;
            if (fade > 0)
            {
                fade = Mathf.Clamp01(fade - seconds / fadeSeconds);
                travel = Placement.Mix(travel, fading.Advance(seconds), fade);
            }
            Vector3 cursor = current.Cursor;
            shown[2] = shown[0];
            shown[3] = shown[1];
            shown[0] = new Vector4(cursor.x, cursor.y, cursor.z, fade);
            shown[1] = fade > 0 ? fading.Cursor : cursor;
            return travel;
        }
    }
}
