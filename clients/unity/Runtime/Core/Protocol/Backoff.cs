using System;

namespace Mocap
{
    /// <summary>How long to wait before reconnecting. Randomised, so a crowd does not return at once.</summary>
    internal sealed class Backoff
    {
        const double Shortest = 0.5, Longest = 10, WhenBusy = 5;

        /// <summary>So a gateway that is back is found within about a quarter of the time that it was away.</summary>
        const double Growth = 1.25;

        /// <summary>A connection that lasts this long is healthy, and the waits start again.</summary>
        const double Healthy = 10;

        // Mono seeds by the clock, which would put players that start together in step.
        readonly Random random = new Random(Guid.NewGuid().GetHashCode());
        double ceiling;

        public double Next(Disconnection cause, double lasted)
        {
            ceiling = lasted >= Healthy ? Shortest : Scalar.Clamp(ceiling * Growth, Shortest, Longest);
            if (cause.Code == Disconnection.Busy) ceiling = Math.Max(ceiling, WhenBusy);
            return ceiling * (1 + random.NextDouble()) / 2;
        }
    }
}
