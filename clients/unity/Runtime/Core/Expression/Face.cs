using System;
using System.Collections.Generic;

namespace Mocap
{
    /// <summary>A performer's blend shapes and mouth, at the same moment as their pose.</summary>
    public sealed class Face
    {
        internal const int MaxShapes = 256;

        readonly Curve curve = new Curve(MaxShapes);
        readonly float[] weights = new float[MaxShapes];
        double arrived = double.NegativeInfinity;

        internal Face() { }

        public bool IsTracked { get; private set; }

        /// <summary>From 0 to 1, indexed as <see cref="World.Shapes"/>. All are 0 unless it is tracked.</summary>
        public IReadOnlyList<float> Weights => weights;

        /// <summary>How far their voice opens their mouth, from 0 to 1.</summary>
        public float Mouth { get; internal set; }

        internal static void Read(in NamedMessage message, double arrival, Face face)
        {
            if (message.Length % 2 != 0) throw new FormatException("a blend shape has no weight");
            if (face == null) return;
            float[] key = face.curve.Add(message.Time);
            for (int i = 0; i < message.Length; i += 2) key[message[i]] = message[i + 1] / 255f;
            face.arrived = arrival;
        }

        internal void Play(double time, double now)
        {
            if (now - arrived < Wire.DetailLifetime)
            {
                IsTracked = true;
                curve.Sample(time, weights);
            }
            else if (IsTracked)
            {
                IsTracked = false;
                curve.Clear();
                Array.Clear(weights, 0, MaxShapes);
            }
        }
    }
}
