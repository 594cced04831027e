using System;
using System.Collections.Generic;
using System.Linq;

namespace Mocap
{
    /// <summary>What a client knows of the show: who is there, the facts, and each event.</summary>
    public sealed class World
    {
        readonly Dictionary<int, Subject> roster = new Dictionary<int, Subject>();
        readonly List<Subject> subjects = new List<Subject>();
        readonly Dictionary<string, Json> facts = new Dictionary<string, Json>();
        readonly NamedReader named = new NamedReader();
        readonly StateDecoder decoder;
        readonly Traffic traffic;
        readonly Queue<Action> notices;
        EventLedger ledger = new EventLedger();
        Prop[] props = Array.Empty<Prop>();
        double arrival, gatewayArrival;

        internal World(Traffic traffic, Queue<Action> notices)
        {
            this.traffic = traffic;
            this.notices = notices;
            decoder = new StateDecoder(Show);
        }

        /// <summary>A subject's first pose is ready.</summary>
        public event Action<Subject> Appeared;

        public event Action<Subject> Renamed;

        /// <summary>A performer has another avatar, or has joined or left the audience.</summary>
        public event Action<Subject> Restyled;

        public event Action<Subject> Left;

        /// <summary>Each event once and in order, even across a reconnection.</summary>
        public event Action<ShowEvent> Happened;

        public event Action<MissedEvents> Missed;

        /// <summary>Raised after <see cref="Happened"/>, for the events that are chat. Your own lines come too.</summary>
        public event Action<ChatLine> Chatted;

        public event Action<Reaction> Reacted;

        public event Action<bool> RecordingChanged;

        /// <summary>A key, such as "score/basketball", and its new value.</summary>
        public event Action<string, Json> FactChanged;

        public string Name { get; private set; } = "";

        /// <summary>Everyone and everything that has a pose.</summary>
        public IReadOnlyList<Subject> Subjects => subjects;

        public IReadOnlyDictionary<string, Json> Facts => facts;

        public Venue Venue { get; private set; } = new Venue(Json.Null);

        /// <summary>Everyone must be shown this. It stays as it was while the connection is down.</summary>
        public bool IsRecording { get; private set; }

        /// <summary>The names of the blend shapes that <see cref="Face.Weights"/> holds.</summary>
        public IReadOnlyList<string> Shapes { get; private set; } = Array.Empty<string>();

        public IReadOnlyList<Prop> Props => props;

        public int PerformerCount
        {
            get
            {
                int count = 0;
                foreach (Subject subject in subjects) count += subject.IsPerformer ? 1 : 0;
                return count;
            }
        }

        internal Json Seen => ledger.Seen;

        /// <returns>The subject with this name, or null.</returns>
        public Subject Find(string name) => FindPerformer(name) ?? FindObject(name);

        /// <returns>What the show says of the prop with this name, or null.</returns>
        public Prop FindProp(string name)
        {
            foreach (Prop prop in props)
            {
                if (prop.Name == name) return prop;
            }
            return null;
        }

        /// <returns>The name of the nearest prop that can be held and whose surface is within reach, or null.</returns>
        public string PropNear(Vec3 point, float reach, Func<Prop, bool> wanted = null) => (
            from prop in props
            where prop.HeldBy != "nobody" && (wanted == null || wanted(prop))
            let subject = FindObject(prop.Name)
            where subject != null
            let distance = (subject.Pose.Positions[0] - point).Length - subject.Size / 2
            where distance <= reach
            orderby distance
            select prop.Name).FirstOrDefault();

        /// <returns>The performers whose heads are within range and 60° of a unit direction, nearest first.</returns>
        public IEnumerable<string> InView(Vec3 eye, Vec3 direction, float range) =>
            from subject in subjects
            where subject.IsPerformer
            let toward = subject.Head - eye
            where toward.Length <= range && Vec3.Dot(toward, direction) > toward.Length / 2
            orderby toward.Length
            select subject.Name;

        internal Subject FindPerformer(string name) => Find(name, performer: true);

        internal Subject FindObject(string name) => Find(name, performer: false);

        internal void Welcome(Json message)
        {
            Clear();
            Name = message["world"].AsString();
            ledger.Welcome(message["seen"]);
        }

        internal void ForgetEvents() => ledger = new EventLedger();

        internal void Clear()
        {
            foreach (int slot in new List<int>(roster.Keys)) Remove(slot);
            decoder.ForgetAll();
            facts.Clear();
            (props, Shapes, Venue) = (Array.Empty<Prop>(), Array.Empty<string>(), new Venue(Json.Null));
        }

        internal void SetRecording(bool on)
        {
            if (on != IsRecording) notices.Enqueue(() => RecordingChanged?.Invoke(on));
            IsRecording = on;
        }

