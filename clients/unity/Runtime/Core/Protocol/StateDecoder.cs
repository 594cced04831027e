using System;

namespace Mocap
{
    /// <summary>Decodes one connection's state messages. It allocates only for a new slot.</summary>
    public sealed class StateDecoder
    {
        const int Key = 0x01, Cut = 0x02, Rigid = 0x04, Age = 0x08;
        const int Bones = 0x10, Confidences = 0x20, Predicted = 0x40, Reserved = 0x80;

        const float RootStep = 0.002f, BoneStep = 0.001f, FineStep = 0.012f, CoarseStep = 0.036f;

        const int CoarseJoints = 1 << (int)RigJoint.LeftHand | 1 << (int)RigJoint.RightHand
            | 1 << (int)RigJoint.LeftToes | 1 << (int)RigJoint.RightToes;

        static readonly int[] Widths = { 0, 1, 2, 3, 4, 6, 10, 24 };

        readonly SlotState[] slots = new SlotState[Wire.Slots];
        readonly PoseRecord record = new PoseRecord();
        readonly Action<PoseRecord> show;

        /// <param name="show">Gets each record to be shown. The next one overwrites it.</param>
        public StateDecoder(Action<PoseRecord> show) => this.show = show;

        public static bool IsState(byte[] data, int length) =>
            length > 0 && (data[0] == Wire.State || data[0] == Wire.MaskedState);

        public void Forget(int slot) => slots[slot] = null;

        public void ForgetAll() => Array.Clear(slots, 0, slots.Length);

        /// <returns>The message's time in ticks, to be acknowledged.</returns>
        /// <exception cref="FormatException">The message is malformed: reconnect.</exception>
        public long Decode(byte[] data, int length)
        {
            if (!IsState(data, length)) throw new FormatException("not a state message");
            var reader = new BitReader(data, length);
            bool masked = reader.Unsigned(8) == Wire.MaskedState;
            long sent = reader.Unsigned(48);
            long count = reader.Unsigned(16);
            int mask = masked ? ReadJoints(ref reader) : Rig.AllJoints;
            if (!Rig.Has(mask, 0)) throw new FormatException("the mask lacks the hips");

            for (int age = 0; count > 0; count--)
            {
                int number = reader.Varint();
                int flags = (int)reader.Unsigned(8);
                SlotState slot = SlotFor(number, flags);
                if ((flags & Age) != 0) age = reader.Varint();
                if ((flags & Bones) != 0) ReadBones(ref reader, slot);
                if ((flags & Confidences) != 0) ReadConfidences(ref reader, slot);
                ReadTriples(ref reader, slot, (flags & Rigid) != 0 ? 1 : mask);

                slot.CutPending |= (flags & Cut) != 0;
                if (sent - age <= slot.Shown) continue;
                slot.Shown = sent - age;
                record.Slot = number;
                record.Time = slot.Shown / Wire.TicksPerSecond;
                record.Cut = slot.CutPending;
                record.Predicted = (flags & Predicted) != 0;
                slot.CutPending = false;
                BuildPose(slot, mask, (flags & Rigid) != 0, record.Pose);
                show(record);
            }
            if (!reader.AtEnd) throw new FormatException("the message has bytes left over");
            return sent;
        }

        SlotState SlotFor(int number, int flags)
        {
            if (number >= Wire.Slots) throw new FormatException($"slot {number} is out of range");
            if ((flags & Reserved) != 0) throw new FormatException("a record has an unknown flag");
            if ((flags & Key) == 0)
                return slots[number] ?? throw new FormatException($"slot {number} starts without a key");
            SlotState slot = slots[number] ??= new SlotState();
            slot.Root = default;
            Array.Clear(slot.Turns, 0, Rig.Count);
            return slot;
        }

        static int ReadJoints(ref BitReader reader)
        {
            int joints = (int)reader.Unsigned(24);
            return joints <= Rig.AllJoints ? joints : throw new FormatException("a joint is above 21");
        }

        static void ReadBones(ref BitReader reader, SlotState slot)
        {
            int joints = ReadJoints(ref reader);
            for (int joint = 0; joint < Rig.Count; joint++)
            {
                if (!Rig.Has(joints, joint)) continue;
                slot.Offsets[joint] =
                    new Vec3(reader.Signed(16), reader.Signed(16), reader.Signed(16)) * BoneStep;
            }
        }

        static void ReadConfidences(ref BitReader reader, SlotState slot)
        {
            for (int joint = 0; joint < 48 / 2; joint++)
            {
                long level = reader.Unsigned(2);
                if (level > (long)Confidence.Measured) throw new FormatException("a confidence is 3");
                if (joint < Rig.Count) slot.Confidences[joint] = (Confidence)level;
            }
        }

        static void ReadTriples(ref BitReader reader, SlotState slot, int joints)
        {
            slot.Root.Add(ref reader);
            for (int joint = 0; joint < Rig.Count; joint++)
            {
                if (Rig.Has(joints, joint)) slot.Turns[joint].Add(ref reader);
            }
            reader.SkipPadding();
        }

        static void BuildPose(SlotState slot, int mask, bool rigid, BodyPose pose)
        {
            pose.Count = rigid ? 1 : Rig.Count;
            pose.Positions[0] = slot.Root.Times(RootStep);
            pose.Rotations[0] = Quat.FromRotationVector(slot.Turns[0].Times(FineStep));
            pose.Confidences[0] = rigid ? Confidence.Measured : slot.Confidences[0];
            for (int joint = 1; joint < pose.Count; joint++)
            {
                int parent = Rig.Parent(joint);
                Quat rotation = pose.Rotations[parent];
                pose.Positions[joint] = pose.Positions[parent] + rotation * slot.Offsets[joint];
                bool sent = Rig.Has(mask, joint);
                float step = Rig.Has(CoarseJoints, joint) ? CoarseStep : FineStep;
                if (sent) rotation *= Quat.FromRotationVector(slot.Turns[joint].Times(step));
                pose.Rotations[joint] = rotation;
                pose.Confidences[joint] = sent ? slot.Confidences[joint] : Confidence.Lost;
            }
        }

        struct Triple
        {
            int x, y, z;

            public void Add(ref BitReader reader)
            {
                int width = Widths[reader.Unsigned(3)];
                x += reader.Signed(width);
                y += reader.Signed(width);
                z += reader.Signed(width);
            }

            public Vec3 Times(float step) => new Vec3(x, y, z) * step;
        }

        sealed class SlotState
        {
            public readonly Triple[] Turns = new Triple[Rig.Count];
            public readonly Vec3[] Offsets = new Vec3[Rig.Count];
            public readonly Confidence[] Confidences = new Confidence[Rig.Count];
            public Triple Root;
            public long Shown = long.MinValue;

            /// <summary>A cut on a record that is not shown passes to the next one that is.</summary>
            public bool CutPending;
        }
    }
}
