using UnityEngine;

namespace Mocap.Samples
{
    /// <summary>A follower of your own: draws a rod for each of the performer's bones.</summary>
    public sealed class StickFigure : MocapFollower
    {
        const float Thickness = 0.05f, HeadSize = 0.2f;

        readonly Transform[] rods = new Transform[Rig.Count];
        Transform head;

        void Awake()
        {
            for (int joint = 1; joint < Rig.Count; joint++) rods[joint] = Part(PrimitiveType.Cube);
            head = Part(PrimitiveType.Sphere);
            head.localScale = Vector3.one * HeadSize;
        }

        protected override void Show(Subject subject)
        {
            BodyPose pose = subject.Pose;
            for (int joint = 1; joint < Rig.Count; joint++)
            {
                Vec3 start = pose.Positions[Rig.Parent(joint)], bone = pose.Positions[joint] - start;
                rods[joint].SetPositionAndRotation(
                    Origin.ToScene(start + bone * 0.5f), Origin.ToScene(Quat.Between(Vec3.Forward, bone)));
                rods[joint].localScale = new Vector3(Thickness, Thickness, bone.Length);
            }
            Vec3 up = pose.Rotation(RigJoint.Head) * Vec3.Up;
            head.position = Origin.ToScene(pose.Position(RigJoint.Head) + up * (HeadSize / 2));
        }

        Transform Part(PrimitiveType shape)
        {
            GameObject part = GameObject.CreatePrimitive(shape);
            Destroy(part.GetComponent<Collider>());
            part.transform.SetParent(transform, false);
            return part.transform;
        }
    }
}
