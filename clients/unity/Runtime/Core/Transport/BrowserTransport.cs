#if UNITY_WEBGL && !UNITY_EDITOR
using System;
using System.Runtime.InteropServices;

namespace Mocap
{
    /// <summary>The browser's WebSocket, through MocapSocket.jslib. WebGL has no System.Net.</summary>
    public sealed class BrowserTransport : ITransport
    {
        readonly int handle;
        byte[] buffer = new byte[16 << 10];

        public BrowserTransport(Uri address) => handle = MocapSocketOpen(address.AbsoluteUri);

        public int Backlog => MocapSocketBacklog(handle);

        public void Send(MessageKind kind, byte[] data, int length) =>
            MocapSocketSend(handle, (int)kind, data, length);

        public bool TryReceive(out Incoming message)
        {
            message = default;
            int length = MocapSocketNextLength(handle);
            if (length < 0) return false;
            if (length > buffer.Length) buffer = new byte[length * 2];
            double waited = MocapSocketNextWaited(handle);
            var kind = (MessageKind)MocapSocketTake(handle, buffer);
            message = new Incoming(kind, buffer, length, waited, MocapSocketCloseCode(handle));
            return true;
        }

        public void Dispose() => MocapSocketClose(handle);

        [DllImport("__Internal")] static extern int MocapSocketOpen(string address);
        [DllImport("__Internal")] static extern void MocapSocketSend(int handle, int kind, byte[] data, int length);
        [DllImport("__Internal")] static extern int MocapSocketBacklog(int handle);
        [DllImport("__Internal")] static extern int MocapSocketNextLength(int handle);
        [DllImport("__Internal")] static extern double MocapSocketNextWaited(int handle);
        [DllImport("__Internal")] static extern int MocapSocketTake(int handle, [Out] byte[] buffer);
        [DllImport("__Internal")] static extern int MocapSocketCloseCode(int handle);
        [DllImport("__Internal")] static extern void MocapSocketClose(int handle);
    }
}
#endif
