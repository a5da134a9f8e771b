using System.Collections.Generic;
using UnityEngine;

namespace Meshkiln__ID__
{
    /// <summary>Keeps the clock and the alarms for the players that have disabled themselves. The first one makes it.</summary>
    [AddComponentMenu("")]
    public sealed class __ID__Sleepers : MonoBehaviour
    {
        internal sealed class Nap
        {
            public __ID__Player player;
            public (double, long) alarm; // with a serial number, so that no two are equal
            public LinkedListNode<__ID__Player> turn;
        }

        static __ID__Sleepers instance;

        readonly SortedSet<Nap> naps = new SortedSet<Nap>(Comparer<Nap>.Create((a, b) => a.alarm.CompareTo(b.alarm)));
        readonly LinkedList<__ID__Player> withLods = new LinkedList<__ID__Player>();
        long serial;

        internal static Nap Add(__ID__Player player, double alarm)
        {
            if (instance == null)
            {
                instance = new GameObject("__ID__ sleepers").AddComponent<__ID__Sleepers>();
                DontDestroyOnLoad(instance.gameObject);
            }
            var nap = new Nap { player = player, alarm = (alarm, instance.serial++) };
            instance.naps.Add(nap);
            if (player.bake.HasLods)
                nap.turn = instance.withLods.AddLast(player);
            return nap;
        }

        internal static void Remove(Nap nap)
        {
            if (instance != null && instance.naps.Remove(nap) && nap.turn != null)
                instance.withLods.Remove(nap.turn);
        }

        void LateUpdate()
        {
            ShaderClock.Tick();
            while (naps.Count > 0 && naps.Min.alarm.Item1 <= ShaderClock.Now)
                naps.Min.player.Ring();

            for (int i = 0; i < withLods.Count; i += __ID__Player.FramesBetweenLodChecks)
            {
                LinkedListNode<__ID__Player> turn = withLods.First;
                withLods.RemoveFirst();
                withLods.AddLast(turn);
                turn.Value.Show();
            }
        }
    }
}
