using UnityEngine;

namespace Mocap
{
    /// <summary>Between the show's space and the scene, given the transform that stands for its origin.</summary>
    public static class Stage
    {
        public static Vector3 ToScene(this Transform stage, Vec3 position)
        {
            Vec3 v = UnityAxes.ToUnity(position);
            return stage.TransformPoint(new Vector3(v.X, v.Y, v.Z));
        }

        public static Quaternion ToScene(this Transform stage, Quat rotation)
        {
            Quat q = UnityAxes.ToUnity(rotation);
            return stage.rotation * new Quaternion(q.X, q.Y, q.Z, q.W);
        }

        public static Vec3 ToShow(this Transform stage, Vector3 position)
        {
            Vector3 v = stage.InverseTransformPoint(position);
            return UnityAxes.FromUnity(new Vec3(v.x, v.y, v.z));
        }

        public static Quat ToShow(this Transform stage, Quaternion rotation)
        {
            Quaternion q = Quaternion.Inverse(stage.rotation) * rotation;
            return UnityAxes.FromUnity(new Quat(q.x, q.y, q.z, q.w));
        }
    }
}
