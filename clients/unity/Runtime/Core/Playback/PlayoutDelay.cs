using System;

namespace Mocap
{
    /// <summary>
    /// Decides how far behind to play one subject: its recent peak latency plus its usual gap.
    /// Latency here is our arrival time minus the gateway's capture time. It includes the offset
    /// between the clocks, so a correction to the clock never jolts a body.
    /// </summary>
    internal sealed class PlayoutDelay
    {
        const double PeakWindow = 2;
        const double MaxSpeedChange = 0.1;

        /// <summary>Waiting longer than this for the slowest frames is worse than predicting.</summary>
        const double MaxJitter = 0.5;

        const double MaxGap = 1;

        /// <summary>Further than this from its target, the delay jumps instead of drifting.</summary>
        const double MaxDrift = 1;

        readonly double[] gaps = new double[7];
        long gapCount, latencyCount;
        double windowEnd, peak, peakBefore, least, leastBefore;
        double delay, lastNow;
        bool settled;

        /// <summary>The median of the recent gaps, so that one outage does not count.</summary>
        public double UsualGap { get; private set; }

        public double Target { get; private set; }

        public void AddGap(double gap)
        {
            // The first record is whatever the gateway held, of any age, so its gap means nothing.
            if (latencyCount < 2) return;
            settled &= gapCount > 0;
            gaps[gapCount++ % gaps.Length] = Math.Min(gap, MaxGap);
            int count = (int)Math.Min(gapCount, gaps.Length);
            UsualGap = MaxGap;
            for (int i = 0; i < count; i++)
            {
                int noLonger = 0;
                for (int k = 0; k < count; k++) noLonger += gaps[k] <= gaps[i] ? 1 : 0;
                if (noLonger * 2 >= count) UsualGap = Math.Min(UsualGap, gaps[i]);
            }
        }

        public void AddLatency(double latency, double arrival)
        {
            // Nor does its latency, once there is a second.
            if (++latencyCount <= 2)
            {
                peak = peakBefore = least = leastBefore = latency;
                windowEnd = arrival + PeakWindow;
                settled = false;
            }
            if (arrival > windowEnd)
            {
                bool recent = arrival < windowEnd + PeakWindow;
                (peakBefore, leastBefore) = recent ? (peak, least) : (latency, latency);
                peak = least = latency;
                windowEnd = arrival + PeakWindow;
            }
            peak = Math.Max(peak, latency);
            least = Math.Min(least, latency);
            double ceiling = Math.Min(least, leastBefore) + MaxJitter;
            Target = Math.Min(Math.Max(peak, peakBefore), ceiling) + UsualGap;
        }

        /// <param name="other">The delay of something to keep in step with, if that is a little longer.</param>
        /// <returns>The capture time to show now.</returns>
        public double Advance(double now, double other)
        {
            double target = Scalar.Clamp(other, Target, Target + Voice.MaxWait);
            double step = MaxSpeedChange * Math.Max(0, now - lastNow);
            bool jump = !settled || Math.Abs(target - delay) > MaxDrift;
            delay = jump ? target : Scalar.Clamp(target, delay - step, delay + step);
            settled = true;
            lastNow = now;
            return now - delay;
        }
    }
}
