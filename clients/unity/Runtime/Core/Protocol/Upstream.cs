using System.IO;
using System.Text;

namespace Mocap
{
    /// <summary>Writes the binary messages that a client sends, each over the last.</summary>
    internal sealed class Upstream
    {
        const float MaxHeight = 10, MaxDistance = 8000;

        readonly BinaryWriter writer = new BinaryWriter(new MemoryStream());
        (string Text, byte[] Bytes) name;

        public byte[] Data => ((MemoryStream)writer.BaseStream).GetBuffer();

        public int Length => (int)writer.BaseStream.Position;

        public void WriteAcknowledgement(long ticks) => Begin(Wire.Acknowledgement, ticks);

        public void WriteBody(byte kind, double time, float height, int joints, BodyPose pose)
        {
            Begin(kind, Wire.Ticks(time));
            writer.Write(height is > 0 and <= MaxHeight ? height : 0f);
            WriteUnsigned(joints, 3);
            for (int joint = 0; joint < Rig.Count; joint++)
            {
                if (!Rig.Has(joints, joint)) continue;
                // A tracker's glitch would get the whole connection refused, so call it lost.
                bool usable = pose.Positions[joint].Length < MaxDistance && pose.Rotations[joint].IsRotation;
                WritePlace(usable ? pose.Positions[joint] : Vec3.Zero, pose.Rotations[joint].Normalised);
                writer.Write((byte)(usable ? pose.Confidences[joint] : Confidence.Lost));
            }
        }

        public void WriteVoice(double time, int level, byte[] packet, int length)
        {
            BeginNamed(Wire.Voice, time, "");
            writer.Write((byte)level);
            writer.Write(packet, 0, length);
        }

        public void WriteMove(double time, string prop, Vec3 position, Quat rotation, float size)
        {
            BeginNamed(Wire.Move, time, prop);
            WritePlace(position, rotation);
            writer.Write(size);
        }

        void WritePlace(Vec3 position, Quat rotation)
        {
            writer.Write(position.X);
            writer.Write(position.Y);
            writer.Write(position.Z);
            writer.Write(rotation.X);
            writer.Write(rotation.Y);
            writer.Write(rotation.Z);
            writer.Write(rotation.W);
        }

        void BeginNamed(byte kind, double time, string whose)
        {
            if (whose != name.Text) name = (whose, Encoding.UTF8.GetBytes(whose));
            Begin(kind, Wire.Ticks(time));
            WriteUnsigned(name.Bytes.Length, 2);
            writer.Write(name.Bytes);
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
