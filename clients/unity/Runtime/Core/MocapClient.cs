using System;
using System.Collections.Generic;
using System.Text;

namespace Mocap
{
    public enum ClientState { Stopped, Connecting, Connected, WaitingToRetry }

    /// <summary>
    /// Joins a show and stays joined. Call <see cref="Update"/> every frame, and use it from that
    /// thread alone. Events are raised at the end of Update, once every pose is in place.
    /// </summary>
    public sealed class MocapClient : IDisposable
    {
        const double AcknowledgeInterval = 0.1, InterestInterval = 0.25, BodyInterval = 1.0 / 240;
        const double AudienceBodyInterval = 1.0 / 30;
        const double MaxSilence = 6;

        /// <summary>A longer frame is our own pause, and says nothing about the gateway.</summary>
        const double LongestFrame = 0.5;

        /// <summary>With this many bytes unsent, a new pose would only arrive stale.</summary>
        const int MaxBacklog = 4096;

        const int ThreePoints =
            1 << (int)RigJoint.Head | 1 << (int)RigJoint.LeftHand | 1 << (int)RigJoint.RightHand;

        readonly Queue<Action> notices = new Queue<Action>();
        readonly GatewayClock clock = new GatewayClock();
        readonly string identity = Guid.NewGuid().ToString("N");
        readonly Upstream upstream = new Upstream();
        readonly List<Hold> holds = new List<Hold>();
        Invitation invitation;
        Backoff backoff;
        ITransport transport;
        Interest interest;
        string sentInterest;
        bool interestChanged, handsAndFaces;
        long? unacknowledged;
        double now, silence, welcomedAt;
        double nextAttempt, nextAcknowledgement, nextInterest, nextBody;

        /// <param name="open">Opens a WebSocket; by default, this platform's.</param>
        public MocapClient(Func<Uri, ITransport> open = null)
        {
#if UNITY_WEBGL && !UNITY_EDITOR
            Open = open ?? (address => new BrowserTransport(address));
#else
            Open = open ?? (address => new SocketTransport(address));
#endif
            World = new World(Traffic, notices);
            Self = new Participant(this);
            Media = new Media(this);
        }

        /// <summary>The gateway has welcomed us, for the first time or again.</summary>
        public event Action Connected;

        /// <summary>A connection or an attempt ended. Unless that is final, another follows.</summary>
        public event Action<Disconnection> Disconnected;

        /// <summary>A message of a type that this version does not know.</summary>
        public event Action<Json> OtherMessage;

        public World World { get; }
        public Participant Self { get; }
        public Media Media { get; }
        public Traffic Traffic { get; } = new Traffic();
        public ClientState State { get; private set; }

        /// <summary>Why the last connection ended; null while connected.</summary>
        public Disconnection LastDisconnection { get; private set; }

        /// <summary>Our name on stage: that of our body, voice and chat.</summary>
        public string Name { get; private set; } = "";

        /// <summary>"spectator", "performer" or "operator".</summary>
        public string Role { get; private set; } = "";

        public bool CanPerform => State == ClientState.Connected && Role is "performer" or "operator";

        /// <summary>A spectator may too, once they have a place.</summary>
        public bool CanSendTrackers => CanPerform || Self.Place != null;

        /// <summary>The gateway's time at the last Update, in seconds since 1970.</summary>
        public double GatewayTime => now + clock.Offset;

        /// <summary>May be set at any time and rate; changes go out four times a second.</summary>
        public Interest Interest
        {
            get => interest;
            set => (interest, interestChanged) = (value, true);
        }

        /// <summary>Whether to be sent fingers and blend shapes.</summary>
        public bool HandsAndFaces
        {
            get => handsAndFaces;
            set => (handsAndFaces, interestChanged) = (value, true);
        }

        internal Func<Uri, ITransport> Open { get; }
        internal double Now => now;
        internal bool IsBacklogged => transport.Backlog > MaxBacklog;

        Json Wanted => handsAndFaces ? interest.ToJson().With("details", true) : interest.ToJson();

        /// <summary>Leaves any show, and joins this one from the next Update.</summary>
        public void Connect(Invitation to)
        {
            if (to == null) throw new ArgumentNullException(nameof(to));
            Disconnect();
            invitation = to;
            backoff = new Backoff();
            World.ForgetEvents();
            nextAttempt = double.NegativeInfinity;
            State = ClientState.WaitingToRetry;
        }

