#if !UNITY_WEBGL || UNITY_EDITOR
using System;
using System.Collections.Generic;
using System.Diagnostics;

namespace Mocap
{
    /// <summary>Passes messages from one thread to another, and reuses their buffers.</summary>
    internal sealed class Mailbox
    {
        const int MaxSpare = 64;

        readonly Queue<(Incoming Message, long Posted)> queue = new Queue<(Incoming, long)>();
        readonly Stack<byte[]> spare = new Stack<byte[]>();
        byte[] lent;
        volatile int bytes;

        public int Bytes => bytes;

        public void Post(MessageKind kind, byte[] data, int length, int closeCode = 0)
        {
            lock (queue)
            {
                byte[] copy = spare.Count > 0 ? spare.Pop() : null;
                if (copy == null || copy.Length < length) copy = new byte[length + length / 2];
                Buffer.BlockCopy(data, 0, copy, 0, length);
                queue.Enqueue((new Incoming(kind, copy, length, 0, closeCode), Stopwatch.GetTimestamp()));
                bytes += length;
            }
        }

        /// <summary>The message's data is valid until the next call.</summary>
        public bool TryTake(out Incoming message)
        {
            lock (queue)
            {
                if (lent != null && spare.Count < MaxSpare) spare.Push(lent);
                lent = null;
                message = default;
                if (queue.Count == 0) return false;
                var (held, posted) = queue.Dequeue();
                double waited = (Stopwatch.GetTimestamp() - posted) / (double)Stopwatch.Frequency;
                message = new Incoming(held.Kind, held.Data, held.Length, waited, held.CloseCode);
                lent = held.Data;
                bytes -= held.Length;
                return true;
            }
        }
    }
}
#endif
