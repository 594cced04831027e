using System;

namespace Mocap
{
    /// <summary>Turns a microphone's samples into stamped Opus packets, and its silence into nothing.</summary>
    public sealed class VoiceEncoder
    {
        /// <summary>Frames still sent after the last loud one, so that the ends of words are heard.</summary>
        const int Hangover = 15;

        /// <summary>Samples come in uneven batches, so stamps follow the clock slowly, and jump only from this far.</summary>
        const double MaxClockError = 0.1, MaxSlew = 0.005, MaxSlewInSilence = 0.1;

        const int Quietest = 127;

        readonly Media media;
        readonly long[] state = Opus.NewEncoder();
        readonly byte[] packet = new byte[Opus.MaxPacket];
        float[] frame = new float[Opus.FrameSamples], before = new float[Opus.FrameSamples];
        Resampler resampler;
        int filled, framesLeft, unsentLevel = Quietest;
        double frameTime = double.NegativeInfinity;

        /// <exception cref="NotSupportedException">See <see cref="Opus.Problem"/>.</exception>
        public VoiceEncoder(Media media) => this.media = media;

        /// <summary>In decibels of full scale. What is quieter is silence.</summary>
        public float Gate { get; set; } = -50;

        /// <summary>Of the last 20 ms, in decibels of full scale.</summary>
        public int Level { get; private set; } = -Quietest;

        public bool IsSpeaking => framesLeft > 0;

        /// <summary>Takes samples whose last was captured just now. Call it after the client's Update.</summary>
        /// <param name="samples">From -1 to 1, with the channels interleaved.</param>
        /// <param name="count">Of each channel.</param>
        public void Write(float[] samples, int count, int channels, int rate)
        {
            if (channels < 1 || count < 0 || (long)count * channels > samples.Length)
                throw new ArgumentException($"{samples.Length} samples cannot hold {count} of each of {channels} channels");
            if (resampler?.From != rate) resampler = new Resampler(rate, Opus.Rate);
            double seconds = (double)count / rate;
            FollowClock(media.GatewayTime - seconds, seconds);
            for (int i = 0; i < count; i++)
            {
                float sum = 0;
                for (int channel = 0; channel < channels; channel++) sum += samples[i * channels + channel];
                resampler.Push(float.IsNaN(sum) ? 0 : (float)Scalar.Clamp(sum / channels, -1, 1));
                while (!resampler.IsHungry)
                {
                    frame[filled++] = resampler.Take();
                    if (filled == frame.Length) Finish();
                }
            }
        }

        void FollowClock(double start, double seconds)
        {
            double error = start - (frameTime + (double)filled / Opus.Rate);
            double most = seconds * (IsSpeaking ? MaxSlew : MaxSlewInSilence);
            if (Math.Abs(error) <= MaxClockError)
                frameTime += Scalar.Clamp(error, -most, most);
            else // What is held came before a break, such as a push-to-talk key's.
                (frameTime, filled, framesLeft, unsentLevel) = (start, 0, 0, Quietest);
        }

        void Finish()
        {
            double power = 0;
            foreach (float sample in frame) power += sample * sample;
            int level = (int)Math.Round(Scalar.Clamp(-10 * Math.Log10(power / frame.Length), 0, Quietest));
            Level = -level;
            if (Level > Gate)
            {
                // A word starts softly, in the frame before the one that opens the gate.
                if (unsentLevel < Quietest) Send(frameTime - Opus.FrameSeconds, unsentLevel, before);
                framesLeft = Hangover + 1;
            }
            unsentLevel = IsSpeaking ? Quietest : level;
            if (IsSpeaking) Send(frameTime, level, frame);
            framesLeft = Math.Max(0, framesLeft - 1);
            (frame, before, filled) = (before, frame, 0);
            frameTime += Opus.FrameSeconds;
        }

        void Send(double time, int level, float[] samples)
        {
            if (media.CanSpeak) media.SendVoice(time, level, packet, Opus.Encode(state, samples, packet));
        }
    }
}