        /// <summary>Leaves. The next Update raises <see cref="World.Left"/> for each subject.</summary>
        public void Disconnect()
        {
            Close();
            World.Clear();
            World.SetRecording(false);
            Self.Leave();
            foreach (Hold hold in holds) hold.Lose();
            LastDisconnection = null;
            State = ClientState.Stopped;
        }

        public void Dispose() => Disconnect();

        /// <param name="time">Seconds on any steady clock, read just before the call.</param>
        public void Update(double time)
        {
            silence += Scalar.Clamp(time - now, 0, LongestFrame);
            now = time;
            if (State == ClientState.WaitingToRetry && now >= nextAttempt) Greet();
            // The ping goes before any decoding, so that it leaves when we say it did.
            if (State == ClientState.Connected && clock.TryPing(now, out int id))
                SendText(Json.Object(("type", "ping"), ("id", id)).ToString());
            while (transport != null && transport.TryReceive(out Incoming message)) Receive(message);
            if (transport != null && silence > MaxSilence) Drop(Disconnection.Dropped, "the gateway is silent");
            if (State == ClientState.Connected)
            {
                Acknowledge();
                SendInterest();
                Self.Update(now);
            }
            Media.Exchange(now);
            World.Play(now);
            Media.Play(now);
            for (int i = 0; i < holds.Count; i++)
            {
                if (!holds[i].Update(now)) holds.RemoveAt(i--);
            }
            // If a handler throws, the rest wait here for the next Update.
            while (notices.Count > 0) notices.Dequeue()();
            Traffic.Update(now, World, clock.RoundTrip);
        }

        /// <summary>Sends the head and hands of a pose; the show infers the rest of the body.</summary>
        /// <param name="pose">The rig's joints, not the devices': see <see cref="XrOffsets"/>.</param>
        /// <param name="headHeight">Of the head joint when standing, in metres; 0 if unknown.</param>
        /// <returns>False if skipped: we may not, or it is too soon, or the link is full.</returns>
        public bool SendTrackers(BodyPose pose, float headHeight = 0) =>
            CanSendTrackers && SendBody(Wire.Trackers, ThreePoints, pose, headHeight);

        /// <summary>Sends all 22 joints. See <see cref="SendTrackers"/>.</summary>
        public bool SendSkeleton(BodyPose pose, float headHeight = 0) =>
            CanPerform && SendBody(Wire.Skeleton, Rig.AllJoints, pose, headHeight);

        /// <summary>Asks for a prop. The show settles who gets it: see <see cref="Hold.State"/>.</summary>
        /// <returns>Null if there is no asking; <see cref="Participant.Noticed"/> says why.</returns>
        public Hold Grab(string name)
        {
            Prop prop = World.FindProp(name);
            Subject subject = World.FindObject(name);
            string obstacle = State != ClientState.Connected ? "not connected"
                : prop == null || subject == null ? $"there is no prop named {name}"
                : prop.Holder != "" && prop.Holder != Name ? $"{prop.Holder} has {name}"
                : holds.Exists(hold => hold.State != HoldState.Ended && Together(prop, hold.Name)) ? $"you have {name} already"
                : null;
            if (obstacle != null)
            {
                Self.Decline("prop", obstacle);
                return null;
            }
            holds.Add(new Hold(this, subject));
            return holds[holds.Count - 1];
        }

        /// <summary>Raises an event at the end of this Update, or of the next.</summary>
        internal void Later(Action raise) => notices.Enqueue(raise);

        internal bool TrySend(Json message)
        {
            if (State == ClientState.Connected) SendText(message.ToString());
            return State == ClientState.Connected;
        }

        internal void Send(Upstream written) => Send(MessageKind.Binary, written.Data, written.Length);

        bool Together(Prop prop, string other) =>
            prop.Name == other || (prop.Group != "" && prop.Group == World.FindProp(other)?.Group);

        bool SendBody(byte kind, int joints, BodyPose pose, float headHeight)
        {
            if (now < nextBody || IsBacklogged) return false;
            nextBody = CanPerform ? now + BodyInterval : Math.Max(nextBody + AudienceBodyInterval, now + BodyInterval);
            upstream.WriteBody(kind, GatewayTime, headHeight, joints, pose);
            Send(upstream);
            return true;
        }

