namespace Mocap
{
    /// <summary>A performer or an object.</summary>
    public sealed class Subject
    {
        internal readonly JitterBuffer Buffer = new JitterBuffer();

        internal Subject() { }

        public string Name { get; internal set; }

        /// <summary>"performer", or what to draw, such as "basketball".</summary>
        public string Kind { get; internal set; }

        /// <summary>An object's diameter in metres.</summary>
        public float Size { get; internal set; }

        public bool IsPerformer => Kind == "performer";

        /// <summary>The pose to draw. Each <see cref="MocapClient.Update"/> overwrites it.</summary>
        public BodyPose Pose { get; } = new BodyPose();

        /// <summary>The capture time that <see cref="Pose"/> shows, on the gateway's clock.</summary>
        public double Time { get; internal set; }
    }
}
