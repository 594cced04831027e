using System;
using System.Diagnostics;
using System.Linq;
using System.Threading;

namespace Mocap.Checks;

/// <summary>A game loop around the real client and socket. It prints a JSON line for all it learns.</summary>
static class LivePlayer
{
    public const double LongestRun = 90;

    public static Json Run(Json given)
    {
        using var client = new MocapClient();
        World world = client.World;
        client.Connected += () => Print("connected", ("name", client.Name), ("role", client.Role), ("world", world.Name));
        client.Disconnected += cause =>
            Print("disconnected", ("code", cause.Code), ("reason", cause.Reason), ("final", cause.IsFinal));
        world.Appeared += subject => Print("appeared", ("name", subject.Name), ("kind", subject.Kind), ("size", subject.Size));
        world.Left += subject => Print("left", ("name", subject.Name));
        world.FactChanged += (key, value) => Print("fact", ("key", key), ("value", value));
        world.Happened += what => Print("event", ("sequence", what.Sequence), ("kind", what.Kind),
            ("performer", what.Performer), ("details", what.Details));
        client.Traffic.Reported += report => Print("traffic", ("performers", report.Performers),
            ("frames", client.Traffic.Frames), ("round_trip", report.RoundTrip),
            ("clock_error", client.GatewayTime - (DateTime.UtcNow - DateTime.UnixEpoch).TotalSeconds));

        client.Connect(new Invitation(given["address"].AsString(), world: given["world"].AsString(), name: given["name"].AsString()));
        BodyPose body = Commands.Read(given["body"]);
        var clock = Stopwatch.StartNew();
        for (int frame = 0; client.State != ClientState.Stopped && clock.Elapsed.TotalSeconds < LongestRun; frame++)
        {
            client.Update(clock.Elapsed.TotalSeconds);
            if (given["send"].AsString() == "trackers") client.SendTrackers(body, 1.6f);
            if (given["send"].AsString() == "skeleton") client.SendSkeleton(body, 1.6f);
            if (given["narrow"].AsBool() && world.PerformerCount > 0) client.Interest = Narrow(world.Subjects[0].Name);
            foreach (Subject subject in world.Subjects.Where(_ => frame % 6 == 0))
                Print("pose", ("name", subject.Name), ("time", subject.Time), ("pose", Commands.Write(subject.Pose)));
            Thread.Sleep(15);
        }
        return Json.Object(("what", "stopped"));
    }

    static Interest Narrow(string performer) => new()
    {
        Rate = 29.97,
        Performers = [performer],
        Joints = [RigJoint.Head],
        View = (new Vec3(-4.5f, 0, 1.6f), Vec3.Forward),
        Budget = 50_000,
        Tolerance = 0.002,
    };

    public static void Print(string what, params (string, Json)[] members) =>
        Console.WriteLine(Json.Object([("what", what), .. members]));
}
