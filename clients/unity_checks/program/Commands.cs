using System;
using System.Collections.Generic;
using System.Linq;

namespace Mocap.Checks;

/// <summary>Hands the core's results to Python, which checks them with its own libraries.</summary>
static class Commands
{
    /// <summary>Decodes sessions of hex messages. Each stops at its first malformed message.</summary>
    public static Json Decode(Json sessions) => Each(sessions, session =>
    {
        var results = new List<Json>();
        var records = new List<Json>();
        var decoder = new StateDecoder(record => records.Add(Json.Object(
            ("slot", record.Slot), ("time", record.Time), ("cut", record.Cut),
            ("predicted", record.Predicted), ("pose", Write(record.Pose)))));
        foreach (Json message in session.Items)
        {
            records.Clear();
            byte[] data = Convert.FromHexString(message.AsString());
            try
            {
                long ticks = decoder.Decode(data, data.Length);
                results.Add(Json.Object(("ticks", ticks), ("records", Json.Array(records))));
            }
            catch (FormatException error)
            {
                results.Add(Json.Object(("error", error.Message)));
                break;
            }
        }
        return Json.Array(results);
    });

    /// <summary>The hex that a client sends at "time" for a body, or else to acknowledge state.</summary>
    public static Json Send(Json messages) => Each(messages, given =>
    {
        double time = given["time"].AsNumber() / 1e4 - Scene.Epoch;
        var scene = new Scene(welcomed: false) { Now = time - 1 };
        scene.Welcome(role: "performer");
        scene.Now = time - Scene.Frame;
        scene.Step();
        float height = (float)given["height"].AsNumber();
        if (given["kind"].AsNumber() == 3) scene.Client.SendTrackers(Read(given), height);
        else if (given["kind"].AsNumber() == 4) scene.Client.SendSkeleton(Read(given), height);
        else scene.Pose(time, time, 0);
        scene.Step();
        return Convert.ToHexString(scene.Link.Binaries.Single().Data).ToLowerInvariant();
    });

    /// <summary>Reads each text and writes it again; null if it is not JSON.</summary>
    public static Json RewriteJson(Json texts) => Each(texts, text =>
    {
        try
        {
            return Json.Parse(text.AsString()).ToString();
        }
        catch (FormatException)
        {
            return Json.Null;
        }
    });

    /// <summary>Puts "performers" on the model whose pose is "rest", and turns "bones" into the rig.</summary>
    public static Json Retarget(Json given)
    {
        var retargeter = new Retargeter(Read(given["rest"]));
        return Json.Object(
            ("head_height", retargeter.HeadHeight),
            ("driven", Each(given["performers"], performer =>
            {
                BodyPose pose = Read(performer);
                return Json.Object(
                    ("hips", retargeter.HipsPosition(pose, given["scale_travel"].AsBool(true))),
                    ("rotations", Json.Array(
                        Enum.GetValues<RigJoint>().Select(joint => Write(retargeter.BoneRotation(pose, joint))))));
            })),
            ("sent", Each(given["bones"], bones =>
            {
                var pose = new BodyPose();
                retargeter.ToRig(Read(bones), pose);
                return Write(pose);
            })));
    }

    /// <summary>Turns a headset and two grips, in Unity's axes, into the rig's joints.</summary>
    public static Json Xr(Json devices)
    {
        Vec3 At(int device) => UnityAxes.FromUnity(devices["positions"][device].AsVec3());
        Quat Turn(int device) => UnityAxes.FromUnity(ReadQuat(devices["rotations"][device]));
        var offsets = new XrOffsets();
        var pose = new BodyPose();
        offsets.SetHead(pose, At(0), Turn(0));
        offsets.SetLeftHand(pose, At(1), Turn(1));
        offsets.SetRightHand(pose, At(2), Turn(2));
        return Write(pose);
    }

    public static BodyPose Read(Json given)
    {
        var pose = new BodyPose();
        for (int joint = 0; joint < Rig.Count; joint++)
        {
            pose.Set((RigJoint)joint, given["positions"][joint].AsVec3(), ReadQuat(given["rotations"][joint]),
                (Confidence)given["confidences"][joint].AsNumber(2));
        }
        return pose;
    }

    public static Json Write(BodyPose pose) => Json.Object(
        ("positions", Json.Array(pose.Positions.Take(pose.Count).Select(v => (Json)v))),
        ("rotations", Json.Array(pose.Rotations.Take(pose.Count).Select(Write))),
        ("confidences", Json.Array(pose.Confidences.Take(pose.Count).Select(level => (Json)(int)level))));

    public static Json Write(Quat q) => Json.Array([q.X, q.Y, q.Z, q.W]);

    public static Quat ReadQuat(Json q) =>
        new((float)q[0].AsNumber(), (float)q[1].AsNumber(), (float)q[2].AsNumber(), (float)q[3].AsNumber());

    static Json Each(Json list, Func<Json, Json> convert) => Json.Array(list.Items.Select(convert));
}
