namespace Mocap
{
    /// <summary>A performer or an object.</summary>
    public sealed class Subject
    {
        internal readonly JitterBuffer Buffer = new JitterBuffer();
        internal float RosterSize;

        internal Subject() { }

        public string Name { get; internal set; }

        /// <summary>"performer", or what to draw, such as "basketball".</summary>
        public string Kind { get; internal set; }

        /// <summary>An object's diameter in metres.</summary>
        public float Size { get; private set; }

        /// <summary>The name of a performer's avatar, or "".</summary>
        public string Avatar { get; internal set; } = "";

        public bool IsAudience { get; internal set; }

        public bool IsPerformer => Kind == "performer";
        public bool IsProp => Kind == "prop";

        /// <summary>The pose to draw. Each <see cref="MocapClient.Update"/> overwrites it.</summary>
        public BodyPose Pose { get; } = new BodyPose();

        /// <summary>The capture time that <see cref="Pose"/> shows, on the gateway's clock.</summary>
        public double Time { get; private set; }

        /// <summary>Tracked only with <see cref="MocapClient.HandsAndFaces"/>, as are the other hand and the face.</summary>
        public Hand LeftHand { get; } = new Hand();

        public Hand RightHand { get; } = new Hand();
        public Face Face { get; } = new Face();

        /// <summary>The middle of a performer's head, for their voice.</summary>
        public Vec3 Head => Pose.Position(RigJoint.Head) + Pose.Rotation(RigJoint.Head) * Vec3.Up * 0.1f;

        internal void Play(double now)
        {
            Size = RosterSize;
            Time = Buffer.Sample(now, Pose);
            LeftHand.Play(Time, now);
            RightHand.Play(Time, now);
            Face.Play(Time, now);
        }

        /// <summary>Shows an object here instead, until the next Update.</summary>
        internal void Put(Vec3 position, Quat rotation, float size) =>
            (Pose.Positions[0], Pose.Rotations[0], Size) = (position, rotation, size);
    }
}