        void Greet()
        {
            transport = Open(invitation.Socket);
            State = ClientState.Connecting;
            silence = 0;
            Json wanted = Wanted;
            sentInterest = wanted.ToString();
            SendText(Json.Object(
                ("type", "hello"), ("version", Wire.Version), ("world", invitation.World),
                ("token", invitation.Token), ("name", invitation.Name), ("seen", World.Seen),
                ("client", identity), ("interest", wanted), ("presence", Self.ForHello())).WithoutNulls().ToString());
        }

        void Receive(Incoming message)
        {
            silence = 0;
            Traffic.BytesReceived += message.Length;
            double arrival = now - message.Waited;
            try
            {
                if (message.Kind == MessageKind.Closed)
                    Drop(message.CloseCode, message.Text);
                else if (message.Kind == MessageKind.Text)
                    Read(Json.Parse(message.Text), arrival);
                else if (StateDecoder.IsState(message.Data, message.Length))
                    unacknowledged = World.ReadState(message.Data, message.Length, arrival, clock.Offset);
                else if (NamedReader.Knows(message))
                    World.ReadDetail(message, arrival);
            }
            catch (FormatException error)
            {
                Drop(Disconnection.Unreadable, $"the gateway sent a malformed message: {error.Message}");
            }
        }

        void Read(Json message, double arrival)
        {
            switch (message["type"].AsString())
            {
                case "welcome":
                    Welcome(message, arrival);
                    break;
                case "pong":
                    clock.Pong((int)message["id"].AsNumber(-1), message["time"].AsNumber(), arrival);
                    break;
                case "role":
                    Role = message["role"].AsString();
                    if (!Self.IsKnown) Name = message["name"].AsString(Name);
                    break;
                case "you":
                    Name = message["name"].AsString();
                    Self.Read(message);
                    break;
                case "notice":
                    Self.Decline(message["about"].AsString(), message["message"].AsString());
                    break;
                case "error":
                    Drop((int)message["code"].AsNumber(), message["message"].AsString());
                    break;
                default:
                    if (!World.Read(message)) notices.Enqueue(() => OtherMessage?.Invoke(message));
                    break;
            }
        }

        void Welcome(Json message, double arrival)
        {
            if (message["version"].AsNumber() != Wire.Version)
            {
                Drop(Disconnection.BadMessage, $"the gateway speaks version {message["version"]}, not {Wire.Version}");
                return;
            }
            State = ClientState.Connected;
            LastDisconnection = null;
            Name = message["name"].AsString();
            Role = message["role"].AsString();
            welcomedAt = now;
            nextAcknowledgement = nextInterest = nextBody = now;
            clock.Reset(message["time"].AsNumber(), arrival);
            World.Welcome(message);
            Media.Admit(new Uri(invitation.Socket, "media"), message["ticket"].AsString(null));
            foreach (Hold hold in holds) hold.Resume(now);
            notices.Enqueue(() => Connected?.Invoke());
        }

        void Acknowledge()
        {
            if (!(unacknowledged is long ticks) || now < nextAcknowledgement) return;
            unacknowledged = null;
            nextAcknowledgement = now + AcknowledgeInterval;
            upstream.WriteAcknowledgement(ticks);
            Send(upstream);
        }

        void SendInterest()
        {
            if (!interestChanged || now < nextInterest) return;
            interestChanged = false;
            nextInterest = now + InterestInterval;
            Json wanted = Wanted;
            if (wanted.ToString() == sentInterest) return;
            sentInterest = wanted.ToString();
            SendText(wanted.With("type", "interest").ToString());
        }

        void SendText(string text)
        {
            byte[] data = Encoding.UTF8.GetBytes(text);
            Send(MessageKind.Text, data, data.Length);
        }

        void Send(MessageKind kind, byte[] data, int length)
        {
            Traffic.BytesSent += length;
            transport.Send(kind, data, length);
        }

        /// <summary>Until the next welcome, everyone holds their last pose.</summary>
        void Drop(int code, string reason)
        {
            var cause = new Disconnection(code, reason);
            nextAttempt = now + backoff.Next(cause, State == ClientState.Connected ? now - welcomedAt : 0);
            Close();
            State = ClientState.WaitingToRetry;
            if (cause.IsFinal) Disconnect();
            LastDisconnection = cause;
            notices.Enqueue(() => Disconnected?.Invoke(cause));
        }

        void Close()
        {
            transport?.Dispose();
            transport = null;
            unacknowledged = null;
            Self.Interrupt();
            Media.Interrupt();
            foreach (Hold hold in holds) hold.Interrupt();
        }
    }
}
