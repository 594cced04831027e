using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Threading;
using static Mocap.Checks.LivePlayer;

namespace Mocap.Checks;

/// <summary>As <see cref="LivePlayer"/>, but it takes a seat, does what others write in chat, and prints what it hears.</summary>
static class LiveGuest
{
    const int MicrophoneRate = 44100;

    public static Json Run(Json given)
    {
        using var client = new MocapClient { HandsAndFaces = true };
        var (world, self, media) = (client.World, client.Self, client.Media);
        var clock = Stopwatch.StartNew();
        var microphone = new VoiceEncoder(media);
        var body = new BodyPose();
        Hold hold = null;
        bool humming = false;

        self.Changed += () => Print("you", ("name", client.Name), ("channel", $"{self.Channel}"), ("muted", self.Muted));
        self.Noticed += notice => Print("notice", ("about", notice.About), ("message", notice.Message));
        self.Placed += place =>
        {
            Print("placed", ("position", place.Position), ("seated", place.Seated));
            body.Set(RigJoint.Head, place.Position + Vec3.Up * 1.2f, Quat.Identity);
        };
        client.Disconnected += cause => Print("disconnected", ("reason", cause.Reason));
        world.RecordingChanged += on => Print("recording", ("on", on));
        world.Reacted += reaction => Print("reaction", ("kind", $"{reaction.Kind}"), ("by", reaction.By[0]));
        media.PictureChanged += (name, jpeg) => Print("picture", ("name", name), ("jpeg", WorldCommands.Hex(jpeg ?? [])));
        media.VoiceAppeared += voice => new Thread(() => Listen(voice, clock)) { IsBackground = true }.Start();
        world.Chatted += line =>
        {
            Print("chat", ("writer", line.Writer), ("text", line.Text), ("channel", $"{line.Channel}"));
            if (line.Text == "greet" && self.Say("Grüß dich 👋")) self.React(ReactionKind.Applause);
            if (line.Text == "hum") humming = true;
            if (line.Text == "grab") hold = client.Grab("crate");
            if (line.Text == "release") hold.Release();
        };

        self.Presence = new Presence { Name = given["name"].AsString(), Place = PlaceKind.Seat };
        media.Enabled = true;
        client.Connect(new Invitation(given["address"].AsString()));
        long captured = 0;
        for (int frame = 0; client.State != ClientState.Stopped && clock.Elapsed.TotalSeconds < LongestRun; frame++)
        {
            double now = clock.Elapsed.TotalSeconds;
            client.Update(now);
            client.SendTrackers(body, 1.6f);
            var samples = new float[(long)(now * MicrophoneRate) - captured];
            for (int i = 0; i < samples.Length; i++, captured++)
                samples[i] = humming ? 0.25f * (float)Math.Sin(2 * Math.PI * 440 * captured / MicrophoneRate) : 0;
            microphone.Write(samples, samples.Length, 1, MicrophoneRate);
            hold?.Move(new Vec3(1, 2, 3), Quat.Identity, 0.5f);
            if (frame % 6 == 0) Report(client, hold);
            Thread.Sleep(15);
        }
        return Json.Object(("what", "stopped"));
    }

    static void Report(MocapClient client, Hold hold)
    {
        client.Media.LookingAt = client.World.InView(Vec3.Forward * -9, Vec3.Forward, 30).ToArray();
        Print("state", ("media", client.Media.IsConnected), ("hold", $"{hold?.State}"), ("props", client.World.Props.Count));
        foreach (Subject subject in client.World.Subjects)
        {
            Print("subject", ("name", subject.Name), ("audience", subject.IsAudience), ("avatar", subject.Avatar),
                ("position", subject.Pose.Positions[0]), ("size", subject.Size), ("mouth", subject.Face.Mouth),
                ("left", WorldCommands.Write(subject.LeftHand)), ("face", WorldCommands.Write(subject.Face, client.World)));
        }
    }

    /// <summary>Stands in for the sound card, and prints a fifth of a second at a time.</summary>
    static void Listen(Voice voice, Stopwatch clock)
    {
        var block = new float[Opus.FrameSamples];
        var heard = new List<float>();
        for (double due = clock.Elapsed.TotalSeconds; ; due += Opus.FrameSeconds)
        {
            Thread.Sleep(TimeSpan.FromSeconds(Math.Max(0, due - clock.Elapsed.TotalSeconds)));
            voice.Read(block, block.Length, Opus.Rate, due);
            heard.AddRange(block);
            if (heard.Count < Opus.Rate / 5) continue;
            if (heard.Any(sample => sample != 0)) Print("heard", ("name", voice.Name), ("samples", WorldCommands.Write(heard)));
            heard.Clear();
        }
    }
}
