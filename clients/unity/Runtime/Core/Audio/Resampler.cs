using System;

namespace Mocap
{
    /// <summary>A windowed-sinc resampler. Push samples while it is hungry; otherwise take one.</summary>
    internal sealed class Resampler
    {
        const int Taps = 32, Phases = 256;

        /// <summary>The share of the lower rate's band that is kept. The rest is the filter's slope.</summary>
        const double Band = 0.88;

        readonly float[] kernel = new float[(Phases + 1) * Taps];

        /// <summary>The last samples twice over, so that they can be read without wrapping.</summary>
        readonly float[] history = new float[2 * Taps];

        readonly double step;
        int oldest;
        double phase = 1;

        public Resampler(int from, int to)
        {
            if (Math.Min(from, to) < 8000 || Math.Max(from, to) > 384000)
                throw new ArgumentException($"cannot turn {from} samples a second into {to}; use 8000 to 384000");
            (From, To, step) = (from, to, (double)from / to);
            double cutoff = Band * Math.Min(1, 1 / step);
            for (int i = 0; i < kernel.Length; i++)
            {
                double x = Math.PI * (i % Taps - (Taps / 2 - 1) - (double)(i / Taps) / Phases);
                double blackman = 0.42 + 0.5 * Math.Cos(2 * x / Taps) + 0.08 * Math.Cos(4 * x / Taps);
                kernel[i] = (float)(blackman * (x == 0 ? cutoff : Math.Sin(cutoff * x) / x));
            }
        }

        public int From { get; }
        public int To { get; }
        public bool IsHungry => phase >= 1;

        public void Push(float sample)
        {
            history[oldest] = history[oldest + Taps] = sample;
            oldest = (oldest + 1) % Taps;
            phase -= 1;
        }

        /// <param name="speed">Above 1, the input is used up sooner.</param>
        public float Take(double speed = 1)
        {
            int row = (int)(phase * Phases + 0.5) * Taps;
            float sum = 0;
            for (int tap = 0; tap < Taps; tap++) sum += kernel[row + tap] * history[oldest + tap];
            phase += step * speed;
            return sum;
        }
    }
}
