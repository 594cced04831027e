using System;
using UnityEngine;

namespace Mocap
{
    /// <summary>A Humanoid Animator's bones in the rig's order, measured as the model now stands.</summary>
    internal sealed class HumanoidBones
    {
        /// <summary>Null where the model lacks the bone.</summary>
        public readonly Transform[] Transforms = new Transform[Rig.Count];

        public readonly Retargeter Retargeter;

        readonly BodyPose pose = new BodyPose();

        /// <exception cref="ArgumentException">The model is not a usable humanoid.</exception>
        public HumanoidBones(Animator animator, Transform stage)
        {
            if (animator == null || !animator.isHuman)
                throw new ArgumentException("needs an Animator whose model's Animation Type is Humanoid");
            for (int joint = 0; joint < Rig.Count; joint++)
            {
                var bone = (HumanBodyBones)Enum.Parse(typeof(HumanBodyBones), ((RigJoint)joint).ToString());
                Transforms[joint] = animator.GetBoneTransform(bone);
            }
            // Measured from the model's own feet, wherever it was put, but at the stage's scale.
            Read(stage);
            Vec3 feet = stage.ToShow(animator.transform.position);
            Quat upright = stage.ToShow(animator.transform.rotation).Inverse;
            for (int joint = 0; joint < Rig.Count; joint++)
            {
                pose.Positions[joint] = upright * (pose.Positions[joint] - feet);
                pose.Rotations[joint] = upright * pose.Rotations[joint];
            }
            Retargeter = new Retargeter(pose);
        }

        /// <summary>The bones in the show's space. The next call overwrites the result.</summary>
        public BodyPose Read(Transform stage)
        {
            for (int joint = 0; joint < Rig.Count; joint++)
            {
                Transform bone = Transforms[joint];
                if (bone != null) pose.Set((RigJoint)joint, stage.ToShow(bone.position), stage.ToShow(bone.rotation));
            }
            return pose;
        }
    }
}
