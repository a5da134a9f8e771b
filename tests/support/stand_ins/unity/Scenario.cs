// Plays the manifest on standard input, as test_engine_players.py describes, and prints what it sees.
using System;
using System.Linq;
using System.Reflection;
using MeshkilnKit;
using UnityEngine;

static class Scenario
{
    const BindingFlags Private = BindingFlags.Instance | BindingFlags.NonPublic;

    static void Send(object target, string message) => target.GetType().GetMethod(message, Private).Invoke(target, null);
    static void Set(object target, string field, object value) => target.GetType().GetField(field, Private).SetValue(target, value);
    static void Print(string name, params float[] values) => Console.WriteLine(name + " " + string.Join(" ", values.Select(v => FormattableString.Invariant($"{v:R}"))));
    static void Print(string name, Vector3 v) => Print(name, v.x, v.y, v.z);
    static void Print(string name, Vector4 v) => Print(name, v.x, v.y, v.z, v.w);

    static void Frame(MonoBehaviour component, double seconds)
    {
        Time.deltaTime = (float)seconds;
        Time.timeAsDouble += seconds;
        Time.realtimeSinceStartupAsDouble += seconds;
        Time.frameCount++;
        Recorded.draws.Clear();
        Recorded.uploads = 0;
        if (Recorded.added != null)
            Send(Recorded.added, "LateUpdate");
        if (component.enabled)
            Send(component, "LateUpdate");
    }

    static void Frames(MonoBehaviour component, int count, double seconds)
    {
        for (int i = 0; i < count; i++)
            Frame(component, seconds);
    }

    static void PrintVectors(string name, MaterialPropertyBlock block, int row = 0)
    {
        foreach (string property in new[] { "Cursor", "Other", "PreviousCursor", "Tint", "Custom" })
            Print(name + "." + property.Replace("PreviousCursor", "previous").ToLowerInvariant(), Recorded.blocks[block]["_Meshkiln" + property][row]);
        Print(name + ".clock", Recorded.global.x, Recorded.global.z);
    }

    static void Tick(KitPlayer player, string name, float seconds)
    {
        Frame(player, seconds);
        PrintVectors(name, Recorded.rendererBlock);
        Print(name + ".position", player.transform.position);
        Print(name + ".socket", player.attachments[0].prop.localPosition);
        Print(name + ".finished", player.Playback.Finished ? 1 : 0);
    }

    static void Main()
    {
        var bake = new KitBake();
        GameObject[] models = Enumerable.Range(0, 4).Select(i => new GameObject()).ToArray();
        Set(bake, "manifestFile", new TextAsset { text = Console.In.ReadToEnd() });
        Set(bake, "models", models);
        Set(bake, "textures", new Texture2D[10]);
        var player = new KitPlayer { bake = bake };
        player.attachments = new[] { new KitPlayer.Attachment { socket = "Hand", prop = new Transform() } };

        Tick(player, "start", 0.25f);
        Tick(player, "laps", 2);
        player.speed = -1;
        Tick(player, "back", 1.25f);
        player.speed = 1;
        player.Play("Jump", 1);
        Tick(player, "fading", 0.5f);
        Tick(player, "jumped", 0.25f);
        Tick(player, "over", 5);

        Camera.main = new Camera();
        Camera.main.transform.localPosition = new Vector3(0, 100, 0);
        player.variant = bake.FindVariant("armoured");
        Frame(player, 0);
        Mesh mesh = player.GetComponent<MeshFilter>().sharedMesh;
        Print("far.model", Array.FindIndex(models, m => m.GetComponentInChildren<MeshFilter>().sharedMesh == mesh));
        Print("far.min", mesh.bounds.min);
        Print("far.max", mesh.bounds.max);

        Camera.main = null;
        SleepAlone(bake, Environment.GetCommandLineArgs().Contains("disable"));
        SleepDisabled(bake);
        SleepInCrowd(bake);
        Cull(bake);
        Edit(bake);
    }

    static void SleepAlone(KitBake bake, bool disables)
    {
        var own = new Material();
        var player = new KitPlayer { bake = bake, applyRootMotion = false, materials = new[] { null, own }, disableWhileAsleep = disables };
        Frames(player, 3, 0.125);
        Frame(player, 0.25);
        Print("asleep.uploads", Recorded.uploads);
        Print("asleep.enabled", player.enabled ? 1 : 0);
        PrintVectors("asleep", Recorded.rendererBlock);
        Frames(player, 4320, 60);
        Frames(player, 3, 0.0625);
        PrintVectors("days", Recorded.rendererBlock);

        player.tint = new Color(1, 0, 0);
        player.opacity = 0.5f;
        player.custom.w = 7;
        if (disables)
            player.Wake();
        Frame(player, 0.0625);
        PrintVectors("touched", Recorded.rendererBlock);
        Material[] drawn = player.GetComponent<MeshRenderer>().sharedMaterials;
        Print("own.materials", drawn.Select(material => material == own ? 1f : 0).ToArray());

        int frame = 0;
        var ends = new System.Collections.Generic.List<float>();
        player.Looped += () => ends.Add(frame);
        player.onFinished.AddListener(() => ends.Add(-frame));
        for (frame = 1; frame <= 60; frame++)
        {
            if (frame == 21)
                player.Play("Jump");
            Frame(player, 0.09375);
        }
        Print("ends.frames", ends.ToArray());

        player.Play("Walk");
        Frames(player, 3, 0.125);
        if (disables)
            player.Wake();
        player.enabled = false;
        PrintVectors("disabled", Recorded.rendererBlock);
    }

