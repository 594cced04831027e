using System;

namespace Mocap
{
    /// <summary>A point or direction. The core works in metres, x forward, y left, z up.</summary>
    public readonly struct Vec3
    {
        public readonly float X, Y, Z;

        public Vec3(float x, float y, float z)
        {
            X = x;
            Y = y;
            Z = z;
        }

        public static Vec3 Zero => default;
        public static Vec3 Forward => new Vec3(1, 0, 0);
        public static Vec3 Left => new Vec3(0, 1, 0);
        public static Vec3 Up => new Vec3(0, 0, 1);

        public float Length => (float)Math.Sqrt((double)X * X + (double)Y * Y + (double)Z * Z);
        public bool IsFinite => Scalar.IsFinite(Length);

        public static Vec3 operator +(Vec3 a, Vec3 b) => new Vec3(a.X + b.X, a.Y + b.Y, a.Z + b.Z);
        public static Vec3 operator -(Vec3 a, Vec3 b) => new Vec3(a.X - b.X, a.Y - b.Y, a.Z - b.Z);
        public static Vec3 operator -(Vec3 v) => new Vec3(-v.X, -v.Y, -v.Z);
        public static Vec3 operator *(Vec3 v, float k) => new Vec3(v.X * k, v.Y * k, v.Z * k);

        public static float Dot(Vec3 a, Vec3 b) => a.X * b.X + a.Y * b.Y + a.Z * b.Z;

        public static Vec3 Cross(Vec3 a, Vec3 b) =>
            new Vec3(a.Y * b.Z - a.Z * b.Y, a.Z * b.X - a.X * b.Z, a.X * b.Y - a.Y * b.X);

        /// <summary>A point on the line through a and b; above 1, it lies beyond b.</summary>
        public static Vec3 Blend(Vec3 a, Vec3 b, float share) => a + (b - a) * share;

        public override string ToString() => FormattableString.Invariant($"({X}, {Y}, {Z})");
    }
}
