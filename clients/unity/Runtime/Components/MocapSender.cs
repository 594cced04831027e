using System;
using UnityEngine;

namespace Mocap
{
    /// <summary>Sends this player's body at a steady rate.</summary>
    public abstract class MocapSender : MocapBehaviour
    {
        [Tooltip("Poses a second, at most one a frame."), Range(1, 120)]
        public int rate = 60;

        protected readonly BodyPose Body = new BodyPose();

        double due;
        bool warned;

        /// <summary>Why no body may be sent now, or null. An operator can change that at any time.</summary>
        protected abstract string Obstacle { get; }

        protected abstract void Send();

        protected sealed override void Tick()
        {
            double now = Time.realtimeSinceStartupAsDouble;
            if (Client.State != ClientState.Connected || now < due) return;
            due = Math.Max(due + 1.0 / rate, now);
            string obstacle = Obstacle;
            if (obstacle == null) Send();
            else if (!warned) Debug.LogWarning($"Mocap: {GetType().Name} on {name}: {obstacle}", this);
            warned = obstacle != null;
        }
    }
}
