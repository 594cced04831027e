using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using static Mocap.Checks.Check;

namespace Mocap.Checks;

static class SessionChecks
{
    static string Event(string stream, int sequence) => $"{{'type':'event','stream':'{stream}','sequence':{sequence}}}";

    static IEnumerable<double> Intervals(IEnumerable<double> times) => times.Zip(times.Skip(1), (a, b) => b - a);

    [Check] static void AnInvitationLinkGivesTheSocketTokenAndWorld()
    {
        var link = new Invitation(" https://localhost/?world=a%20b#token=x.y-z ");
        Equal((link.Socket.AbsoluteUri, link.Token, link.World), ("wss://localhost/ws", "x.y-z", "a b"));
        var typed = new Invitation("http://[::1]:3000/?token=old", token: "new", world: "");
        Equal((typed.Socket.AbsoluteUri, typed.Token, typed.World), ("ws://[::1]:3000/ws", "new", null));
        foreach (string page in new[] { "", "/", "/control", "/index.html", "/ws" })
            Equal(new Invitation($"https://localhost:8443/my%20show{page}#token=x").Socket.AbsoluteUri, "wss://localhost:8443/my%20show/ws");
        foreach (string bad in new[] { null, "", "localhost:3000", "/ws", "ftp://localhost" })
            Throws<ArgumentException>(() => new Invitation(bad));
    }

    [Check] static void EventsComeOnceAcrossAReconnection()
    {
        var scene = new Scene(welcomed: false);
        var got = new List<string>();
        scene.Client.World.Happened += what => got.Add(what.Stream + what.Sequence);
        scene.Client.World.Missed += run => got.Add($"missed{run.First}-{run.Last}");
        Equal(scene.Link.Texts[0].Message["seen"].Kind, JsonKind.Null);
        scene.Welcome("{'a':4}");
        foreach (string message in new[] { Event("a", 4), Event("a", 5), Event("a", 5), Event("b", 1) }) scene.Say(message);
        scene.Close(1001);
        scene.AwaitAttempt();
        Equal(scene.Link.Texts[0].Message["seen"].ToString(), "{\"a\":5,\"b\":1}");
        scene.Welcome("{'a':10}");
        scene.Say("{'type':'missed','stream':'a','first':6,'last':8}");
        foreach (int sequence in new[] { 5, 8, 9, 10 }) scene.Say(Event("a", sequence));
        Equal(string.Join(" ", got), "a5 b1 missed6-8 a9 a10");
    }

    [Check] static void SeenIsSentEvenIfEmptyAndHoldsTheNewestStreams()
    {
        var scene = new Scene();
        scene.Close(1006);
        scene.AwaitAttempt();
        Equal(scene.Link.Texts[0].Message["seen"].ToString(), "{}");
        scene.Welcome();
        for (int i = 1; i <= 300; i++)
        {
            scene.Say(Event($"s{i}", 1));
            scene.Say(Event("busy", i));
        }
        scene.Close(1006);
        scene.AwaitAttempt();
        var seen = scene.Link.Texts[0].Message["seen"].Members;
        Equal(seen.Count, 256);
        That(seen.ContainsKey("busy") && seen.ContainsKey("s300") && !seen.ContainsKey("s1"));
    }

    [Check] static void AHandlerThatThrowsLosesNoOtherEvent()
    {
        var scene = new Scene();
        var got = new List<long>();
        scene.Client.World.Happened += what =>
        {
            got.Add(what.Sequence);
            if (what.Sequence == 1) throw new InvalidOperationException();
        };
        scene.Link.Deliver(MessageKind.Text, "{\"type\":\"event\",\"sequence\":1}"u8.ToArray(), scene.Now);
        Throws<InvalidOperationException>(() => scene.Say(Event("", 2)));
        scene.Step();
        Equal(string.Join(" ", got), "1 2");
    }

    [Check] static void OnlyTheListedRefusalsAreFinal()
    {
        int[] final = [4400, 4401, 4403, 4404, 4409, 1009];
        foreach (int code in final.Concat([4408, 4429, 1000, 1001, 1006, 4999]))
        {
            var scene = new Scene();
            scene.Pose(scene.Now, scene.Now, 0);
            if (code >= 4000) scene.Say($"{{'type':'error','code':{code},'message':'why'}}");
            scene.Close(code);
            Equal(scene.Disconnections.Single().Code, code);
            That(code < 4000 || scene.Client.LastDisconnection.Reason == "why");
            Equal(scene.Client.World.Subjects.Count, final.Contains(code) ? 0 : 1);
            scene.Run(5.5);
            That(scene.Links[0].Disposed);
            Equal(scene.Links.Count, final.Contains(code) ? 1 : 2);
        }
    }

    [Check] static void WaitsGrowAreRandomAndStartAgainAfterAGoodConnection()
    {
        var scene = new Scene();
        double Wait(int code)
        {
            scene.Close(code);
            return scene.AwaitAttempt();
        }
        double[] waits = Enumerable.Range(0, 25).Select(_ => Wait(1006)).ToArray();
        That(waits[0] < 0.6 && waits[6] > 0.9 && waits[14..].All(wait => wait is > 4.9 and < 10.1));
        That(waits[14..].Max() - waits[14..].Min() > 0.5);
        scene.Welcome();
        scene.Run(11);
        That(Wait(1006) < 0.6);
        That(Wait(4429) > 2.4);
    }

