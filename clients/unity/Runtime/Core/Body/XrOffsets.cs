using System;

namespace Mocap
{
    /// <summary>Turns the poses of a headset and its controllers into the rig's joints.</summary>
    [Serializable]
    public sealed class XrOffsets
    {
        /// <summary>Metres from between the eyes, straight back to the top of the neck.</summary>
        public float EyesToHead = 0.10f;

        /// <summary>Metres from the middle of the fist to the wrist.</summary>
        public float GripToWrist = 0.08f;

        // An OpenXR grip pose points forward from little finger to thumb, and up toward the arm.
        // In a T-pose, palms down, it is therefore rolled a quarter turn: each hand its own way.
        static readonly Quat Roll = Quat.FromRotationVector(Vec3.Forward * (float)(Math.PI / 2));

        public void SetHead(BodyPose pose, Vec3 eyes, Quat gaze) =>
            pose.Set(RigJoint.Head, eyes - gaze * Vec3.Forward * EyesToHead, gaze);

        public void SetLeftHand(BodyPose pose, Vec3 fist, Quat grip) =>
            pose.Set(RigJoint.LeftHand, Wrist(fist, grip), grip * Roll.Inverse);

        public void SetRightHand(BodyPose pose, Vec3 fist, Quat grip) =>
            pose.Set(RigJoint.RightHand, Wrist(fist, grip), grip * Roll);

        Vec3 Wrist(Vec3 fist, Quat grip) => fist + grip * Vec3.Up * GripToWrist;
    }
}
