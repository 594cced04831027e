using System;
using System.Collections.Generic;

namespace Mocap
{
    /// <summary>
    /// Plays decoded frames by their stamps: the main thread adds, and the audio thread reads. Frames
    /// that follow one another are joined seamlessly, and kept on time by playing slightly fast or slow.
    /// </summary>
    internal sealed class VoiceBuffer
    {
        /// <summary>Beyond two seconds' worth, the oldest frame goes.</summary>
        const int MaxFrames = 100;

        /// <summary>Stamps that are further apart than this, beyond a frame's length, mean silence.</summary>
        const double ShortestGap = 0.01;

        /// <summary>Speech that is this late is skipped, and speech that is this early waits.</summary>
        const double MaxError = 0.15;

        /// <summary>A hundredth is a sixth of a semitone.</summary>
        const double MaxSpeedChange = 0.01, SpeedPerSecondLate = 0.25;

        /// <summary>Seconds over which lateness is averaged, since blocks are asked for unevenly.</summary>
        const double Averaging = 0.25;

        /// <summary>The share of a cut's step that is left after each sample, so that it does not click.</summary>
        const float Declick = 0.99f;

        readonly Queue<(double Time, float[] Samples)> frames = new Queue<(double, float[])>(MaxFrames);
        readonly Stack<float[]> spare = new Stack<float[]>(MaxFrames + 1);
        (double Time, float[] Samples) playing;
        Resampler resampler;
        int next;
        double delay = double.PositiveInfinity, lateness;
        float last, cut;
        volatile float block = 1024f / Opus.Rate;

        /// <summary>Seconds that the audio thread reads at once.</summary>
        public double Block => block;

        /// <summary>Our time minus the capture time to play.</summary>
        public void SetDelay(double seconds)
        {
            lock (frames) delay = seconds;
        }

        public void Add(double time, float[] samples)
        {
            lock (frames)
            {
                if (frames.Count == MaxFrames) spare.Push(frames.Dequeue().Samples);
                float[] copy = spare.Count > 0 ? spare.Pop() : new float[Opus.FrameSamples];
                Array.Copy(samples, copy, copy.Length);
                frames.Enqueue((time, copy));
            }
        }

        public void Read(float[] samples, int count, int rate, double now)
        {
            if (resampler?.To != rate) resampler = new Resampler(Opus.Rate, rate);
            block = (float)count / rate;
            lock (frames)
            {
                double due = now - delay;
                double late = playing.Samples == null ? 0 : due - playing.Time - (double)next / Opus.Rate;
                lateness += (late - lateness) * Math.Min(1, block / Averaging);
                double speed = 1 + Scalar.Clamp(lateness * SpeedPerSecondLate, -MaxSpeedChange, MaxSpeedChange);
                for (int i = 0; i < count; i++)
                {
                    while (resampler.IsHungry) resampler.Push(NextSample(due + (double)i / rate));
                    samples[i] = resampler.Take(speed);
                }
            }
        }

        float NextSample(double due)
        {
            if (playing.Samples == null || next == Opus.FrameSamples) NextFrame(due);
            cut = Math.Abs(cut) > 1e-6f ? cut * Declick : 0;
            return last = cut + (playing.Samples == null ? 0 : playing.Samples[next++]);
        }

        void NextFrame(double due)
        {
            double end = playing.Samples == null ? double.NaN : playing.Time + Opus.FrameSeconds;
            if (playing.Samples != null) spare.Push(playing.Samples);
            (playing, next) = (default, 0);
            if (frames.Count > 0 && frames.Peek().Time < due - MaxError)
            {
                while (frames.Count > 0 && frames.Peek().Time < due - Opus.FrameSeconds) spare.Push(frames.Dequeue().Samples);
            }
            double start = frames.Count > 0 ? frames.Peek().Time : double.PositiveInfinity;
            bool follows = Math.Abs(start - end) < ShortestGap && start < due + MaxError;
            if (follows || start <= due) playing = frames.Dequeue();
            if (!follows) cut = last - (playing.Samples == null ? 0 : playing.Samples[0]);
        }
    }
}
