namespace Mocap
{
    /// <summary>
    /// The joints of every performer, parents first, named as in Unity's HumanBodyBones.
    /// A joint sits at the start of its bone: LeftHand is the wrist.
    /// </summary>
    public enum RigJoint
    {
        Hips, Spine, Chest, UpperChest, Neck, Head,
        LeftShoulder, LeftUpperArm, LeftLowerArm, LeftHand,
        RightShoulder, RightUpperArm, RightLowerArm, RightHand,
        LeftUpperLeg, LeftLowerLeg, LeftFoot, LeftToes,
        RightUpperLeg, RightLowerLeg, RightFoot, RightToes,
    }

    public enum Confidence : byte { Lost, Inferred, Measured }

    public static class Rig
    {
        public const int Count = 22;

        internal const int AllJoints = (1 << Count) - 1;

        static readonly int[] Parents =
            { -1, 0, 1, 2, 3, 4, 3, 6, 7, 8, 3, 10, 11, 12, 0, 14, 15, 16, 0, 18, 19, 20 };

        static readonly string[] Names =
        {
            "hips", "spine", "chest", "upper_chest", "neck", "head",
            "left_shoulder", "left_upper_arm", "left_lower_arm", "left_hand",
            "right_shoulder", "right_upper_arm", "right_lower_arm", "right_hand",
            "left_upper_leg", "left_lower_leg", "left_foot", "left_toes",
            "right_upper_leg", "right_lower_leg", "right_foot", "right_toes",
        };

        /// <summary>The joint that this one hangs from, or -1 for the hips.</summary>
        public static int Parent(int joint) => Parents[joint];

        /// <summary>The joint's name in ROS and on the wire.</summary>
        public static string Name(RigJoint joint) => Names[(int)joint];

        internal static bool Has(int mask, int joint) => (mask >> joint & 1) != 0;
    }
}
