using System;
using UnityEngine;

namespace Mocap
{
    /// <summary>Sends a Humanoid Animator's body. The model must start in its T-pose or A-pose.</summary>
    [AddComponentMenu("Mocap/Animator Sender"), DefaultExecutionOrder(100)]
    public sealed class MocapAnimatorSender : MocapSender
    {
        HumanoidBones bones;

        protected override string Obstacle =>
            Client.CanPerform ? null : "a spectator may not send a whole body; join with a performer's invitation";

        protected override void Attach()
        {
            try
            {
                var animator = GetComponentInChildren<Animator>();
                bones ??= new HumanoidBones(animator, Origin);
                // The audience is watching even when no camera here is.
                animator.cullingMode = AnimatorCullingMode.AlwaysAnimate;
            }
            catch (ArgumentException error)
            {
                Fail(error.Message);
            }
        }

        protected override void Send()
        {
            bones.Retargeter.ToRig(bones.Read(Origin), Body);
            Client.SendSkeleton(Body, bones.Retargeter.HeadHeight);
        }
    }
}
