using System.Collections.Generic;
using System.Linq;

namespace Mocap
{
    /// <summary>The house and its rules. It is empty until the gateway has said.</summary>
    public sealed class Venue
    {
        internal Venue(Json fact)
        {
            Stage = fact["stage"].AsString();
            Avatars = fact["avatars"].AsStrings();
            Seats = fact["seats"].Items.Select(seat => new Place(seat, seated: true)).ToArray();
            Spawns = fact["spawns"].Items.Select(spawn => new Place(spawn, seated: false)).ToArray();
            AudienceSeenBy = fact["audience_seen_by"].AsString();
            AudienceMuted = fact["audience_muted"].AsBool();
            AllowsPictures = fact["pictures"].AsBool();
        }

        /// <summary>The name of the stage's asset, or "".</summary>
        public string Stage { get; }

        /// <summary>Those that a <see cref="Presence"/> may choose.</summary>
        public IReadOnlyList<string> Avatars { get; }

        public IReadOnlyList<Place> Seats { get; }
        public IReadOnlyList<Place> Spawns { get; }
        public string AudienceSeenBy { get; }
        public bool AudienceMuted { get; }
        public bool AllowsPictures { get; }
    }
}
