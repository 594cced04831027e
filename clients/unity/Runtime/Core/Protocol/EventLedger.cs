using System.Collections.Generic;
using System.Linq;

namespace Mocap
{
    /// <summary>How far each stream of events has got, so that each event is raised once.</summary>
    internal sealed class EventLedger
    {
        const int MaxStreams = 256;

        /// <summary>The stream heard from longest ago comes first.</summary>
        readonly List<(string Stream, long Sequence)> streams = new List<(string, long)>();
        bool started;

        /// <summary>The <c>seen</c> of a hello: null until a first welcome.</summary>
        public Json Seen => started
            ? Json.Object(streams.Select(held => (held.Stream, (Json)held.Sequence)).ToArray())
            : Json.Null;

        /// <summary>Only the first welcome counts: a later one would hide what was missed.</summary>
        public void Welcome(Json seen)
        {
            if (started) return;
            started = true;
            foreach (var stream in seen.Members) Accept(stream.Key, (long)stream.Value.AsNumber());
        }

        /// <returns>False for a repeat.</returns>
        public bool Accept(string stream, long sequence)
        {
            int index = streams.FindLastIndex(held => held.Stream == stream);
            if (index >= 0 && sequence <= streams[index].Sequence) return false;
            if (index >= 0) streams.RemoveAt(index);
            else if (streams.Count == MaxStreams) streams.RemoveAt(0);
            streams.Add((stream, sequence));
            return true;
        }
    }
}
