using System;

namespace Mocap
{
    /// <summary>The numbers that the wire protocol fixes.</summary>
    internal static class Wire
    {
        public const int Version = 1;
        public const int Slots = 4096;
        public const double TicksPerSecond = 1e4;

        /// <summary>Seconds without news after which a hand or a face relaxes.</summary>
        public const double DetailLifetime = 1.5;

        // The first byte of a binary message.
        public const byte State = 1;
        public const byte MaskedState = 2;
        public const byte Trackers = 3;
        public const byte Skeleton = 4;
        public const byte Acknowledgement = 5;
        public const byte Voice = 6;
        public const byte Picture = 7;
        public const byte Hands = 8;
        public const byte Face = 9;
        public const byte Move = 10;

        public static long Ticks(double time) => (long)Math.Round(time * TicksPerSecond);

        /// <summary>An enum's value, as JSON spells it.</summary>
        public static string Word<T>(T value) where T : Enum => Enum.IsDefined(typeof(T), value)
            ? value.ToString().ToLowerInvariant()
            : throw new ArgumentException($"{value} is not a {typeof(T).Name}");

        /// <returns>Null for a word that this version does not know.</returns>
        public static T? Parse<T>(Json word) where T : struct, Enum =>
            Enum.TryParse(word.AsString(), ignoreCase: true, out T value) ? value : (T?)null;
    }
}