    static void SleepDisabled(KitBake bake)
    {
        var player = new KitPlayer { bake = bake, applyRootMotion = false, disableWhileAsleep = true };
        Frames(player, 3, 0.125);
        Camera.main = new Camera();
        Camera.main.transform.localPosition = new Vector3(0, 100, 0);
        Frame(player, 0.125);
        Print("napping.lod", player.enabled ? 1 : 0, player.GetComponent<MeshFilter>().sharedMesh == bake.MeshOf(1) ? 1 : 0);
        Camera.main = null;

        var copy = new KitPlayer { bake = bake, enabled = false };
        Set(copy, "disabledItself", true);
        Send(copy, "Awake");
        Send(player, "OnDestroy");
        Frames(player, 2, 300);
        Print("napping.copy", copy.enabled ? 1 : 0);
        Print("napping.destroyed", Recorded.uploads);
    }

    static void SleepInCrowd(KitBake bake)
    {
        var crowd = new KitCrowd { bake = bake, count = 0, applyRootMotion = false };
        Send(crowd, "Start");
        var kept = crowd.Members;
        var members = Enumerable.Range(0, 2100).Select(i => crowd.Spawn(new Vector3(i / 100f, 0, 0), Quaternion.identity)).ToArray();
        Frames(crowd, 4, 0.125);
        Print("crowd.draws", Recorded.draws.Select(draw => (float)draw.matrices.Count).ToArray());
        Print("crowd.uploads", Recorded.uploads);
        PrintVectors("crowd", Recorded.draws[2].block, 53);

        members[2099].placement.position.y = 1;
        members[2099].tint = new Color(0, 1, 0);
        members[2099].playback.Current.speed = 2;
        kept.Remove(members[2046]);
        Frame(crowd, 0.125);
        Print("changed.uploads", Recorded.uploads);
        Print("changed.draws", Recorded.draws.Select(draw => (float)draw.matrices.Count).ToArray());
        Print("changed.position", Recorded.draws[2].matrices[0].MultiplyPoint3x4(Vector3.zero));
        PrintVectors("changed", Recorded.draws[2].block);

        crowd.Finished += member => crowd.Members.Remove(member);
        members[0].playback.Play("Jump");
        Frames(crowd, 15, 0.125);
        int before = crowd.Members.Count;
        Frames(crowd, 2, 0.125);
        Print("finished.members", before, Recorded.draws.Sum(draw => draw.matrices.Count));

        kept[1] = new KitCrowd.Member { playback = new Playback(bake), placement = Placement.Identity, variant = 1 };
        Frame(crowd, 0.125);
        Print("replaced.members", Recorded.draws.Sum(draw => draw.matrices.Count), Recorded.draws.Count(draw => draw.mesh == bake.MeshOf(2)));
    }

    static void Cull(KitBake bake)
    {
        var crowd = new KitCrowd { bake = bake, count = 0, materials = new[] { new Material() } };
        crowd.Spawn(Vector3.zero, Quaternion.identity);
        crowd.Spawn(new Vector3(500, 0, 0), Quaternion.identity);
        Camera.main = new Camera();
        LightmapSettings.lightProbes = new LightProbes();
        Frame(crowd, 0);
        Print("cells.models", Recorded.draws.Select(draw => draw.mesh == bake.MeshOf(0) ? 0f : 1).ToArray());
        Print("cells.own", Recorded.draws[0].material == crowd.materials[0] ? 1 : 0);
        Print("cells.probes", Recorded.draws.Select(draw => Recorded.blocks[draw.block]["unity_ProbesOcclusion"][0].x).ToArray());
    }

    static void Edit(KitBake bake)
    {
        Application.isPlaying = false;
        var player = new KitPlayer { bake = bake };
        Frames(player, 4, 0.125);
        UnityEditor.EditorApplication.update();
        PrintVectors("editor", Recorded.rendererBlock);
        Print("editor.position", player.transform.position);
        Print("editor.frames", Recorded.editorFrames);

        var crowd = new KitCrowd { bake = bake, count = 1 };
        Frames(crowd, 3, 0.125);
        PrintVectors("editor.crowd", Recorded.draws[0].block);
    }
}
