namespace Mocap
{
    /// <summary>The numbers that the wire protocol fixes.</summary>
    internal static class Wire
    {
        public const int Version = 1;
        public const int Slots = 4096;
        public const double TicksPerSecond = 1e4;

        // The first byte of a binary message.
        public const byte State = 1;
        public const byte MaskedState = 2;
        public const byte Trackers = 3;
        public const byte Skeleton = 4;
        public const byte Acknowledgement = 5;
    }
}
