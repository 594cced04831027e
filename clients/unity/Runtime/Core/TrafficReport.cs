using System.IO;
using static System.FormattableString;

namespace Mocap
{
    /// <summary>One second of traffic, in bytes and seconds. Latency runs from capture to arrival.</summary>
    public struct TrafficReport
    {
        public const string CsvHeader = "time_s,performers,objects,received_kB_s,sent_kB_s,frames_s,"
            + "mean_latency_ms,peak_latency_ms,round_trip_ms";

        public double Time;
        public int Performers, Objects;
        public double ReceivedPerSecond, SentPerSecond, FramesPerSecond;
        public double MeanLatency, PeakLatency, RoundTrip;

        public string ToCsv() =>
            Invariant($"{Time:F2},{Performers},{Objects},")
            + Invariant($"{ReceivedPerSecond / 1e3:F2},{SentPerSecond / 1e3:F2},{FramesPerSecond:F1},")
            + Invariant($"{MeanLatency * 1e3:F1},{PeakLatency * 1e3:F1},{RoundTrip * 1e3:F1}");

        /// <summary>Adds a row to a CSV file, and starts a new file with the header.</summary>
        public void AppendTo(string path) =>
            File.AppendAllText(path, (File.Exists(path) ? "" : CsvHeader + "\n") + ToCsv() + "\n");

        public override string ToString() =>
            Invariant($"{Performers} performers, {Objects} objects, {FramesPerSecond:F0} frames/s\n")
            + Invariant($"{ReceivedPerSecond / 1e3:F1} kB/s in, {SentPerSecond / 1e3:F1} kB/s out\n")
            + Invariant($"latency {MeanLatency * 1e3:F0} ms, peak {PeakLatency * 1e3:F0} ms");
    }
}
