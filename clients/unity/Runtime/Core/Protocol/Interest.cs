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

        /// <summary>Bytes a second; 0 for no limit.</summary>
        public int Budget;

        /// <summary>Frames are left out while prediction is within this many metres; 0 for never.</summary>
        public double Tolerance;

        internal Json ToJson() => Json.Object(
            ("rate", IfPositive(Rate)),
            ("performers", Performers == null ? null : Json.Array(Performers.Select(name => (Json)(name ?? "")))),
            ("joints", Joints == null ? null : Json.Array(Joints.Select(joint => (Json)Rig.Name(joint)))),
            ("view", View is var (at, along) && at.IsFinite && along.IsFinite && along.Length > 0
                ? Json.Object(("position", at), ("direction", along))
                : null),
            ("budget", IfPositive(Budget)),
            ("tolerance", IfPositive(Tolerance))).WithoutNulls();

        static Json IfPositive(double value) => value > 0 && Scalar.IsFinite(value) ? value : Json.Null;
    }
}
