using System;

namespace Mocap
{
    internal static class Scalar
    {
        public static bool IsFinite(double x) => !double.IsNaN(x) && !double.IsInfinity(x);

        public static double Clamp(double x, double low, double high) =>
            Math.Max(low, Math.Min(high, x));
    }
}
