using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text;

namespace Mocap.Checks;

/// <summary>A client on a simulated clock, whose socket the check fills and reads.</summary>
sealed class Scene
{
    /// <summary>The gateway's time when ours is 0.</summary>
    public const double Epoch = 1_798_178_400;

    public const double Frame = 0.01;

    public readonly MocapClient Client;
    public readonly List<Link> Links = [], MediaLinks = [];
    public readonly List<Disconnection> Disconnections = [];

    public Scene(bool welcomed = true, string role = "spectator")
    {
        Client = new MocapClient(address =>
        {
            List<Link> links = address.AbsolutePath == "/media" ? MediaLinks : Links;
            links.Add(new Link(this));
            return links[^1];
        });
        Client.Disconnected += Disconnections.Add;
        Client.Connect(new Invitation("http://127.0.0.1:3000"));
        Step();
        if (welcomed) Welcome(role: role);
    }

    public double Now { get; set; }
    public Link Link => Links[^1];
    public Link Media => MediaLinks[^1];
    public Subject Subject => Client.World.Subjects.Single();

    public void Step() => Client.Update(Now += Frame);

    public void Run(double seconds, Action eachFrame = null)
    {
        for (int frames = (int)Math.Round(seconds / Frame); frames > 0; frames--)
        {
            Step();
            eachFrame?.Invoke();
        }
    }

    /// <returns>How long the client took to try again.</returns>
    public double AwaitAttempt()
    {
        double start = Now;
        for (int before = Links.Count; Links.Count == before; Step()) Check.That(Now - start < 60);
        return Now - start;
    }

    /// <summary>Delivers JSON written with single quotes, and lets the client handle it.</summary>
    public void Say(string json)
    {
        Link.Deliver(MessageKind.Text, Encoding.UTF8.GetBytes(json.Replace('\'', '"')), Now);
        Step();
    }

    public void Welcome(string seen = "{}", string role = "spectator")
    {
        Say($"{{'type':'welcome','version':1,'world':'w','role':'{role}','name':'Me','ticket':'t{Links.Count}','time':{(Json)(Epoch + Now)},'seen':{seen}}}");
        Say("{'type':'roster','added':[{'slot':0,'name':'Zoë','kind':'performer'}]}");
    }

    public void Fact(string key, string value) => Say($"{{'type':'fact','key':'{key}','value':{value}}}");

    public void Reconnect()
    {
        Close(1006);
        AwaitAttempt();
        Welcome();
    }

    /// <summary>Waits for the client's next media connection, and welcomes it.</summary>
    public void OpenMedia()
    {
        Client.Media.Enabled = true;
        for (double start = Now; MediaLinks.Count == 0 || Media.Disposed; Step()) Check.That(Now - start < 60);
        Media.Deliver(MessageKind.Text, "{\"type\":\"welcome\"}"u8.ToArray(), Now);
        Step();
    }

    public void Close(int code)
    {
        Link.Deliver(MessageKind.Closed, [], Now, code);
        Step();
    }

    /// <summary>A key record of slot 0, standing at x and turned by yaw, captured at our time given.</summary>
    public void Pose(double captured, double arrival, double x, double yaw = 0, int flags = 0) =>
        Link.Deliver(MessageKind.Binary, State(captured, x, yaw, flags), arrival);

    public static long Ticks(double time) => (long)Math.Round((Epoch + time) * 1e4);

    public static byte[] Named(int kind, double captured, string name, byte[] content)
    {
        byte[] text = Encoding.UTF8.GetBytes(name);
        return [(byte)kind, .. BitConverter.GetBytes(Ticks(captured))[..6], (byte)text.Length, 0, .. text, .. content];
    }

    public static byte[] State(double captured, double x, double yaw = 0, int flags = 0, int slot = 0)
    {
        var bits = new List<bool>();
        void Put(long value, int width) => bits.AddRange(Enumerable.Range(0, width).Select(i => (value >> i & 1) != 0));
        Put(1, 8);
        Put(Ticks(captured), 48);
        Put(1, 16);
        Put(slot, 8);
        Put(flags | 1, 8);
        foreach (double[] triple in new[] { new[] { x / 0.002, 0, 0 }, [0, 0, yaw / 0.012] })
        {
            Put(7, 3);
            foreach (double value in triple) Put((long)Math.Round(value), 24);
        }
        Put(0, 21 * 3);
        var data = new byte[(bits.Count + 7) / 8];
        new System.Collections.BitArray(bits.ToArray()).CopyTo(data, 0);
        return data;
    }
}

sealed class Link(Scene scene) : ITransport
{
    public readonly List<(double Time, Json Message)> Texts = [];
    public readonly List<(double Time, byte[] Data)> Binaries = [];

    /// <summary>How long a ping takes to reach the gateway, and to return; null for no answer.</summary>
    public Func<int, (double Up, double Down)> PingTimes = _ => (0.005, 0.005);

    public bool Recording = true;

    readonly PriorityQueue<Incoming, (double Arrival, int Order)> inbox = new();
    int order;

    public bool Disposed { get; private set; }
    public int Backlog { get; set; }

    public IEnumerable<(double Time, Json Message)> Sent(string type) =>
        Texts.Where(sent => sent.Message["type"].AsString() == type);

    public void Deliver(MessageKind kind, byte[] data, double arrival, int code = 0) =>
        inbox.Enqueue(new Incoming(kind, data, data.Length, 0, code), (arrival, order++));

    public void Send(MessageKind kind, byte[] data, int length)
    {
        if (Disposed) throw new IOException("sent after closing");
        if (!Recording) return;
        if (kind == MessageKind.Binary)
        {
            Binaries.Add((scene.Now, data[..length]));
            return;
        }
        Json message = Json.Parse(Encoding.UTF8.GetString(data, 0, length));
        Texts.Add((scene.Now, message));
        if (message["type"].AsString() != "ping" || PingTimes == null) return;
        var (up, down) = PingTimes((int)message["id"].AsNumber());
        Json pong = Json.Object(("type", "pong"), ("id", message["id"]), ("time", Scene.Epoch + scene.Now + up));
        Deliver(MessageKind.Text, Encoding.UTF8.GetBytes(pong.ToString()), scene.Now + up + down);
    }

    public bool TryReceive(out Incoming message)
    {
        if (!inbox.TryPeek(out message, out var due) || due.Arrival > scene.Now) return false;
        inbox.Dequeue();
        message = new Incoming(message.Kind, message.Data, message.Length, scene.Now - due.Arrival, message.CloseCode);
        return true;
    }

    public void Dispose() => Disposed = true;
}
