using System;
using System.Collections.Generic;
using System.Linq;
using static Mocap.Checks.Check;

namespace Mocap.Checks;

/// <summary>What needs no libopus. test_voice.py has the rest.</summary>
static class MediaChecks
{
    [Check] static void MediaOpensOnlyIfWantedAndReturnsByItselfOrWithTheClient()
    {
        var scene = new Scene();
        Media media = scene.Client.Media;
        media.LookingAt = Enumerable.Range(0, 12).Select(i => $"{i}").ToArray();
        scene.Run(1);
        Equal(scene.MediaLinks.Count, 0);
        void Admitted(int links, string ticket)
        {
            scene.OpenMedia();
            scene.Run(2, () => media.LookingAt = media.LookingAt.Reverse().ToArray());
            Equal((scene.MediaLinks.Count, scene.Media.Texts[0].Message["ticket"].AsString()), (links, ticket));
            Equal(scene.Media.Sent("looking").Single().Message["at"].Items.Count, 8);
        }
        Admitted(1, "t1");
        scene.Media.Deliver(MessageKind.Closed, [], scene.Now, 1006);
        scene.Step();
        That(!media.IsConnected && scene.Client.State == ClientState.Connected);
        Admitted(2, "t1");
        scene.Reconnect();
        That(scene.MediaLinks[1].Disposed);
        Admitted(3, "t2");
        scene.Client.Disconnect();
        scene.Run(20);
        That(scene.MediaLinks.Count == 3 && scene.Media.Disposed);
    }

    [Check] static void APictureIsForgottenAfterThreeSeconds()
    {
        var scene = new Scene();
        scene.OpenMedia();
        var changes = new List<(double Time, int? Length)>();
        scene.Client.Media.PictureChanged += (_, jpeg) => changes.Add((scene.Now, jpeg?.Length));
        foreach (double time in new[] { 1.0, 2.0 })
            scene.Media.Deliver(MessageKind.Binary, Scene.Named(7, time, "Ann", [1, 2, 3]), time);
        scene.Run(7);
        Equal(string.Join(" ", changes.Select(change => $"{Math.Round(change.Time)}:{change.Length}")), "1:3 2:3 5:");
    }

    [Check] static void OnlyThoseAheadAndNearAreInView()
    {
        var scene = new Scene();
        scene.Pose(scene.Now, scene.Now, 5);
        scene.Step();
        int Seen(float x, float y, float range) => scene.Client.World.InView(new Vec3(x, y, 0), Vec3.Forward, range).Count();
        Equal((Seen(0, 0, 6), Seen(0, 0, 4), Seen(7, 0, 6), Seen(4, 1.5f, 6), Seen(4, 2, 6)), (1, 0, 0, 1, 0));
    }

    [Check] static void TheMouthFollowsTheVoiceUnlessTheFaceIsTracked()
    {
        var scene = new Scene();
        scene.OpenMedia();
        for (double time = 0.1; time < 6; time += 0.02)
        {
            scene.Pose(time, time + 0.15, 0);
            if (time is > 1 and < 2 or > 4) scene.Media.Deliver(MessageKind.Binary, Scene.Named(6, time, "Zoë", [10]), time + 0.03);
        }
        scene.Run(0.5);
        var map = new ShapeMap(["blink", "jawOpen"]);
        float Jaw() => map.Weigh(scene.Subject.Face, scene.Client.World.Shapes)[1];
        scene.Run(4, () =>
        {
            double time = scene.Subject.Time - Scene.Epoch;
            if (time is < 0.98 or > 2.2 and < 3.98) Near(Jaw(), 0, 0.01);
            if (time is > 1.15 and < 1.98) Near(Jaw(), 1, 0.05);
        });
        scene.Link.Deliver(MessageKind.Binary, Scene.Named(9, scene.Now, "Zoë", []), scene.Now);
        scene.Step();
        That(scene.Subject.Face.Mouth > 0.9 && Jaw() == 0);

        int left = 0;
        scene.Client.Media.VoiceLeft += _ => left++;
        scene.Run(33);
        Equal((left, scene.Client.Media.Voices.Count), (1, 0));
    }

    [Check] static void DamagedMediaAndDetailsNeverThrow()
    {
        var random = new Random(1);
        var samples = new float[480];
        int dropped = 0;
        for (int round = 0; round < 1000; round++)
        {
            var scene = new Scene();
            scene.OpenMedia();
            scene.Pose(0, 0, 0);
            int kind = 6 + round % 4;
            var content = new byte[46];
            random.NextBytes(content);
            content[0] = 1;
            byte[] data = Scene.Named(kind, scene.Now, "Zoë", content);
            for (int flips = random.Next(3); flips > 0; flips--) data[random.Next(14)] ^= (byte)(1 << random.Next(8));
            if (round % 3 == 0) data = data[..random.Next(data.Length)];
            (kind < 8 ? scene.Media : scene.Link).Deliver(MessageKind.Binary, data, scene.Now);
            scene.Run(0.1, () =>
            {
                foreach (Voice voice in scene.Client.Media.Voices) voice.Read(samples, samples.Length, 48000, scene.Now);
                That(samples.All(float.IsFinite));
            });
            if (!scene.Client.Media.IsConnected) dropped++;
        }
        That(dropped is > 100 and < 900);
    }
}
