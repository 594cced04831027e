using System;
using System.Collections.Generic;

namespace Mocap
{
    /// <summary>Puts a <see cref="Hand"/> on one of a model's hands, whose bones have any rest rotations.</summary>
    public sealed class FingerRetargeter
    {
        readonly RigJoint wrist;
        readonly Quat[] tPose = new Quat[Hand.Joints], bones = new Quat[Hand.Joints];

        /// <param name="restWrist">The hand bone's rotation, as <paramref name="body"/> was given it.</param>
        /// <param name="rest">The 15 finger bones in that same pose and space; null for those that the model lacks.</param>
        public FingerRetargeter(
            Retargeter body, RigJoint wrist, Quat restWrist, IReadOnlyList<(Vec3 Position, Quat Rotation)?> rest)
        {
            if (!(wrist is RigJoint.LeftHand or RigJoint.RightHand)) throw new ArgumentException($"{wrist} is not a hand");
            if (rest.Count != Hand.Joints) throw new ArgumentException($"a hand has {Hand.Joints} bones, not {rest.Count}");
            this.wrist = wrist;
            Quat raised = body.TPoseRotation(wrist) * restWrist.Inverse, turn = raised;
            Vec3 outward = wrist == RigJoint.LeftHand ? Vec3.Left : -Vec3.Left;
            for (int joint = 0; joint < Hand.Joints; joint++)
            {
                if (joint % 3 == 0) turn = raised;
                if (!(rest[joint] is var (position, rotation))) continue;
                // Many models rest with curled fingers. Thumbs have no one direction, and stay as modelled.
                if (joint >= 3 && joint % 3 < 2 && rest[joint + 1] is var (next, _))
                    turn = Quat.Between(turn * (next - position), outward) * turn;
                tPose[joint] = turn * rotation;
            }
        }

        /// <returns>World rotations for the 15 bones; set parents first. The next call overwrites them.</returns>
        public IReadOnlyList<Quat> BoneRotations(BodyPose performer, Hand hand)
        {
            Quat carried = Quat.Identity;
            for (int joint = 0; joint < Hand.Joints; joint++)
            {
                carried = (joint % 3 == 0 ? performer.Rotation(wrist) : carried) * hand.Rotations[joint];
                bones[joint] = carried * tPose[joint];
            }
            return bones;
        }
    }
}
