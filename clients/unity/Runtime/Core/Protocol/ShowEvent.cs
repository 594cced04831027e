namespace Mocap
{
    /// <summary>Something that happened in the world, such as a shot or a basket.</summary>
    public sealed class ShowEvent
    {
        internal ShowEvent(Json message)
        {
            Stream = message["stream"].AsString();
            Sequence = (long)message["sequence"].AsNumber();
            Time = message["time"].AsNumber();
            Kind = message["kind"].AsString();
            Performer = message["performer"].AsString();
            Details = message["details"];
        }

        public string Stream { get; }
        public long Sequence { get; }

        /// <summary>Seconds since 1970 on the gateway's clock.</summary>
        public double Time { get; }

        public string Kind { get; }
        public string Performer { get; }
        public Json Details { get; }
    }

    /// <summary>A run of events that the gateway could not recover.</summary>
    public sealed class MissedEvents
    {
        internal MissedEvents(Json message)
        {
            Stream = message["stream"].AsString();
            First = (long)message["first"].AsNumber();
            Last = (long)message["last"].AsNumber();
        }

        public string Stream { get; }
        public long First { get; }
        public long Last { get; }
    }
}