        /// <returns>False if the message is not about the world.</returns>
        internal bool Read(Json message)
        {
            switch (message["type"].AsString())
            {
                case "roster":
                    foreach (Json slot in message["removed"].Items) Remove(SlotNumber(slot));
                    foreach (Json entry in message["added"].Items) Add(entry);
                    return true;
                case "fact":
                    string key = message["key"].AsString();
                    Learn(key, message["value"]);
                    notices.Enqueue(() => FactChanged?.Invoke(key, message["value"]));
                    return true;
                case "event":
                    var happened = new ShowEvent(message);
                    if (ledger.Accept(happened.Stream, happened.Sequence)) Announce(happened);
                    return true;
                case "missed":
                    var missed = new MissedEvents(message);
                    if (ledger.Accept(missed.Stream, missed.Last))
                        notices.Enqueue(() => Missed?.Invoke(missed));
                    return true;
                default:
                    return false;
            }
        }

        /// <returns>The ticks to acknowledge.</returns>
        internal long ReadState(byte[] data, int length, double arrival, double clockOffset)
        {
            this.arrival = arrival;
            gatewayArrival = arrival + clockOffset;
            return decoder.Decode(data, length);
        }

        internal void ReadDetail(in Incoming incoming, double arrived)
        {
            NamedMessage message = named.Read(incoming);
            Subject whose = FindPerformer(message.Name);
            if (message.Kind == Wire.Hands) Hand.Read(message, arrived, whose?.LeftHand, whose?.RightHand);
            if (message.Kind == Wire.Face) Face.Read(message, arrived, whose?.Face);
        }

        internal void Play(double now)
        {
            foreach (Subject subject in subjects) subject.Play(now);
            // A prop stays in the hand of someone whose body is waiting for their voice.
            foreach (Prop prop in props)
            {
                if (prop.Holder != "" && FindPerformer(prop.Holder) is Subject holder)
                    FindObject(prop.Name)?.Buffer.WaitFor(now - holder.Time);
            }
        }

        Subject Find(string name, bool performer)
        {
            foreach (Subject subject in subjects)
            {
                if (subject.Name == name && subject.IsPerformer == performer) return subject;
            }
            return null;
        }

        void Learn(string key, Json value)
        {
            facts[key] = value;
            if (key == "venue") Venue = new Venue(value);
            if (key == "shapes") Shapes = value.AsStrings();
            if (key == "props") props = value.Items.Select(prop => new Prop(prop)).ToArray();
            if (key == "recording") SetRecording(value["on"].AsBool());
        }

        void Announce(ShowEvent what)
        {
            notices.Enqueue(() => Happened?.Invoke(what));
            if (what.Kind == "chat") notices.Enqueue(() => Chatted?.Invoke(new ChatLine(what)));
            if (what.Kind == "reaction" && Wire.Parse<ReactionKind>(what.Details["name"]) is ReactionKind kind)
                notices.Enqueue(() => Reacted?.Invoke(new Reaction(kind, what.Details)));
        }

        void Show(PoseRecord record)
        {
            if (!roster.TryGetValue(record.Slot, out Subject subject)) return;
            if (subject.Buffer.IsEmpty) Introduce(subject);
            subject.Buffer.Add(record, arrival);
            traffic.CountFrame(gatewayArrival - record.Time);
        }

        // Apart from Show, because a method that holds a closure allocates on every call.
        void Introduce(Subject subject)
        {
            subjects.Add(subject);
            notices.Enqueue(() => Appeared?.Invoke(subject));
        }

        void Add(Json entry)
        {
            int slot = SlotNumber(entry["slot"]);
            if (!roster.TryGetValue(slot, out Subject subject)) roster[slot] = subject = new Subject();
            string name = entry["name"].AsString(), avatar = entry["avatar"].AsString();
            bool audience = entry["audience"].AsBool();
            if (!subject.Buffer.IsEmpty && name != subject.Name)
                notices.Enqueue(() => Renamed?.Invoke(subject));
            else if (!subject.Buffer.IsEmpty && (avatar, audience) != (subject.Avatar, subject.IsAudience))
                notices.Enqueue(() => Restyled?.Invoke(subject));
            (subject.Name, subject.Avatar, subject.IsAudience) = (name, avatar, audience);
            subject.Kind = entry["kind"].AsString();
            subject.RosterSize = (float)entry["size"].AsNumber();
        }

        void Remove(int slot)
        {
            decoder.Forget(slot);
            if (!roster.TryGetValue(slot, out Subject subject)) return;
            roster.Remove(slot);
            if (subjects.Remove(subject)) notices.Enqueue(() => Left?.Invoke(subject));
        }

        static int SlotNumber(Json value)
        {
            double slot = value.AsNumber(-1);
            return slot >= 0 && slot < Wire.Slots
                ? (int)slot
                : throw new FormatException("the roster names a slot that is out of range");
        }
    }
}
