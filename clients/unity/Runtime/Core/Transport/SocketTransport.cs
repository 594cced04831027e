#if !UNITY_WEBGL || UNITY_EDITOR
using System;
using System.Net.WebSockets;
using System.Text;
using System.Threading;
using System.Threading.Tasks;

namespace Mocap
{
    /// <summary>ClientWebSocket on the thread pool: the editor, desktops, phones and headsets.</summary>
    public sealed class SocketTransport : ITransport
    {
        /// <summary>With this much unread, the connection ends; events are resumed on the next.</summary>
        const int MaxUnread = 8 << 20;

        static readonly TimeSpan Farewell = TimeSpan.FromSeconds(1);

        readonly Mailbox inbox = new Mailbox(), outbox = new Mailbox();
        readonly SemaphoreSlim toSend = new SemaphoreSlim(0);
        readonly CancellationTokenSource abort = new CancellationTokenSource();

        public SocketTransport(Uri address) => Task.Run(() => Run(address));

        public int Backlog => outbox.Bytes;

        public void Send(MessageKind kind, byte[] data, int length)
        {
            outbox.Post(kind, data, length);
            toSend.Release();
        }

        public bool TryReceive(out Incoming message) => inbox.TryTake(out message);

        public void Dispose()
        {
            Send(MessageKind.Closed, Array.Empty<byte>(), 0);
            abort.CancelAfter(Farewell);
        }

        async Task Run(Uri address)
        {
            int code = Disconnection.Dropped;
            string reason;
            using var socket = new ClientWebSocket();
            Task sending = Task.CompletedTask;
            try
            {
                if (address.IsLoopback) socket.Options.Proxy = null;
                await socket.ConnectAsync(address, abort.Token);
                sending = SendAll(socket);
                await ReceiveAll(socket);
                code = (int?)socket.CloseStatus ?? code;
                reason = socket.CloseStatusDescription ?? "";
            }
            catch (Exception error)
            {
                // Each runtime throws its own types for DNS, TLS and socket failures.
                reason = $"{address.Authority}: {error.GetBaseException().Message}";
            }
            byte[] text = Encoding.UTF8.GetBytes(reason);
            inbox.Post(MessageKind.Closed, text, text.Length, code);
            Dispose();
            await sending;
        }

        async Task ReceiveAll(WebSocket socket)
        {
            var buffer = new byte[16 << 10];
            int length = 0;
            while (true)
            {
                if (length + inbox.Bytes > MaxUnread) throw new WebSocketException("too much is unread");
                if (length == buffer.Length) Array.Resize(ref buffer, length * 2);
                var room = new ArraySegment<byte>(buffer, length, buffer.Length - length);
                WebSocketReceiveResult part = await socket.ReceiveAsync(room, abort.Token);
                if (part.MessageType == WebSocketMessageType.Close) return;
                length += part.Count;
                if (!part.EndOfMessage) continue;
                bool isText = part.MessageType == WebSocketMessageType.Text;
                inbox.Post(isText ? MessageKind.Text : MessageKind.Binary, buffer, length);
                length = 0;
            }
        }

        /// <summary>A ClientWebSocket allows one send at a time.</summary>
        async Task SendAll(WebSocket socket)
        {
            try
            {
                while (true)
                {
                    await toSend.WaitAsync(abort.Token);
                    outbox.TryTake(out Incoming message);
                    if (message.Kind == MessageKind.Closed) break;
                    await socket.SendAsync(
                        new ArraySegment<byte>(message.Data, 0, message.Length),
                        message.Kind == MessageKind.Text ? WebSocketMessageType.Text : WebSocketMessageType.Binary,
                        endOfMessage: true,
                        abort.Token);
                }
                await socket.CloseOutputAsync(WebSocketCloseStatus.NormalClosure, "", abort.Token);
            }
            catch (Exception)
            {
                // The receiving side reports the failure, after any refusal that explains it.
                abort.CancelAfter(Farewell);
            }
        }
    }
}
#endif
