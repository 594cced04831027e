using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;
using System.Threading;

namespace Mocap.Checks;

/// <summary>As <see cref="Commands"/>, for the shared world. Samples are float32 in base 64.</summary>
static class WorldCommands
{
    /// <summary>What a client makes of the golden messages, and what it sends for the golden values.</summary>
    public static Json Golden(Json golden)
    {
        double time = golden["move"]["time"].AsNumber() / 1e4 - Scene.Epoch;
        var scene = new Scene(welcomed: false) { Now = time - 1 };
        scene.Welcome();
        scene.OpenMedia();
        scene.Say("{'type':'roster','added':[{'slot':0,'name':'Ann','kind':'performer'}]}");
        scene.Pose(scene.Now, scene.Now, 0);
        scene.Fact("shapes", golden["shapes"].ToString());
        PropChecks.Furnish(scene);
        Hold hold = scene.Client.Grab("crate");
        PropChecks.Give(scene, "Me");

        Json picture = null;
        scene.Client.Media.PictureChanged += (name, jpeg) => picture = Json.Array([name, Hex(jpeg)]);
        foreach (string key in new[] { "voice", "picture", "hands", "face" })
        {
            byte[] data = Convert.FromHexString(golden[key]["hex"].AsString().Replace(" ", ""));
            (data[0] < 8 ? scene.Media : scene.Link).Deliver(MessageKind.Binary, data, time);
        }
        Json move = golden["move"];
        hold.Move(move["position"].AsVec3(), Commands.ReadQuat(move["rotation"]), (float)move["size"].AsNumber());
        scene.Client.Update(scene.Now = time + 1e-6);
        Subject ann = scene.Client.World.Find("Ann");
        return Json.Object(
            ("voice", scene.Client.Media.Voices.Single().Name), ("picture", picture),
            ("left", Write(ann.LeftHand)), ("right", Write(ann.RightHand)), ("weights", Write(ann.Face, scene.Client.World)),
            ("move", Hex(scene.Link.Binaries.Last(sent => sent.Data[0] == 10).Data)));
    }

    /// <summary>Puts a hands message, on a performer's body, onto a model with these rest poses.</summary>
    public static Json Fingers(Json given)
    {
        var scene = new Scene();
        scene.Pose(scene.Now, scene.Now, 0);
        scene.Link.Deliver(MessageKind.Binary, Scene.Named(8, scene.Now, "Zoë", Convert.FromHexString(given["hands"].AsString())), scene.Now);
        scene.Step();
        BodyPose rest = Commands.Read(given["rest"]);
        Json Drive(string side, RigJoint wrist, Hand hand)
        {
            var bones = given[side].Items.Select(bone =>
                bone.Kind == JsonKind.Null ? default((Vec3, Quat)?) : (bone[0].AsVec3(), Commands.ReadQuat(bone[1])));
            var fingers = new FingerRetargeter(new Retargeter(rest), wrist, rest.Rotation(wrist), bones.ToArray());
            return Json.Array(fingers.BoneRotations(Commands.Read(given["performer"]), hand).Select(Commands.Write));
        }
        return Json.Object(
            ("left", Drive("left", RigJoint.LeftHand, scene.Subject.LeftHand)),
            ("right", Drive("right", RigJoint.RightHand, scene.Subject.RightHand)));
    }

    /// <summary>The messages sent for a microphone's samples, which start at our time 1 and come in uneven batches.</summary>
    public static Json Speak(Json given)
    {
        if (Opus.Problem != null) return Check.Throws<NotSupportedException>(() => new VoiceEncoder(null)).Message;
        var scene = new Scene();
        scene.OpenMedia();
        scene.Media.Backlog = (int)given["backlog"].AsNumber();
        if (given["muted"].AsBool()) scene.Say("{'type':'you','name':'Me','muted':true}");
        var encoder = new VoiceEncoder(scene.Client.Media);
        float[] samples = MemoryMarshal.Cast<byte, float>(Convert.FromBase64String(given["samples"].AsString())).ToArray();
        int rate = (int)given["rate"].AsNumber(), channels = (int)given["channels"].AsNumber(1);
        var random = new Random(1);
        for (int done = 0, count; done < samples.Length / channels; done += count)
        {
            count = Math.Min(random.Next(rate / 200, rate / 25), samples.Length / channels - done);
            double captured = 1 + (double)(done + count) / rate * given["drift"].AsNumber(1);
            scene.Client.Update(scene.Now = captured + random.NextDouble() * 0.004);
            encoder.Write(samples[(done * channels)..((done + count) * channels)], count, channels, rate);
        }
        return Json.Array(scene.Media.Binaries.Select(sent => (Json)Hex(sent.Data)));
    }

