using UnityEngine;
#if UNITY_EDITOR
using UnityEditor;
#endif

namespace Meshkiln__ID__
{
    /// <summary>The time by which the shader plays the characters that are asleep.</summary>
    /// <remarks>
    /// A float of game time is 8 ms coarse after a day. So the shader's clock starts again every period, and no character
    /// sleeps for more than half of one.
    /// </remarks>
    static class ShaderClock
    {
        const int Period = 512;
        static readonly int Property = Shader.PropertyToID("___ID__Clock");
        static int frame = -1;
        static int naps;

        public static double Now { get; private set; }
        public static double Before { get; private set; }
        public static float Delta => Application.isPlaying ? Time.deltaTime : 0;
        public static float Shown => (float)(Now % Period);

        /// <summary>They vary, so that a crowd does not wake all at once.</summary>
        public static double NextNap() => Period / 4.0 * (1 + (naps++ & 1023) / 1024.0);

        /// <summary>Every player and crowd calls this, and the first in a frame moves the clock.</summary>
        public static void Tick()
        {
            if (Application.isPlaying && frame == Time.frameCount)
                return;
            frame = Application.isPlaying ? Time.frameCount : -1;
            Before = Now;
            Now = Application.isPlaying ? Time.timeAsDouble : Time.realtimeSinceStartupAsDouble;
            Shader.SetGlobalVector(Property, new Vector4(Shown, (float)(Before % Period), Period, 0));
        }

        /// <summary>Outside play mode, Unity only updates a scene when something has changed.</summary>
        public static void AskForEditorFrame()
        {
#if UNITY_EDITOR
            EditorApplication.update -= QueueEditorFrame;
            EditorApplication.update += QueueEditorFrame;
#endif
        }

#if UNITY_EDITOR
        static void QueueEditorFrame()
        {
            EditorApplication.update -= QueueEditorFrame;
            EditorApplication.QueuePlayerLoopUpdate();
            SceneView.RepaintAll();
        }
#endif
    }
}
