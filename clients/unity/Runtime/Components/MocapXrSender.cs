using UnityEngine;

namespace Mocap
{
    /// <summary>Sends an XR rig's head and hands. The show infers the rest of the body.</summary>
    [AddComponentMenu("Mocap/XR Sender"), DefaultExecutionOrder(100)]
    public sealed class MocapXrSender : MocapSender
    {
        [Tooltip("The XR camera.")]
        public Transform head;

        [Tooltip("Follows the controller's grip pose, not its aim pose. Counts as lost while inactive.")]
        public Transform leftGrip, rightGrip;

        [Tooltip("The player's eye height when standing, in metres; 0 if unknown."), Min(0)]
        public float standingEyeHeight;

        public XrOffsets offsets = new XrOffsets();

        protected override string Obstacle => Client.CanPerform || Client.Self.Presence.Place != PlaceKind.None
            ? null
            : "a spectator needs a place to have a body; add a Mocap Presence";

        protected override void Send()
        {
            if (head == null)
            {
                Fail("set Head to the XR camera");
                return;
            }
            offsets.SetHead(Body, Origin.ToShow(head.position), Origin.ToShow(head.rotation));
            if (IsTracked(leftGrip, RigJoint.LeftHand))
                offsets.SetLeftHand(Body, Origin.ToShow(leftGrip.position), Origin.ToShow(leftGrip.rotation));
            if (IsTracked(rightGrip, RigJoint.RightHand))
                offsets.SetRightHand(Body, Origin.ToShow(rightGrip.position), Origin.ToShow(rightGrip.rotation));
            Client.SendTrackers(Body, standingEyeHeight);
        }

        bool IsTracked(Transform grip, RigJoint hand)
        {
            if (grip != null && grip.gameObject.activeInHierarchy) return true;
            Body.Confidences[(int)hand] = Confidence.Lost;
            return false;
        }
    }
}
