using System;

namespace Mocap
{
    /// <summary>Someone who has spoken lately. Their voice and their body are played at one delay.</summary>
    public sealed class Voice
    {
        /// <summary>Seconds that a voice waits for its body, or a body for its voice, at most.</summary>
        internal const double MaxWait = 0.3;

        /// <summary>Decibels below full scale at which the mouth is shut, and wide open.</summary>
        const double Shut = 50, Open = 15;

        const double MouthHalfLife = 0.02;

        readonly VoiceBuffer buffer = new VoiceBuffer();
        readonly PlayoutDelay latency = new PlayoutDelay();
        readonly Curve loudness = new Curve(1);
        readonly float[] frame = new float[Opus.FrameSamples], opening = new float[1];
        readonly long[] decoder = Opus.Problem == null ? Opus.NewDecoder() : null;
        double lastNow;

        internal Voice(string name) => Name = name;

        public string Name { get; }

        /// <summary>Null if they have no body that we can see.</summary>
        public Subject Speaker { get; private set; }

        /// <summary>From 0 to 1. It needs neither libopus nor <see cref="Read"/>.</summary>
        public float Mouth { get; private set; }

        internal double LastHeard { get; private set; }

        /// <summary>Writes the next mono samples, or silence. One other thread may call it, such as the audio thread.</summary>
        /// <param name="now">On the clock that <see cref="MocapClient.Update"/> is given.</param>
        public void Read(float[] samples, int count, int rate, double now) => buffer.Read(samples, count, rate, now);

        /// <param name="now">Not the time of arrival: a packet cannot be played until it is handled.</param>
        internal void Add(in NamedMessage message, double now)
        {
            LastHeard = now;
            latency.AddLatency(now - message.Time, now);
            loudness.Add(message.Time)[0] = (float)Scalar.Clamp((Shut - message[0]) / (Shut - Open), 0, 1);
            var packet = new ArraySegment<byte>(message.Content.Array, message.Content.Offset + 1, message.Length - 1);
            if (decoder != null && Opus.Decode(decoder, packet, frame)) buffer.Add(message.Time, frame);
        }

        internal void Play(double now, Subject speaker)
        {
            double needed = latency.Target + buffer.Block + Opus.FrameSeconds;
            double delay = speaker == null ? needed : Scalar.Clamp(now - speaker.Time, needed, needed + MaxWait);
            buffer.SetDelay(delay);

            double age = now - delay - loudness.Sample(now - delay, opening);
            float wanted = age >= 0 && age < 2 * Opus.FrameSeconds ? opening[0] : 0;
            Mouth = wanted + (Mouth - wanted) * (float)Math.Pow(0.5, Math.Max(0, now - lastNow) / MouthHalfLife);
            if (Mouth < 1e-3f) Mouth = 0;
            lastNow = now;

            Speaker = speaker;
            if (speaker == null) return;
            speaker.Buffer.WaitFor(needed);
            speaker.Face.Mouth = Mouth;
        }
    }
}
