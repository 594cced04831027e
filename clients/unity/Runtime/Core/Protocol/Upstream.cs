using System;
using System.IO;

namespace Mocap
{
    /// <summary>Writes the binary messages that a client sends, each over the last.</summary>
    internal sealed class Upstream
    {
        const int Longest = 14 + Rig.Count * 29;
        const float MaxHeight = 10, MaxDistance = 8000;

        readonly BinaryWriter writer;

        public Upstream() => writer = new BinaryWriter(new MemoryStream(Data));

        public byte[] Data { get; } = new byte[Longest];

        public int Length => (int)writer.BaseStream.Position;

        public void WriteAcknowledgement(long ticks) => Begin(Wire.Acknowledgement, ticks);

        public void WriteBody(byte kind, double time, float height, int joints, BodyPose pose)
        {
            Begin(kind, (long)Math.Round(time * Wire.TicksPerSecond));
            writer.Write(height is > 0 and <= MaxHeight ? height : 0f);
            WriteUnsigned(joints, 3);
            for (int joint = 0; joint < Rig.Count; joint++)
            {
                if (!Rig.Has(joints, joint)) continue;
                // A tracker's glitch would get the whole connection refused, so call it lost.
                bool usable = pose.Positions[joint].Length < MaxDistance && pose.Rotations[joint].IsRotation;
                Vec3 position = usable ? pose.Positions[joint] : Vec3.Zero;
                Quat rotation = pose.Rotations[joint].Normalised;
                writer.Write(position.X);
                writer.Write(position.Y);
                writer.Write(position.Z);
                writer.Write(rotation.X);
                writer.Write(rotation.Y);
                writer.Write(rotation.Z);
                writer.Write(rotation.W);
                writer.Write((byte)(usable ? pose.Confidences[joint] : Confidence.Lost));
            }
        }

        void Begin(byte kind, long ticks)
        {
            writer.BaseStream.Position = 0;
            writer.Write(kind);
            WriteUnsigned(ticks, 6);
        }

        void WriteUnsigned(long value, int bytes)
        {
            for (int i = 0; i < bytes; i++) writer.Write((byte)(value >> 8 * i));
        }
    }
}
