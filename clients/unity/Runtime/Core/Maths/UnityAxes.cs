namespace Mocap
{
    /// <summary>
    /// Between the core's axes (right-handed: x forward, y left, z up) and Unity's (left-handed:
    /// x right, y up, z forward). The mirror reverses the sense of every turn, hence -w.
    /// </summary>
    public static class UnityAxes
    {
        public static Vec3 ToUnity(Vec3 v) => new Vec3(-v.Y, v.Z, v.X);
        public static Quat ToUnity(Quat q) => new Quat(-q.Y, q.Z, q.X, -q.W);
        public static Vec3 FromUnity(Vec3 v) => new Vec3(v.Z, -v.X, v.Y);
        public static Quat FromUnity(Quat q) => new Quat(q.Z, -q.X, q.Y, -q.W);
    }
}
