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

        protected abstract void Send();

        protected sealed override void Tick()
        {
            double now = Time.realtimeSinceStartupAsDouble;
            if (Client.State != ClientState.Connected || now < due) return;
            due = Math.Max(due + 1.0 / rate, now);
            if (Client.CanPerform) Send();
            else Fail($"a {Client.Role} may not send a body; join with a performer's invitation");
        }
    }
}
