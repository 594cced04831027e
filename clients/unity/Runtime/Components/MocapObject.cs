using UnityEngine;

namespace Mocap
{
    /// <summary>Moves with an object, or with one joint of a performer.</summary>
    [AddComponentMenu("Mocap/Object")]
    public sealed class MocapObject : MocapFollower
    {
        [Tooltip("Scales a model that is one unit across to the object's size.")]
        public bool applySize = true;

        [Tooltip("The joint to follow, if the subject is a performer.")]
        public RigJoint joint = RigJoint.Hips;

        protected override void Show(Subject subject)
        {
            RigJoint followed = subject.IsPerformer ? joint : RigJoint.Hips;
            transform.SetPositionAndRotation(
                Origin.ToScene(subject.Pose.Position(followed)), Origin.ToScene(subject.Pose.Rotation(followed)));
            if (applySize && subject.Size > 0) transform.localScale = Vector3.one * subject.Size;
        }
    }
}
