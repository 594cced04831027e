using System;

namespace Mocap
{
    /// <summary>
    /// World positions and rotations, indexed by <see cref="RigJoint"/>. Every rotation is identity
    /// in a T-pose facing +x. An object uses index 0 alone.
    /// </summary>
    public sealed class BodyPose
    {
        public readonly Vec3[] Positions = new Vec3[Rig.Count];
        public readonly Quat[] Rotations = new Quat[Rig.Count];
        public readonly Confidence[] Confidences = new Confidence[Rig.Count];

        public BodyPose()
        {
            for (int joint = 0; joint < Rig.Count; joint++) Rotations[joint] = Quat.Identity;
        }

        /// <summary>22 for a performer, 1 for an object.</summary>
        public int Count { get; internal set; } = Rig.Count;

        public Vec3 Position(RigJoint joint) => Positions[(int)joint];

        public Quat Rotation(RigJoint joint) => Rotations[(int)joint];

        public void Set(
            RigJoint joint, Vec3 position, Quat rotation, Confidence confidence = Confidence.Measured)
        {
            Positions[(int)joint] = position;
            Rotations[(int)joint] = rotation;
            Confidences[(int)joint] = confidence;
        }

        public void CopyFrom(BodyPose other)
        {
            Count = other.Count;
            Array.Copy(other.Positions, Positions, Count);
            Array.Copy(other.Rotations, Rotations, Count);
            Array.Copy(other.Confidences, Confidences, Count);
        }

        /// <summary>Becomes a at share 0 and b at 1, and carries on beyond. Either may be this.</summary>
        internal void Blend(BodyPose a, BodyPose b, float share)
        {
            Count = b.Count;
            for (int joint = 0; joint < Count; joint++)
            {
                Positions[joint] = Vec3.Blend(a.Positions[joint], b.Positions[joint], share);
                Rotations[joint] = Quat.Blend(a.Rotations[joint], b.Rotations[joint], share);
                Confidences[joint] = b.Confidences[joint];
            }
        }
    }
}
