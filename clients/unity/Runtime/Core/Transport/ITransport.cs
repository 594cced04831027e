using System;
using System.Text;

namespace Mocap
{
    public enum MessageKind { Text = 1, Binary = 2, Closed = 3 }

    /// <summary>One WebSocket, from opening to closing. No call blocks, and no failure throws.</summary>
    public interface ITransport : IDisposable
    {
        /// <summary>Bytes given to <see cref="Send"/> that have not left yet.</summary>
        int Backlog { get; }

        /// <summary>Copies a message, to be sent in order once the socket is open.</summary>
        void Send(MessageKind kind, byte[] data, int length);

        /// <summary>The next message, valid until the next call. The last is always Closed.</summary>
        bool TryReceive(out Incoming message);
    }

    public readonly struct Incoming
    {
        public readonly MessageKind Kind;

        /// <summary>The message, or the reason for closing, in its first Length bytes.</summary>
        public readonly byte[] Data;

        public readonly int Length;

        /// <summary>Seconds since it arrived, so that a slow frame is not taken for latency.</summary>
        public readonly double Waited;

        public readonly int CloseCode;

        public Incoming(MessageKind kind, byte[] data, int length, double waited = 0, int closeCode = 0)
        {
            Kind = kind;
            Data = data;
            Length = length;
            Waited = waited;
            CloseCode = closeCode;
        }

        public string Text => Encoding.UTF8.GetString(Data, 0, Length);
    }
}
