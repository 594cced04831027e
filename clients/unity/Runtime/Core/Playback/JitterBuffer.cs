using System;
using System.Collections.Generic;

namespace Mocap
{
    /// <summary>Turns one subject's unevenly arriving records into a pose for any moment.</summary>
    internal sealed class JitterBuffer
    {
        const double MaxPrediction = 0.1;

        /// <summary>Beyond this many, the oldest record goes.</summary>
        const int MaxRecords = 128;

        readonly List<PoseRecord> records = new List<PoseRecord>();
        readonly Stack<PoseRecord> spare = new Stack<PoseRecord>();
        readonly PlayoutDelay delay = new PlayoutDelay();
        double otherDelay = double.NegativeInfinity;

        public bool IsEmpty => records.Count == 0;

        /// <summary>Copies a record, which must be newer than the last.</summary>
        public void Add(PoseRecord record, double arrival)
        {
            if (!IsEmpty && !record.Cut && !record.Predicted)
                delay.AddGap(record.Time - records[records.Count - 1].Time);
            delay.AddLatency(arrival - record.Time, arrival);

            if (records.Count == MaxRecords) DropOldest();
            PoseRecord copy = spare.Count > 0 ? spare.Pop() : new PoseRecord();
            copy.CopyFrom(record);
            records.Add(copy);
        }

        /// <summary>Asks the next sample to drift toward this delay, if it is longer than our own.</summary>
        public void WaitFor(double seconds) => otherDelay = seconds;

        /// <returns>The capture time that the pose shows.</returns>
        public double Sample(double now, BodyPose pose)
        {
            double time = delay.Advance(now, otherDelay);
            otherDelay = double.NegativeInfinity;
            // Two records stay behind the playhead, to predict from.
            while (records.Count > 2 && records[2].Time <= time) DropOldest();
            int index = records.Count > 1 && records[1].Time <= time ? 1 : 0;
            PoseRecord last = records[index];
            PoseRecord next = index + 1 < records.Count ? records[index + 1] : null;

            if (time <= last.Time)
            {
                pose.CopyFrom(last.Pose);
            }
            else if (next == null || next.Cut)
            {
                Predict(index, time, pose);
            }
            else
            {
                // The gateway vouches for prediction up to the frame before a predicted record.
                // A straight line from the last record would start a sudden move too early.
                double start = next.Predicted && delay.UsualGap > 0
                    ? Math.Max(last.Time, next.Time - delay.UsualGap)
                    : last.Time;
                Predict(index, Math.Min(time, start), pose);
                if (time > start) pose.Blend(pose, next.Pose, (float)((time - start) / (next.Time - start)));
            }
            return time;
        }

        void Predict(int index, double time, BodyPose pose)
        {
            PoseRecord newer = records[index];
            if (index == 0 || newer.Cut || time <= newer.Time)
            {
                pose.CopyFrom(newer.Pose);
                return;
            }
            PoseRecord older = records[index - 1];
            double ahead = Math.Min(time - newer.Time, MaxPrediction);
            pose.Blend(older.Pose, newer.Pose, (float)(1 + ahead / (newer.Time - older.Time)));
        }

        void DropOldest()
        {
            spare.Push(records[0]);
            records.RemoveAt(0);
        }
    }
}
