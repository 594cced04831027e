using System;
using System.Collections.Generic;

namespace Mocap
{
    /// <summary>Some numbers that arrive with capture times, to be read back at a body's delay.</summary>
    internal sealed class Curve
    {
        const int MaxKeys = 128;

        /// <summary>A longer gap is a pause, so the change belongs to its end.</summary>
        const double LongestBlend = 0.1;

        readonly List<(double Time, float[] Values)> keys = new List<(double, float[])>();
        readonly Stack<float[]> spare = new Stack<float[]>();
        readonly int width;

        public Curve(int width) => this.width = width;

        /// <returns>Zeros, for the caller to fill.</returns>
        public float[] Add(double time)
        {
            while (keys.Count > 0 && keys[keys.Count - 1].Time >= time) Drop(keys.Count - 1);
            if (keys.Count == MaxKeys) Drop(0);
            float[] values = spare.Count > 0 ? spare.Pop() : new float[width];
            Array.Clear(values, 0, width);
            keys.Add((time, values));
            return values;
        }

        public void Clear()
        {
            while (keys.Count > 0) Drop(keys.Count - 1);
        }

        /// <returns>The time of the key at or before this time, or else the first; NaN if there is none.</returns>
        public double Sample(double time, float[] values)
        {
            if (keys.Count == 0) return double.NaN;
            while (keys.Count > 1 && keys[1].Time <= time) Drop(0);
            var (from, to) = (keys[0], keys[Math.Min(1, keys.Count - 1)]);
            double start = Math.Max(from.Time, to.Time - LongestBlend);
            float share = to.Time > start && time > start ? (float)((time - start) / (to.Time - start)) : 0;
            for (int i = 0; i < width; i++) values[i] = from.Values[i] + (to.Values[i] - from.Values[i]) * share;
            return from.Time;
        }

        void Drop(int index)
        {
            spare.Push(keys[index].Values);
            keys.RemoveAt(index);
        }
    }
}
