using System;
using System.Collections.Generic;
using System.Text;

namespace Mocap
{
    /// <summary>Voice, a picture, hands or a face. Valid until the transport's next message.</summary>
    internal readonly struct NamedMessage
    {
        public readonly byte Kind;
        public readonly double Time;
        public readonly string Name;
        public readonly ArraySegment<byte> Content;

        public NamedMessage(byte kind, double time, string name, ArraySegment<byte> content) =>
            (Kind, Time, Name, Content) = (kind, time, name, content);

        public int Length => Content.Count;

        public byte this[int index] => Content.Array[Content.Offset + index];
    }

    /// <summary>Remembers names, so that it allocates nothing for one that it has met.</summary>
    internal sealed class NamedReader
    {
        const int Header = 9, MaxNames = 4096;

        readonly Dictionary<int, (byte[] Bytes, string Text)> names = new Dictionary<int, (byte[], string)>();

        public static bool Knows(in Incoming message) =>
            message.Length > 0 && message.Data[0] is >= Wire.Voice and <= Wire.Face;

        /// <exception cref="FormatException">The message ends early.</exception>
        public NamedMessage Read(in Incoming message)
        {
            var reader = new BitReader(message.Data, message.Length);
            var kind = (byte)reader.Unsigned(8);
            double time = reader.Unsigned(48) / Wire.TicksPerSecond;
            int length = (int)reader.Unsigned(16), start = Header + length;
            if (start > message.Length) throw new FormatException("a name is longer than its message");
            return new NamedMessage(
                kind, time, Name(message.Data, length), new ArraySegment<byte>(message.Data, start, message.Length - start));
        }

        string Name(byte[] data, int length)
        {
            int hash = length;
            for (int i = 0; i < length; i++) hash = unchecked(hash * 31 + data[Header + i]);
            bool same = names.TryGetValue(hash, out var known) && known.Bytes.Length == length;
            for (int i = 0; same && i < length; i++) same = known.Bytes[i] == data[Header + i];
            if (same) return known.Text;

            if (names.Count == MaxNames) names.Clear();
            var bytes = new byte[length];
            Buffer.BlockCopy(data, Header, bytes, 0, length);
            return (names[hash] = (bytes, Encoding.UTF8.GetString(bytes))).Item2;
        }
    }
}
