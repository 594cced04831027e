using System;

namespace Mocap
{
    /// <summary>Finds the gateway's time from the quickest of the last few pings.</summary>
    internal sealed class GatewayClock
    {
        const int Kept = 8;
        const double FirstInterval = 0.25, Interval = 2;

        readonly double[] sentAt = new double[Kept];
        readonly (double Trip, double Offset)[] answers = new (double, double)[Kept];
        int pings, pongs;
        double nextPing;

        /// <summary>The gateway's time minus ours.</summary>
        public double Offset { get; private set; }

        public double RoundTrip { get; private set; }

        /// <summary>Starts afresh from a welcome, since this may be another gateway.</summary>
        public void Reset(double gatewayTime, double arrival)
        {
            Offset = gatewayTime - arrival;
            RoundTrip = 0;
            pings = pongs = 0;
            nextPing = arrival;
        }

        /// <summary>True when a ping is due; send it at once.</summary>
        public bool TryPing(double now, out int id)
        {
            id = pings;
            if (now < nextPing) return false;
            sentAt[pings++ % Kept] = now;
            nextPing = now + (pings < Kept ? FirstInterval : Interval);
            return true;
        }

        public void Pong(int id, double gatewayTime, double arrival)
        {
            if (id < Math.Max(0, pings - Kept) || id >= pings) return;
            double trip = Math.Max(0, arrival - sentAt[id % Kept]);
            answers[pongs++ % Kept] = (trip, gatewayTime - (arrival - trip / 2));
            var best = answers[0];
            for (int i = 1; i < Math.Min(pongs, Kept); i++)
            {
                if (answers[i].Trip < best.Trip) best = answers[i];
            }
            (RoundTrip, Offset) = best;
        }
    }
}