    /// <summary>
    /// What is played from our time 1 for Zoë's "packets" of [captured, arrival, hex], and her body's delay at the
    /// end. The sound card asks for blocks two at a time, and its clock runs at "drift" times ours.
    /// </summary>
    public static Json Hear(Json given)
    {
        var scene = new Scene();
        scene.OpenMedia();
        double end = 1 + given["seconds"].AsNumber();
        foreach (Json packet in given["packets"].Items)
        {
            byte[] content = [20, .. Convert.FromHexString(packet[2].AsString())];
            scene.Media.Deliver(MessageKind.Binary, Scene.Named(6, packet[0].AsNumber(), "Zoë", content), packet[1].AsNumber());
        }
        for (double time = 0.1; time < end && given["body"].Kind != JsonKind.Null; time += 0.02)
            scene.Pose(time, time + given["body"].AsNumber(), 0);

        int rate = (int)given["rate"].AsNumber();
        var played = new List<float>();
        while (scene.Now < end)
        {
            scene.Step();
            while (1 + played.Count / 512 * 512 / (rate * given["drift"].AsNumber(1)) is var now && now < scene.Now + Scene.Frame)
            {
                var block = new float[256];
                scene.Client.Media.Voices.SingleOrDefault()?.Read(block, block.Length, rate, now);
                played.AddRange(block);
            }
        }
        return Json.Object(("samples", Write(played)), ("body_delay", scene.Now + Scene.Epoch - (scene.Client.World.Find("Zoë")?.Time ?? 0)));
    }

    /// <summary>Plays "packets" over and over while another thread reads as fast as it can. Returns the peaks it read.</summary>
    public static Json Race(Json packets)
    {
        var scene = new Scene();
        scene.OpenMedia();
        var peaks = new List<Json>();
        Thread reader = null;
        int read = 0;
        bool done = false;
        scene.Client.Media.VoiceAppeared += voice => (reader = new Thread(() =>
        {
            var block = new float[960];
            while (!Volatile.Read(ref done))
            {
                voice.Read(block, block.Length, 48000, scene.Now);
                float peak = block.Max(Math.Abs);
                if (!(peak < 0.01)) peaks.Add(peak);
                Volatile.Write(ref read, peaks.Count);
            }
        })).Start();
        for (int sent = 0; Volatile.Read(ref read) < 300 && sent < 200_000; sent++)
        {
            byte[] content = [20, .. Convert.FromHexString(packets[sent % packets.Items.Count].AsString())];
            scene.Media.Deliver(MessageKind.Binary, Scene.Named(6, scene.Now, "Zoë", content), scene.Now);
            scene.Run(0.02);
        }
        Volatile.Write(ref done, true);
        reader.Join();
        return Json.Array(peaks);
    }

    public static Json Write(Hand hand) => hand.IsTracked ? Json.Array(hand.Rotations.Select(Commands.Write)) : null;

    public static Json Write(Face face, World world) => Json.Object(
        world.Shapes.Zip(face.Weights).Where(shape => shape.Second > 0).Select(shape => (shape.First, (Json)shape.Second)).ToArray());

    public static Json Write(List<float> samples) => Convert.ToBase64String(MemoryMarshal.AsBytes(CollectionsMarshal.AsSpan(samples)));

    public static string Hex(byte[] data) => Convert.ToHexString(data).ToLowerInvariant();
}
