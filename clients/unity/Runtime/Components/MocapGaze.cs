using System.Linq;
using UnityEngine;

namespace Mocap
{
    /// <summary>Asks for the face pictures of the nearest people in view. Each <see cref="MocapFacePicture"/> shows one.</summary>
    [AddComponentMenu("Mocap/Gaze")]
    public sealed class MocapGaze : MocapBehaviour
    {
        const double Interval = 0.5;

        [Tooltip("Empty for the main camera.")]
        public Transform view;

        [Tooltip("Metres. A picture is too small to see from further."), Min(0)]
        public float range = 12;

        double due;

        protected override void Attach() => Client.Media.Enabled = true;

        protected override void Detach() => Client.Media.LookingAt = null;

        protected override void Tick()
        {
            if (MocapConnection.Now < due) return;
            due = MocapConnection.Now + Interval;
            Transform eye = view != null || Camera.main == null ? view : Camera.main.transform;
            if (eye == null) return;
            Client.Media.LookingAt = Client.World
                .InView(Origin.ToShow(eye.position), Origin.ToShow(eye.rotation) * Vec3.Forward, range)
                .Where(seen => seen != Client.Name).ToArray();
        }
    }
}
