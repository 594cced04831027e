namespace Mocap
{
    /// <summary>One frame of one slot.</summary>
    public sealed class PoseRecord
    {
        public readonly BodyPose Pose = new BodyPose();

        public int Slot;

        /// <summary>Capture time: seconds since 1970 on the gateway's clock.</summary>
        public double Time;

        /// <summary>The source jumped, so nothing leads smoothly into this pose.</summary>
        public bool Cut;

        /// <summary>Frames before this one were left out because they could be predicted.</summary>
        public bool Predicted;

        internal void CopyFrom(PoseRecord other)
        {
            Pose.CopyFrom(other.Pose);
            Slot = other.Slot;
            Time = other.Time;
            Cut = other.Cut;
            Predicted = other.Predicted;
        }
    }
}
