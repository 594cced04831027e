using System;
using System.Linq;

namespace Mocap
{
    /// <summary>You, as someone in the world: your place, your channel, and what you say in writing.</summary>
    public sealed class Participant
    {
        public const int MaxChatLength = 500;

        const double PresenceInterval = 0.25;

        readonly MocapClient client;
        Presence presence;
        string sent;
        bool changed, returning;
        double nextPresence = double.NegativeInfinity;

        internal Participant(MocapClient client) => this.client = client;

        /// <summary>The gateway has told us our name, channel, muting and place.</summary>
        public event Action Changed;

        /// <summary>Go here. It is not raised on coming back from a lost connection.</summary>
        public event Action<Place> Placed;

        public event Action<Notice> Noticed;

        /// <summary>May be set at any time. It holds across reconnections.</summary>
        public Presence Presence
        {
            get => presence;
            set
            {
                returning &= value.Place == presence.Place;
                (presence, changed) = (value, true);
            }
        }

        /// <summary>May be an operator's choice rather than yours.</summary>
        public Channel Channel { get; private set; }

        public bool Muted { get; private set; }

        /// <summary>Null if you asked for none, if the house is full, or while disconnected.</summary>
        public Place? Place { get; private set; }

        /// <summary>Whether this connection has been told who we are.</summary>
        internal bool IsKnown { get; private set; }

        /// <summary>Sends a line of chat to your channel. It comes back as <see cref="World.Chatted"/>.</summary>
        /// <returns>False if it was not sent; unless it is blank, <see cref="Noticed"/> says why.</returns>
        public bool Say(string text)
        {
            if ((text = Invitation.Given(text)) == null) return false;
            if (text.Count(c => !char.IsLowSurrogate(c)) > MaxChatLength)
                return Decline("chat", $"a line has at most {MaxChatLength} characters");
            return client.TrySend(Json.Object(("type", "chat"), ("text", text))) || Decline("chat", "not connected");
        }

        /// <returns>False if not connected.</returns>
        public bool React(ReactionKind kind) => client.TrySend(Json.Object(("type", "react"), ("name", Wire.Word(kind))));

        internal bool Decline(string about, string message)
        {
            client.Later(() => Noticed?.Invoke(new Notice(about, message)));
            return false;
        }

        internal Json ForHello()
        {
            Json wanted = presence.ToJson();
            sent = wanted.ToString();
            return wanted.Members.Count > 0 ? wanted : null;
        }

        internal void Read(Json you)
        {
            Channel = Wire.Parse<Channel>(you["channel"]) ?? Channel.Default;
            IsKnown = true;
            Muted = you["muted"].AsBool();
            Place? before = Place;
            Json given = you["place"];
            Place = given.Kind == JsonKind.Object ? new Place(given, given["seated"].AsBool()) : (Place?)null;
            client.Later(() => Changed?.Invoke());
            if (!(Place is Place place)) return;
            if (!returning && !place.Equals(before)) client.Later(() => Placed?.Invoke(place));
            returning = false;
        }

        internal void Update(double now)
        {
            if (!changed || now < nextPresence) return;
            changed = false;
            nextPresence = now + PresenceInterval;
            string before = sent;
            Json wanted = ForHello() ?? Json.Object();
            if (sent != before) client.TrySend(wanted.With("type", "presence"));
        }

        internal void Interrupt()
        {
            returning |= Place != null;
            (Place, IsKnown) = (null, false);
        }

        internal void Leave() => (Place, Channel, Muted, returning) = (null, Channel.Default, false, false);
    }
}