    [Check] static void ASilentGatewayIsGivenUpButOurOwnPauseIsNot()
    {
        var scene = new Scene();
        scene.Run(3);
        scene.Now += 60;
        scene.Run(3);
        Equal(scene.Disconnections.Count, 0);
        scene.Link.PingTimes = null;
        scene.Say("{}");
        scene.Run(5.9);
        Equal(scene.Disconnections.Count, 0);
        scene.Run(0.2);
        That(!scene.Disconnections.Single().IsFinal);
    }

    [Check] static void TheClockTrustsTheQuickestOfTheLastEightPings()
    {
        var scene = new Scene(welcomed: false);
        scene.Link.PingTimes = id => id == 3 ? (0.004, 0.004) : (0.1, 0.02);
        scene.Welcome();
        scene.Run(3);
        Near(scene.Client.GatewayTime, Scene.Epoch + scene.Now, 1e-4);
        scene.Run(20);
        Near(scene.Client.GatewayTime, Scene.Epoch + scene.Now + 0.04, 1e-4);
        Near(Intervals(scene.Link.Sent("ping").Select(sent => sent.Time)).Last(), 2, 0.02);
    }

    [Check] static void TheNewestStateIsAcknowledgedPromptlyAndAtMostTenTimesASecond()
    {
        var scene = new Scene();
        double last = 0;
        scene.Run(1.03, () => scene.Pose(last = scene.Now, scene.Now, 0));
        scene.Run(1);
        var (time, data) = scene.Link.Binaries[^1];
        Equal(Convert.ToHexString(data), "05" + Convert.ToHexString(BitConverter.GetBytes(Scene.Ticks(last))[..6]));
        That(time <= last + 0.1 + 2 * Scene.Frame);
        That(Intervals(scene.Link.Binaries.Select(sent => sent.Time)).All(gap => gap is > 0.0999 and < 0.111));
    }

    [Check] static void InterestIsThrottledSentOnlyOnChangeAndKeptAcrossAReconnection()
    {
        var scene = new Scene();
        scene.Run(2, () => scene.Client.Interest = new Interest { Rate = scene.Now });
        scene.Run(2, () => scene.Client.Interest = new Interest
        {
            Budget = 7, Tolerance = 0.01, Joints = [RigJoint.LeftHand], Rate = double.NaN, View = (Vec3.Zero, Vec3.Zero),
        });
        var sent = scene.Link.Sent("interest").ToArray();
        That(sent.Length >= 8 && sent[^1].Time < 2.4 && Intervals(sent.Select(one => one.Time)).Min() >= 0.2);
        scene.Close(1006);
        scene.AwaitAttempt();
        Equal(scene.Link.Texts[0].Message["interest"].ToString(), "{\"joints\":[\"left_hand\"],\"budget\":500,\"tolerance\":0.01}");
    }

    [Check] static void SubjectsAppearWithTheirFirstPoseAndGoWithTheRosterOrAWelcome()
    {
        var scene = new Scene();
        World world = scene.Client.World;
        var log = new List<string>();
        world.Appeared += subject => log.Add($"+{subject.Name}@{Math.Round(subject.Pose.Positions[0].X)}");
        world.Renamed += subject => log.Add($"={subject.Name}");
        world.Left += subject => log.Add($"-{subject.Name}");
        scene.Say("{'type':'fact','key':'k','value':[1]}");
        Equal((world.Subjects.Count, world.Facts["k"].ToString()), (0, "[1]"));
        scene.Pose(scene.Now, scene.Now, 3);
        scene.Step();
        scene.Say("{'type':'roster','added':[{'slot':0,'name':'Ada','kind':'performer'}]}");
        That(world.Find("Ada") == scene.Subject && world.Find("Zoë") == null);
        scene.Say("{'type':'roster','added':[{'slot':0,'name':'Bo','kind':'performer'}],'removed':[0]}");
        scene.Pose(scene.Now - 1, scene.Now, 5);
        scene.Step();
        scene.Close(1006);
        scene.AwaitAttempt();
        scene.Welcome();
        Equal(string.Join(" ", log), "+Zoë@3 =Ada -Ada +Bo@5 -Bo");
        Equal(world.Facts.Count, 0);
    }

    [Check] static void WhatIsUnknownIsIgnoredAndWhatIsMalformedReconnects()
    {
        var scene = new Scene();
        string other = null;
        scene.Client.OtherMessage += message => other = message["text"].AsString();
        scene.Link.Deliver(MessageKind.Binary, [99, 1, 2], scene.Now);
        scene.Link.Deliver(MessageKind.Binary, [], scene.Now);
        scene.Say("{'type':'later','text':'hi'}");
        Equal((scene.Client.State, other), (ClientState.Connected, "hi"));
        scene.Link.Deliver(MessageKind.Binary, Scene.State(0, 0)[..^1], scene.Now);
        scene.AwaitAttempt();
        Equal(scene.Disconnections.Single().Code, Disconnection.Unreadable);
    }

