using System;
using static Mocap.RigJoint;

namespace Mocap
{
    /// <summary>
    /// Carries poses between the rig and one humanoid model, whose bones have their own lengths and
    /// rest rotations. All poses are world poses, in the core's axes.
    /// </summary>
    public sealed class Retargeter
    {
        // An average adult's foot, as shares of the length of thigh plus shin.
        const float AnkleHeight = 0.08f / 0.83f;
        static readonly Vec3 AnkleToToes = new Vec3(0.14f, 0, -0.06f) * (1 / 0.83f);

        const float ShortestLeg = 1e-3f;

        static readonly RigJoint[] Optional =
            { Chest, UpperChest, Neck, LeftShoulder, RightShoulder, LeftToes, RightToes };

        /// <summary>The model in a T-pose facing +x. Bones that it lacks are lost.</summary>
        readonly BodyPose tPose = new BodyPose();
        readonly float legLength;
        readonly float ankleHeight;

        /// <param name="rest">
        /// The model's bones while it stands upright on z = 0, facing any way, in a T-pose or an
        /// A-pose. Bones that it lacks are <see cref="Confidence.Lost"/>.
        /// </param>
        public Retargeter(BodyPose rest)
        {
            tPose.CopyFrom(rest);
            for (var joint = Hips; joint <= RightToes; joint++)
            {
                if (!Has((int)joint) && Array.IndexOf(Optional, joint) < 0)
                    throw new ArgumentException($"the model has no {joint} bone");
            }
            legLength = LegLength(rest);
            if (!(legLength > ShortestLeg))
                throw new ArgumentException("the model's legs have no length; is its scale zero?");
            ankleHeight = (rest.Position(LeftFoot).Z + rest.Position(RightFoot).Z) / 2;

            FaceForward();
            Straighten(LeftUpperArm, LeftHand, Vec3.Left);
            Straighten(RightUpperArm, RightHand, -Vec3.Left);
            StraightenLeg(LeftUpperLeg);
            StraightenLeg(RightUpperLeg);
            PlaceMissingJoints();
        }

        /// <summary>The height of the model's head joint when it stands.</summary>
        public float HeadHeight => tPose.Position(Head).Z;

        /// <summary>The model's legs, divided by the performer's.</summary>
        public float Scale(BodyPose performer)
        {
            float theirs = LegLength(performer);
            return theirs > ShortestLeg ? legLength / theirs : 1;
        }

        /// <summary>The rotation to give one of the model's bones. Set parents first.</summary>
        public Quat BoneRotation(BodyPose performer, RigJoint joint)
        {
            // The top bone of a short spine carries the arms, so it turns as the upper chest does.
            bool topOfSpine = !Has((int)UpperChest)
                && joint == (Has((int)Chest) ? Chest : Spine);
            return performer.Rotation(topOfSpine ? UpperChest : joint) * tPose.Rotation(joint);
        }

        /// <summary>Where to put the model's hips bone, so that its feet meet the floor.</summary>
        /// <param name="scaleTravel">
        /// True scales steps to the model's legs, so that its feet do not slide. False keeps it
        /// where the performer is, beside their props and partners.
        /// </param>
        public Vec3 HipsPosition(BodyPose performer, bool scaleTravel = true)
        {
            // Models disagree on where the hips bone sits, but not on where the legs start.
            Vec3 pelvis = Pelvis(performer);
            float scale = Scale(performer);
            float travel = scaleTravel ? scale : 1;
            float height = pelvis.Z * scale - AnkleHeight * legLength + ankleHeight;
            return new Vec3(pelvis.X * travel, pelvis.Y * travel, height)
                + performer.Rotation(Hips) * (tPose.Position(Hips) - Pelvis(tPose));
        }

        /// <summary>The other way: fills all 22 of the rig's joints from the model's bones.</summary>
        public void ToRig(BodyPose bones, BodyPose performer)
        {
            for (int joint = 0; joint < Rig.Count; joint++)
            {
                if (Has(joint))
                {
                    Quat turn = bones.Rotations[joint] * tPose.Rotations[joint].Inverse;
                    performer.Set((RigJoint)joint, bones.Positions[joint], turn);
                    continue;
                }
                int parent = Rig.Parent(joint);
                Quat carried = performer.Rotations[parent];
                Vec3 offset = carried * (tPose.Positions[joint] - tPose.Positions[parent]);
                performer.Set(
                    (RigJoint)joint, performer.Positions[parent] + offset, carried, Confidence.Inferred);
            }
        }

        internal Quat TPoseRotation(RigJoint joint) => tPose.Rotation(joint);

        bool Has(int joint) => tPose.Confidences[joint] != Confidence.Lost;

        static Vec3 Pelvis(BodyPose pose) =>
            Vec3.Blend(pose.Position(LeftUpperLeg), pose.Position(RightUpperLeg), 0.5f);

        static Vec3 Bone(BodyPose pose, RigJoint start) =>
            pose.Position(start + 1) - pose.Position(start);

        static float LegLength(BodyPose pose) =>
            (Bone(pose, LeftUpperLeg).Length + Bone(pose, LeftLowerLeg).Length
                + Bone(pose, RightUpperLeg).Length + Bone(pose, RightLowerLeg).Length) / 2;

        void FaceForward()
        {
            Vec3 left = tPose.Position(LeftUpperLeg) - tPose.Position(RightUpperLeg);
            Turn(Hips, RightToes, Quat.FromRotationVector(Vec3.Up * (float)Math.Atan2(left.X, left.Y)));
        }

        /// <summary>Points both long bones of a limb one way. Its end comes along.</summary>
        void Straighten(RigJoint upper, RigJoint end, Vec3 direction)
        {
            Turn(upper, end, Quat.Between(Bone(tPose, upper), direction));
            Turn(upper + 1, end, Quat.Between(Bone(tPose, upper + 1), direction));
        }

        /// <summary>The foot keeps its rotation, since it already rests flat on the floor.</summary>
        void StraightenLeg(RigJoint upper)
        {
            RigJoint foot = upper + 2, toes = upper + 3;
            Quat flat = tPose.Rotation(foot);
            Straighten(upper, toes, -Vec3.Up);
            Turn(foot, toes, flat * tPose.Rotation(foot).Inverse);
        }

        /// <summary>Turns a run of joints about the first of them.</summary>
        void Turn(RigJoint first, RigJoint last, Quat turn)
        {
            Vec3 pivot = tPose.Position(first);
            for (int joint = (int)first; joint <= (int)last; joint++)
            {
                tPose.Positions[joint] = pivot + turn * (tPose.Positions[joint] - pivot);
                tPose.Rotations[joint] = turn * tPose.Rotations[joint];
            }
        }

        /// <summary>Spaces each missing joint evenly between its neighbours.</summary>
        void PlaceMissingJoints()
        {
            foreach (RigJoint optional in Optional)
            {
                int joint = (int)optional;
                if (Has(joint)) continue;
                Vec3 parent = tPose.Positions[Rig.Parent(joint)];
                if (optional == LeftToes || optional == RightToes)
                {
                    tPose.Positions[joint] = parent + AnkleToToes * legLength;
                    continue;
                }
                int next = joint + 1;
                while (!Has(next)) next++;
                tPose.Positions[joint] = Vec3.Blend(parent, tPose.Positions[next], 1f / (next - joint + 1));
            }
        }
    }
}
