using System;

namespace Mocap
{
    /// <summary>Reads a message from the lowest bit of each byte upward.</summary>
    internal struct BitReader
    {
        readonly byte[] data;
        readonly int length;
        int next;
        ulong held;
        int heldBits;

        public BitReader(byte[] data, int length) : this()
        {
            this.data = data;
            this.length = length;
        }

        public bool AtEnd => next == length;

        /// <summary>Up to 48 bits. Whole bytes come out little-endian.</summary>
        public long Unsigned(int bits)
        {
            for (; heldBits < bits; heldBits += 8)
            {
                if (AtEnd) throw new FormatException("the message ends early");
                held |= (ulong)data[next++] << heldBits;
            }
            long value = (long)(held & (1UL << bits) - 1);
            held >>= bits;
            heldBits -= bits;
            return value;
        }

        public int Signed(int bits) => (int)Unsigned(bits) << 32 - bits >> 32 - bits;

        public int Varint()
        {
            int value = 0;
            for (int shift = 0; shift < 28; shift += 7)
            {
                int part = (int)Unsigned(8);
                value |= (part & 0x7F) << shift;
                if (part < 0x80) return value;
            }
            throw new FormatException("a varint is longer than 4 bytes");
        }

        public void SkipPadding() => Unsigned(heldBits);
    }
}
