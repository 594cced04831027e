using System;

namespace Mocap
{
    /// <summary>A seat or a spawn point.</summary>
    public readonly struct Place
    {
        /// <summary>On the floor.</summary>
        public readonly Vec3 Position;

        /// <summary>Radians; 0 faces +x.</summary>
        public readonly float Yaw;

        public readonly bool Seated;

        public Place(Vec3 position, float yaw, bool seated) => (Position, Yaw, Seated) = (position, yaw, seated);

        internal Place(Json given, bool seated) : this(given["position"].AsVec3(), (float)given["yaw"].AsNumber(), seated) { }

        /// <summary>Where an XR rig must go for its player, who may be anywhere in it, to be here and face this way.</summary>
        /// <param name="rig">The rig's origin, on its floor.</param>
        public (Vec3 Position, Quat Rotation) Carry(Vec3 rig, Quat rigRotation, Vec3 head, Quat gaze)
        {
            Vec3 ahead = gaze * Vec3.Forward;
            Quat turn = Quat.FromRotationVector(Vec3.Up * (Yaw - (float)Math.Atan2(ahead.Y, ahead.X)));
            return (Position + turn * new Vec3(rig.X - head.X, rig.Y - head.Y, 0), turn * rigRotation);
        }
    }
}