    [Check] static void ABodyIsSentOnlyWhenAllowedAndFreshAndNeverWithNaN()
    {
        var pose = new BodyPose();
        pose.Set(RigJoint.Head, new Vec3(float.NaN, 0, 0), Quat.Identity);
        pose.Set(RigJoint.LeftHand, Vec3.Up, default);
        pose.Set(RigJoint.RightHand, Vec3.Up, new Quat(0, 0, 0, 2));
        That(!new Scene().Client.SendTrackers(pose));
        That(!new Scene(welcomed: false).Client.SendTrackers(pose));

        var scene = new Scene(role: "performer");
        That(scene.Client.SendTrackers(pose, float.NaN) && !scene.Client.SendTrackers(pose));
        var sent = new BinaryReader(new MemoryStream(scene.Link.Binaries.Single().Data[7..]));
        Equal((sent.ReadSingle(), Convert.ToHexString(sent.ReadBytes(3))), (0f, "202200"));
        foreach (string joint in new[] { "0 0 0 0 0 0 1 0", "0 0 0 0 0 0 1 0", "0 0 1 0 0 0 1 2" })
            Equal($"{string.Join(" ", Enumerable.Range(0, 7).Select(_ => sent.ReadSingle()))} {sent.ReadByte()}", joint);
        scene.Step();
        scene.Link.Backlog = 10_000;
        That(!scene.Client.SendSkeleton(pose));
    }

    [Check] static void TrafficIsCountedAndLogged()
    {
        var scene = new Scene();
        scene.Run(5, () => scene.Pose(scene.Now - 0.03, scene.Now, 0));
        TrafficReport report = scene.Client.Traffic.Latest;
        Near(report.ReceivedPerSecond, 100 * Scene.State(0, 0).Length, 100);
        Near(report.SentPerSecond, 70, 35);
        string path = Path.Combine(AppContext.BaseDirectory, $"{Guid.NewGuid()}.csv");
        report.AppendTo(path);
        report.AppendTo(path);
        string[][] rows = File.ReadAllLines(path).Select(line => line.Split(',')).ToArray();
        That(rows.Length == 3 && rows.All(row => row.Length == rows[0].Length));
        var row = rows[0].Zip(rows[2]).ToDictionary();
        Equal((row["performers"], row["frames_s"], row["mean_latency_ms"], row["round_trip_ms"]), ("1", "100.0", "30.0", "10.0"));
    }

    [Check] static void AFrameOfPosesInAndOutAllocatesNothing()
    {
        var scene = new Scene(role: "performer");
        scene.Link.Recording = false;
        for (double time = 0.1; time < 8; time += 1 / 60.0) scene.Pose(time, time + 0.02, time);
        var body = new BodyPose();
        void Send() => scene.Client.SendSkeleton(body);
        Action send = Send;
        scene.Run(4.2, send);
        long frames = scene.Client.Traffic.Frames, before = GC.GetAllocatedBytesForCurrentThread();
        scene.Run(1.5, send); // Between two pings, which do allocate.
        Equal(GC.GetAllocatedBytesForCurrentThread() - before, 0);
        Near(scene.Client.Traffic.Frames - frames, 90, 1);
    }

    [Check] static void CorruptMessagesNeverThrowOrGiveABadPose()
    {
        var random = new Random(1);
        string[] texts =
        [
            "{'type':'roster','removed':[1],'added':[{'slot':1000,'name':'a','kind':'b','size':0.24}]}",
            "{'type':'event','stream':'s','sequence':1e15,'time':1.5,'details':{'a':[null,true]}}",
            "{'type':'pong','id':-1e10,'time':12}", "{'type':'pong','id':0,'time':1e200}",
            "{'type':'welcome','version':1,'time':5,'seen':{'s':2}}",
        ];
        int survived = 0;
        for (int round = 0; round < 5000; round++)
        {
            var scene = new Scene();
            scene.Pose(0, 0, 1, 1);
            bool isText = round % 2 == 0;
            byte[] data = isText
                ? System.Text.Encoding.UTF8.GetBytes(texts[random.Next(texts.Length)].Replace('\'', '"'))
                : Scene.State(0.01, 2, 2);
            for (int flips = random.Next(3); flips > 0; flips--) data[random.Next(data.Length)] ^= (byte)(1 << random.Next(8));
            scene.Link.Deliver(isText ? MessageKind.Text : MessageKind.Binary, data, scene.Now);
            scene.Run(0.05);
            survived += scene.Client.State == ClientState.Connected ? 1 : 0;
            foreach (BodyPose pose in scene.Client.World.Subjects.Select(subject => subject.Pose))
                That(pose.Positions.All(v => v.IsFinite) && pose.Rotations.All(q => Math.Abs(Quat.Dot(q, q) - 1) < 1e-3));
        }
        That(survived is > 1000 and < 4500);
    }
}
