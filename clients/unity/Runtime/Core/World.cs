using System;
using System.Collections.Generic;

namespace Mocap
{
    /// <summary>What a client knows of the show: who is there, the facts, and each event.</summary>
    public sealed class World
    {
        readonly Dictionary<int, Subject> roster = new Dictionary<int, Subject>();
        readonly List<Subject> subjects = new List<Subject>();
        readonly Dictionary<string, Json> facts = new Dictionary<string, Json>();
        readonly StateDecoder decoder;
        readonly Traffic traffic;
        readonly Queue<Action> notices;
        EventLedger ledger = new EventLedger();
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
        public event Action<Subject> Left;

        /// <summary>Each event once and in order, even across a reconnection.</summary>
        public event Action<ShowEvent> Happened;

        public event Action<MissedEvents> Missed;

        /// <summary>A key, such as "score/basketball", and its new value.</summary>
        public event Action<string, Json> FactChanged;

        public string Name { get; private set; } = "";

        /// <summary>Everyone and everything that has a pose.</summary>
        public IReadOnlyList<Subject> Subjects => subjects;

        public IReadOnlyDictionary<string, Json> Facts => facts;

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
        public Subject Find(string name)
        {
            foreach (Subject subject in subjects)
            {
                if (subject.Name == name) return subject;
            }
            return null;
        }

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
                    facts[key] = message["value"];
                    notices.Enqueue(() => FactChanged?.Invoke(key, message["value"]));
                    return true;
                case "event":
                    var happened = new ShowEvent(message);
                    if (ledger.Accept(happened.Stream, happened.Sequence))
                        notices.Enqueue(() => Happened?.Invoke(happened));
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

        internal void Play(double now)
        {
            foreach (Subject subject in subjects) subject.Time = subject.Buffer.Sample(now, subject.Pose);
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
            string name = entry["name"].AsString();
            if (!subject.Buffer.IsEmpty && name != subject.Name)
                notices.Enqueue(() => Renamed?.Invoke(subject));
            subject.Name = name;
            subject.Kind = entry["kind"].AsString();
            subject.Size = (float)entry["size"].AsNumber();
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
