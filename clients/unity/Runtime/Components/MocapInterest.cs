using System;
using UnityEngine;

namespace Mocap
{
    /// <summary>Asks the gateway for less, while enabled.</summary>
    [AddComponentMenu("Mocap/Interest")]
    public sealed class MocapInterest : MocapBehaviour
    {
        [Tooltip("Usually the camera. Those far from it or behind it are sent less often.")]
        public Transform view;

        [Tooltip("Most frames a second of each subject; 0 for the gateway's rate."), Range(0, 120)]
        public int rate;

        [Tooltip("Bytes a second; 0 for no limit."), Min(0)]
        public int budget;

        [Tooltip("Frames are left out while prediction is within this many metres."), Range(0, 0.1f)]
        public float tolerance;

        [Tooltip("Empty for all.")]
        public string[] performers = Array.Empty<string>();

        [Tooltip("Empty for all.")]
        public RigJoint[] joints = Array.Empty<RigJoint>();

        protected override void Tick()
        {
            var interest = new Interest
            {
                Rate = rate,
                Budget = budget,
                Tolerance = tolerance,
                Performers = performers.Length > 0 ? performers : null,
                Joints = joints.Length > 0 ? joints : null,
            };
            if (view != null)
                interest.View = (Origin.ToShow(view.position), Origin.ToShow(view.rotation) * Vec3.Forward);
            Client.Interest = interest;
        }

        protected override void Detach() => Client.Interest = default;
    }
}
