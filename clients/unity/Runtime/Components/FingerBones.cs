using System.Collections.Generic;
using UnityEngine;

namespace Mocap
{
    /// <summary>The fingers of one of a Humanoid Animator's hands.</summary>
    internal sealed class FingerBones
    {
        readonly Transform[] transforms = new Transform[Hand.Joints];
        readonly Quaternion[] rest = new Quaternion[Hand.Joints];
        readonly FingerRetargeter retargeter;
        bool driven;

        /// <summary>The model must stand as it did for <paramref name="body"/>.</summary>
        public FingerBones(Animator animator, HumanoidBones body, RigJoint wrist, Transform stage)
        {
            // Unity numbers each hand's bones in our order.
            HumanBodyBones first = wrist == RigJoint.LeftHand ? HumanBodyBones.LeftThumbProximal : HumanBodyBones.RightThumbProximal;
            Quat upright = stage.ToShow(animator.transform.rotation).Inverse;
            var measured = new (Vec3, Quat)?[Hand.Joints];
            for (int joint = 0; joint < Hand.Joints; joint++)
            {
                Transform bone = transforms[joint] = animator.GetBoneTransform(first + joint);
                if (bone == null) continue;
                rest[joint] = bone.localRotation;
                measured[joint] = (upright * stage.ToShow(bone.position), upright * stage.ToShow(bone.rotation));
            }
            Quat restWrist = upright * stage.ToShow(body.Transforms[(int)wrist].rotation);
            retargeter = new FingerRetargeter(body.Retargeter, wrist, restWrist, measured);
        }

        /// <summary>Fingers that are not tracked go back to rest once, and are then left to the Animator.</summary>
        public void Show(BodyPose pose, Hand hand, Transform stage)
        {
            if (!hand.IsTracked && !driven) return;
            driven = hand.IsTracked;
            IReadOnlyList<Quat> rotations = retargeter.BoneRotations(pose, hand);
            for (int joint = 0; joint < Hand.Joints; joint++)
            {
                if (transforms[joint] == null) continue;
                if (driven) transforms[joint].rotation = stage.ToScene(rotations[joint]);
                else transforms[joint].localRotation = rest[joint];
            }
        }
    }
}
