using System;
using UnityEngine;

namespace Mocap
{
    /// <summary>Drives a Humanoid Animator. The model must start in its T-pose or A-pose.</summary>
    [AddComponentMenu("Mocap/Humanoid")]
    public sealed class MocapHumanoid : MocapFollower
    {
        [Tooltip("On: steps are scaled to the model's legs, so its feet do not slide. "
            + "Off: it stays where the performer is, beside their props.")]
        public bool scaleTravel = true;

        HumanoidBones bones;
        FingerBones left, right;

        protected override void Attach()
        {
            try
            {
                var animator = GetComponentInChildren<Animator>();
                bones ??= new HumanoidBones(animator, Origin);
                left ??= new FingerBones(animator, bones, RigJoint.LeftHand, Origin);
                right ??= new FingerBones(animator, bones, RigJoint.RightHand, Origin);
            }
            catch (ArgumentException error)
            {
                Fail(error.Message);
            }
        }

        protected override void Show(Subject subject)
        {
            if (!subject.IsPerformer) return;
            Vec3 hips = bones.Retargeter.HipsPosition(subject.Pose, scaleTravel);
            // The root follows along the floor, for the sake of colliders, sounds and culling.
            transform.position = Origin.ToScene(new Vec3(hips.X, hips.Y, 0));
            bones.Transforms[0].position = Origin.ToScene(hips);
            for (int joint = 0; joint < Rig.Count; joint++)
            {
                Transform bone = bones.Transforms[joint];
                if (bone != null)
                    bone.rotation = Origin.ToScene(bones.Retargeter.BoneRotation(subject.Pose, (RigJoint)joint));
            }
            left.Show(subject.Pose, subject.LeftHand, Origin);
            right.Show(subject.Pose, subject.RightHand, Origin);
        }
    }
}
