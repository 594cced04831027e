namespace Mocap
{
    /// <summary>Why a connection ended.</summary>
    public sealed class Disconnection
    {
        /// <summary>The network failed, or the gateway never answered.</summary>
        public const int Dropped = 1006;

        /// <summary>The gateway sent something that could not be read.</summary>
        public const int Unreadable = 1007;

        public const int TooLarge = 1009;
        public const int BadMessage = 4400;
        public const int BadToken = 4401;
        public const int Forbidden = 4403;
        public const int NoSuchWorld = 4404;
        public const int TooSlow = 4408;
        public const int Replaced = 4409;
        public const int Busy = 4429;

        internal Disconnection(int code, string reason)
        {
            Code = code;
            Reason = string.IsNullOrEmpty(reason) ? "the connection closed" : reason;
        }

        /// <summary>The WebSocket close code.</summary>
        public int Code { get; }

        public string Reason { get; }

        /// <summary>Trying again would not help, so the client has stopped.</summary>
        public bool IsFinal =>
            Code is TooLarge or BadMessage or BadToken or Forbidden or NoSuchWorld or Replaced;

        public override string ToString() => $"{Reason} ({Code})";
    }
}
