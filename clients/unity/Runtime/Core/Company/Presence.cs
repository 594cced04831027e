namespace Mocap
{
    public enum PlaceKind { None, Seat, Spawn }

    /// <summary>Decides who hears your voice and chat. The default is your role's.</summary>
    public enum Channel { Default, Audience, Stage, Backstage }

    /// <summary>How you ask to be in the world. <see cref="Participant"/> holds what you were given.</summary>
    public struct Presence
    {
        /// <summary>Ignored if the invitation has a name.</summary>
        public string Name;

        /// <summary>One of the venue's avatars; null for none.</summary>
        public string Avatar;

        /// <summary>A spectator needs a place to have a body.</summary>
        public PlaceKind Place;

        /// <summary>A spectator has no choice.</summary>
        public Channel Channel;

        internal Json ToJson() => Json.Object(
            ("name", Invitation.Given(Name)),
            ("avatar", Invitation.Given(Avatar)),
            ("place", Place == PlaceKind.None ? null : Wire.Word(Place)),
            ("channel", Channel == Channel.Default ? null : Wire.Word(Channel))).WithoutNulls();
    }
}
