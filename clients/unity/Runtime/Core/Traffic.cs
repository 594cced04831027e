using System;

namespace Mocap
{
    /// <summary>What has crossed the connection. Bytes are payload, without WebSocket framing.</summary>
    public sealed class Traffic
    {
        double since = double.NaN, latencySum, latencyPeak;
        long receivedBefore, sentBefore, framesBefore;

        internal Traffic() { }

        /// <summary>A new report, about once a second.</summary>
        public event Action<TrafficReport> Reported;

        public long BytesReceived { get; internal set; }
        public long BytesSent { get; internal set; }

        /// <summary>Poses received, counting each subject's.</summary>
        public long Frames { get; private set; }

        public TrafficReport Latest { get; private set; }

        internal void CountFrame(double latency)
        {
            Frames++;
            latencySum += latency;
            latencyPeak = Math.Max(latencyPeak, latency);
        }

        internal void Update(double now, World world, double roundTrip)
        {
            if (double.IsNaN(since)) since = now;
            double seconds = now - since;
            if (seconds < 1) return;
            long frames = Frames - framesBefore;
            Latest = new TrafficReport
            {
                Time = now,
                Performers = world.PerformerCount,
                Objects = world.Subjects.Count - world.PerformerCount,
                ReceivedPerSecond = (BytesReceived - receivedBefore) / seconds,
                SentPerSecond = (BytesSent - sentBefore) / seconds,
                FramesPerSecond = frames / seconds,
                MeanLatency = latencySum / Math.Max(1, frames),
                PeakLatency = latencyPeak,
                RoundTrip = roundTrip,
            };
            (since, receivedBefore, sentBefore, framesBefore) = (now, BytesReceived, BytesSent, Frames);
            latencySum = latencyPeak = 0;
            Reported?.Invoke(Latest);
        }
    }
}
