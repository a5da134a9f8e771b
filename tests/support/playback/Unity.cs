// Drives the Unity kit's Playback, as playback_cases.py describes.
using System;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Reflection;
using MeshkilnKit;
using UnityEngine;

static class Driver
{
    static void Set(object target, string field, object value) =>
        target.GetType().GetField(field, BindingFlags.Instance | BindingFlags.NonPublic).SetValue(target, value);

    static float[] OriginAndZ(Placement place)
    {
        Vector3 origin = place.position, z = place.Matrix.MultiplyVector(new Vector3(0, 0, 1));
        return new[] { origin.x, origin.y, origin.z, z.x, z.y, z.z };
    }

    static void PrintState(Playback playback, Placement place)
    {
        Vector4 cursor = playback.Vectors[0], other = playback.Vectors[1];
        float[] state = {
            playback.Current.time, cursor.x, cursor.y, cursor.z, other.x, other.y, other.z, cursor.w, playback.Finished ? 1 : 0,
        };
        var numbers = state.Concat(OriginAndZ(place)).Concat(OriginAndZ(playback.Socket(0)));
        Console.WriteLine("state " + string.Join(" ", numbers.Select(number => FormattableString.Invariant($"{number:R}"))));
    }

    static void Main(string[] files)
    {
        var bake = new KitBake();
        Set(bake, "manifestFile", new TextAsset { text = File.ReadAllText(files[0]) });
        Set(bake, "models", new[] { new GameObject() });
        Set(bake, "textures", new Texture2D[10]);
        Playback playback = null;
        Placement place = Placement.Identity;
        foreach (string[] words in File.ReadLines(files[1]).Select(line => line.Split(' ')))
        {
            float[] values = words.Skip(1).Select(word => float.Parse(word, CultureInfo.InvariantCulture)).ToArray();
            switch (words[0])
            {
                case "new": playback = new Playback(bake); place = Placement.Identity; break;
                case "speed": playback.Current.speed = values[0]; break;
                case "play": playback.Play((int)values[0], values[1]); break;
                case "loop": playback.Current.loop = values[0] > 0; break;
                case "time": playback.Current.time = values[0]; break;
                case "advance": place *= playback.Advance(values[0]); PrintState(playback, place); break;
            }
        }
    }
}
