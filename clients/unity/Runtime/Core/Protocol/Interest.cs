using System.Collections.Generic;
using System.Linq;

namespace Mocap
{
    /// <summary>Asks the gateway for less. The default asks for everything.</summary>
    public struct Interest
    {
        /// <summary>Most frames a second of each subject; 0 for the gateway's rate.</summary>
        public double Rate;

        /// <summary>Only these performers; null for all. Objects still come.</summary>
        public IReadOnlyList<string> Performers;

        /// <summary>Only these joints, and those that they hang from; null for all.</summary>
        public IReadOnlyList<RigJoint> Joints;

        /// <summary>Where the spectator looks from. Far and unseen subjects come less often.</summary>
        public (Vec3 Position, Vec3 Direction)? View;

        /// <summary>Bytes a second, from 500; 0 for no limit.</summary>
        public int Budget;

        /// <summary>Frames are left out while prediction is within this many metres; 0 for never.</summary>
        public double Tolerance;

        internal Json ToJson() => Json.Object(
            ("rate", IfPositive(Rate, 0.1, 1000)),
            ("performers", Performers == null ? null : Json.Array(Performers.Select(name => (Json)(name ?? "")))),
            ("joints", Joints == null ? null : Json.Array(Joints.Select(joint => (Json)Rig.Name(joint)))),
            ("view", View is var (at, along) && at.Length < 1e8f && along.Length is > 1e-6f and < 1e8f
                ? Json.Object(("position", at), ("direction", along))
                : null),
            ("budget", IfPositive(Budget, 500, int.MaxValue)),
            ("tolerance", IfPositive(Tolerance, 0, 1))).WithoutNulls();

        /// <summary>The gateway would end the connection over a value outside its range.</summary>
        static Json IfPositive(double value, double low, double high) =>
            value > 0 ? Scalar.Clamp(value, low, high) : Json.Null;
    }
}
