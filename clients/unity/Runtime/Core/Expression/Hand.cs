using System;
using System.Collections.Generic;

namespace Mocap
{
    /// <summary>A performer's fingers, at the same moment as their pose.</summary>
    public sealed class Hand
    {
        /// <summary>The thumb, index, middle, ring and little finger, three each from the knuckle outward.</summary>
        public const int Joints = 15;

        const int Bytes = Joints * 3;
        const float Step = 0.025f;

        readonly Curve curve = new Curve(Bytes);
        readonly float[] vectors = new float[Bytes];
        readonly Quat[] rotations = new Quat[Joints];
        double arrived = double.NegativeInfinity;

        internal Hand() => Turn();

        public bool IsTracked { get; private set; }

        /// <summary>Each relative to the joint before it, or the wrist. All are identity for a flat hand.</summary>
        public IReadOnlyList<Quat> Rotations => rotations;

        internal static void Read(in NamedMessage message, double arrival, Hand left, Hand right)
        {
            int present = message.Length > 0 ? message[0] : 0;
            int leftBytes = (present & 1) * Bytes, rightBytes = (present >> 1 & 1) * Bytes;
            if (message.Length != 1 + leftBytes + rightBytes) throw new FormatException("hands have the wrong length");
            // One that is left out is kept until it is stale, which bridges a tracker's brief losses.
            if (leftBytes > 0) left?.Add(message, 1, arrival);
            if (rightBytes > 0) right?.Add(message, 1 + leftBytes, arrival);
        }

        internal void Play(double time, double now)
        {
            bool was = IsTracked;
            IsTracked = now - arrived < Wire.DetailLifetime;
            if (IsTracked)
            {
                curve.Sample(time, vectors);
            }
            else if (was)
            {
                curve.Clear();
                Array.Clear(vectors, 0, Bytes);
            }
            if (IsTracked || was) Turn();
        }

        void Add(in NamedMessage message, int start, double arrival)
        {
            float[] key = curve.Add(message.Time);
            for (int i = 0; i < Bytes; i++) key[i] = unchecked((sbyte)message[start + i]) * Step;
            arrived = arrival;
        }

        void Turn()
        {
            for (int joint = 0, i = 0; joint < Joints; joint++, i += 3)
                rotations[joint] = Quat.FromRotationVector(new Vec3(vectors[i], vectors[i + 1], vectors[i + 2]));
        }
    }
}
