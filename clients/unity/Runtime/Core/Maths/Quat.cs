using System;

namespace Mocap
{
    /// <summary>A rotation, as a unit quaternion.</summary>
    public readonly struct Quat
    {
        public readonly float X, Y, Z, W;

        public Quat(float x, float y, float z, float w)
        {
            X = x;
            Y = y;
            Z = z;
            W = w;
        }

        Quat(Vec3 v, float w) : this(v.X, v.Y, v.Z, w) { }

        public static Quat Identity => new Quat(0, 0, 0, 1);

        public Quat Inverse => new Quat(-X, -Y, -Z, W);

        /// <summary>False for one that is zero or not finite, and so cannot be normalised.</summary>
        public bool IsRotation => Dot(this, this) > 1e-12f && Scalar.IsFinite(Dot(this, this));

        public Quat Normalised
        {
            get
            {
                if (!IsRotation) return Identity;
                float k = (float)(1 / Math.Sqrt(Dot(this, this)));
                return new Quat(X * k, Y * k, Z * k, W * k);
            }
        }

        /// <summary>A turn about <paramref name="v"/> by its length in radians.</summary>
        public static Quat FromRotationVector(Vec3 v)
        {
            double angle = v.Length;
            if (angle == 0) return Identity;
            return new Quat(v * (float)(Math.Sin(angle / 2) / angle), (float)Math.Cos(angle / 2));
        }

        /// <summary>The smallest turn that points one direction along another.</summary>
        public static Quat Between(Vec3 from, Vec3 to)
        {
            float lengths = from.Length * to.Length;
            float w = lengths + Vec3.Dot(from, to);
            if (w > 1e-6f * lengths) return new Quat(Vec3.Cross(from, to), w).Normalised;
            // Opposite directions: any axis square to them will do.
            Vec3 other = Math.Abs(from.X) < Math.Abs(from.Y) ? Vec3.Forward : Vec3.Left;
            return new Quat(Vec3.Cross(from, other), 0).Normalised;
        }

        /// <summary>The normalised straight line from a to b, the short way round.</summary>
        public static Quat Blend(Quat a, Quat b, float share)
        {
            float rest = Dot(a, b) < 0 ? share - 1 : 1 - share;
            return new Quat(
                a.X * rest + b.X * share,
                a.Y * rest + b.Y * share,
                a.Z * rest + b.Z * share,
                a.W * rest + b.W * share).Normalised;
        }

        public static float Dot(Quat a, Quat b) => a.X * b.X + a.Y * b.Y + a.Z * b.Z + a.W * b.W;

        public static Quat operator *(Quat a, Quat b) => new Quat(
            a.W * b.X + a.X * b.W + a.Y * b.Z - a.Z * b.Y,
            a.W * b.Y - a.X * b.Z + a.Y * b.W + a.Z * b.X,
            a.W * b.Z + a.X * b.Y - a.Y * b.X + a.Z * b.W,
            a.W * b.W - a.X * b.X - a.Y * b.Y - a.Z * b.Z);

        public static Vec3 operator *(Quat q, Vec3 v)
        {
            var axis = new Vec3(q.X, q.Y, q.Z);
            Vec3 twice = Vec3.Cross(axis, v) * 2;
            return v + twice * q.W + Vec3.Cross(axis, twice);
        }

        public override string ToString() => FormattableString.Invariant($"({X}, {Y}, {Z}, {W})");
    }
}
