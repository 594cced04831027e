using System;
using System.Collections.Generic;
using System.Linq;
using System.Text;

namespace Mocap
{
    /// <summary>Voices and face pictures, on a connection of their own that comes and goes with the client's.</summary>
    public sealed class Media
    {
        const int MaxLookedAt = 8;
        const double LookingInterval = 0.5, PictureLifetime = 3, VoiceLifetime = 30, MaxWait = 6;

        /// <summary>Bytes: a quarter of a second of speech, as one slow frame may send at once.</summary>
        const int MaxBacklog = 2048;

        readonly MocapClient client;
        readonly NamedReader reader = new NamedReader();
        readonly Upstream upstream = new Upstream();
        readonly List<Voice> voices = new List<Voice>();
        readonly List<(string Name, double Arrival)> pictures = new List<(string, double)>();
        readonly Backoff backoff = new Backoff();
        string[] lookingAt = Array.Empty<string>();
        ITransport transport;
        Uri address;
        string ticket;
        bool lookingChanged;
        double openedAt, nextAttempt, nextLooking = double.NegativeInfinity;

        internal Media(MocapClient client) => this.client = client;

        /// <summary>Someone has begun to speak. Play their voice until it has <see cref="VoiceLeft"/>.</summary>
        public event Action<Voice> VoiceAppeared;

        /// <summary>They have been silent for half a minute, or the client's connection ended.</summary>
        public event Action<Voice> VoiceLeft;

        /// <summary>A name and a JPEG of that person's face, or null when it should be forgotten.</summary>
        public event Action<string, byte[]> PictureChanged;

        /// <summary>This connection alone failed. Another attempt follows.</summary>
        public event Action<Disconnection> Disconnected;

        /// <summary>Off at first, so that a client that only watches costs the show no more.</summary>
        public bool Enabled { get; set; }

        public bool IsConnected { get; private set; }

        public IReadOnlyList<Voice> Voices => voices;

        /// <summary>Whose pictures to be sent; the first eight count. See <see cref="World.InView"/>.</summary>
        public IReadOnlyList<string> LookingAt
        {
            get => lookingAt;
            set
            {
                string[] names = value?.Where(name => name != null).Take(MaxLookedAt).ToArray() ?? Array.Empty<string>();
                lookingChanged |= names.Length != lookingAt.Length || names.Except(lookingAt).Any();
                lookingAt = names;
            }
        }

        internal bool CanSpeak => IsConnected && !client.Self.Muted && transport.Backlog <= MaxBacklog;

        internal double GatewayTime => client.GatewayTime;

        internal void SendVoice(double time, int level, byte[] packet, int length)
        {
            upstream.WriteVoice(time, level, packet, length);
            Send(MessageKind.Binary, upstream.Data, upstream.Length);
        }

        internal void Admit(Uri at, string with) => (address, ticket, nextAttempt) = (at, with, double.NegativeInfinity);

        /// <summary>The next gateway may have another clock, so nothing is kept.</summary>
        internal void Interrupt()
        {
            Close();
            ticket = null;
            while (voices.Count > 0) ForgetVoice(0);
            while (pictures.Count > 0) ForgetPicture(0);
        }

        internal void Exchange(double now)
        {
            if (!Enabled) Close();
            else if (transport == null && ticket != null && now >= nextAttempt) Open(now);
            while (transport != null && transport.TryReceive(out Incoming message)) Receive(message, now);
            if (transport != null && !IsConnected && now > openedAt + MaxWait)
                Drop(Disconnection.Dropped, "the gateway is silent");
            if (!IsConnected || !lookingChanged || now < nextLooking) return;
            (lookingChanged, nextLooking) = (false, now + LookingInterval);
            Send(Json.Object(("type", "looking"), ("at", Json.Array(lookingAt.Select(name => (Json)name)))));
        }

        internal void Play(double now)
        {
            for (int i = voices.Count - 1; i >= 0; i--)
            {
                voices[i].Play(now, client.World.FindPerformer(voices[i].Name));
                if (now > voices[i].LastHeard + VoiceLifetime) ForgetVoice(i);
            }
            while (pictures.Count > 0 && now > pictures[0].Arrival + PictureLifetime) ForgetPicture(0);
        }

        void Open(double now)
        {
            (transport, openedAt) = (client.Open(address), now);
            Send(Json.Object(("type", "hello"), ("version", Wire.Version), ("ticket", ticket)));
        }

        void Receive(in Incoming message, double now)
        {
            client.Traffic.BytesReceived += message.Length;
            try
            {
                if (message.Kind == MessageKind.Closed) Drop(message.CloseCode, message.Text);
                else if (message.Kind == MessageKind.Text) Read(Json.Parse(message.Text));
                else if (NamedReader.Knows(message)) Read(reader.Read(message), now);
            }
            catch (FormatException error)
            {
                Drop(Disconnection.Unreadable, $"the gateway sent malformed media: {error.Message}");
            }
        }

        void Read(Json message)
        {
            string type = message["type"].AsString();
            if (type == "welcome") (IsConnected, lookingChanged) = (true, lookingAt.Length > 0);
            if (type == "notice") client.Self.Decline(message["about"].AsString(), message["message"].AsString());
            if (type == "error") Drop((int)message["code"].AsNumber(), message["message"].AsString());
        }

        void Read(in NamedMessage message, double now)
        {
            if (message.Length == 0) return;
            if (message.Kind == Wire.Picture) ShowPicture(message.Name, message.Content.ToArray(), now);
            if (message.Kind != Wire.Voice) return;
            Voice voice = null;
            foreach (Voice known in voices)
            {
                if (known.Name == message.Name) voice = known;
            }
            (voice ?? Introduce(message.Name)).Add(message, now);
        }

        Voice Introduce(string name)
        {
            var voice = new Voice(name);
            voices.Add(voice);
            client.Later(() => VoiceAppeared?.Invoke(voice));
            return voice;
        }

        void ForgetVoice(int index)
        {
            Voice voice = voices[index];
            voices.RemoveAt(index);
            if (voice.Speaker != null) voice.Speaker.Face.Mouth = 0;
            client.Later(() => VoiceLeft?.Invoke(voice));
        }

        void ShowPicture(string name, byte[] jpeg, double now)
        {
            pictures.RemoveAll(picture => picture.Name == name);
            pictures.Add((name, now));
            client.Later(() => PictureChanged?.Invoke(name, jpeg));
        }

        void ForgetPicture(int index)
        {
            string name = pictures[index].Name;
            pictures.RemoveAt(index);
            client.Later(() => PictureChanged?.Invoke(name, null));
        }

        void Send(Json message)
        {
            byte[] data = Encoding.UTF8.GetBytes(message.ToString());
            Send(MessageKind.Text, data, data.Length);
        }

        void Send(MessageKind kind, byte[] data, int length)
        {
            client.Traffic.BytesSent += length;
            transport.Send(kind, data, length);
        }

        void Drop(int code, string reason)
        {
            var cause = new Disconnection(code, reason);
            nextAttempt = client.Now + backoff.Next(cause, IsConnected ? client.Now - openedAt : 0);
            Close();
            client.Later(() => Disconnected?.Invoke(cause));
        }

        void Close()
        {
            transport?.Dispose();
            (transport, IsConnected) = (null, false);
        }
    }
}
