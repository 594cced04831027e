using System;
using System.Collections.Generic;
using System.Linq;
using static Mocap.Checks.Check;

namespace Mocap.Checks;

static class PropChecks
{
    /// <summary>A crate at x = 1, and its lid at x = 2.</summary>
    public static void Furnish(Scene scene, string holder = "")
    {
        scene.Say("{'type':'roster','added':[{'slot':1,'name':'crate','kind':'prop','size':0.5},{'slot':2,'name':'lid','kind':'prop','size':0.1}]}");
        foreach (int slot in new[] { 1, 2 })
            scene.Link.Deliver(MessageKind.Binary, Scene.State(scene.Now, slot, slot: slot), scene.Now);
        Give(scene, holder);
    }

    public static void Give(Scene scene, string holder, string group = "") => scene.Fact("props",
        $"[{{'name':'crate','shape':'cylinder','colour':'#c08040','held_by':'everyone','holder':'{holder}','group':'{group}'}},"
        + $"{{'name':'lid','held_by':'everyone','holder':'{(group == "" ? "" : holder)}','group':'{group}'}}]");

    static (Scene, Hold) Asking()
    {
        var scene = new Scene();
        Furnish(scene);
        return (scene, scene.Client.Grab("crate"));
    }

    static int Moves(Scene scene) => scene.Link.Binaries.Count(sent => sent.Data[0] == 10);

    static string Actions(Scene scene) =>
        string.Join(" ", scene.Link.Sent("prop").Select(sent => sent.Message["action"].AsString() + sent.Message["with"].AsString()));

    [Check] static void APropMovesOnlyOnceGivenAndIsKeptAliveWhileStill()
    {
        var (scene, hold) = Asking();
        Prop crate = scene.Client.World.FindProp("crate");
        Equal((crate.Shape, crate.Colour), (PropShape.Cylinder, 0xc08040));
        scene.Run(0.5, () => hold.Move(Vec3.Up, Quat.Identity, 1));
        Equal((hold.State, Moves(scene), hold.Ungroup()), (HoldState.Asked, 0, false));
        Near(scene.Client.World.Find("crate").Pose.Positions[0].X, 1, 1e-6);
        Give(scene, "Me");
        scene.Run(5, () => hold.Move(Vec3.Up, Quat.Identity, 1));
        int still = Moves(scene);
        That(still is >= 50 and <= 75);
        scene.Run(5, () => hold.Move(Vec3.Up * (float)scene.Now, Quat.Identity, 1));
        Near(Moves(scene) - still, 150, 1);

        hold.Move(Vec3.Left * 3, Quat.Identity, 1);
        That(hold.Group("lid") && hold.Ungroup());
        hold.Release();
        int moves = Moves(scene);
        Equal(BitConverter.ToSingle(scene.Link.Binaries[^1].Data, 18), 3);
        scene.Run(2);
        Equal((Actions(scene), Moves(scene)), ("grab grouplid ungroup release", moves));
        Near(scene.Client.World.Find("crate").Pose.Positions[0].X, 1, 1e-6);
    }

    [Check] static void AGroupTurnsAndScalesWithTheHeldPropAtOnce()
    {
        var (scene, hold) = Asking();
        Give(scene, "Me", "g");
        hold.Move(new Vec3(0, 0, 1), Quat.FromRotationVector(Vec3.Up * (MathF.PI / 2)), 1);
        Subject lid = scene.Client.World.Find("lid");
        for (int frame = 0; frame < 3; frame++, scene.Step())
        {
            Near((lid.Pose.Positions[0] - new Vec3(0, 2, 1)).Length, 0, 1e-5);
            Near(lid.Size, 0.2, 1e-6);
        }
        That(scene.Client.Grab("lid") == null);
    }

    [Check] static void AGroupKeepsItsShapeThoughTheHandMovedBeforeTheAnswer()
    {
        var scene = new Scene();
        Furnish(scene);
        Give(scene, "", "g");
        scene.Client.Grab("crate").Move(new Vec3(1, 0, 3), Quat.Identity, 0.5f);
        Give(scene, "Me", "g");
        Near((scene.Client.World.Find("lid").Pose.Positions[0] - new Vec3(2, 0, 3)).Length, 0, 1e-5);
    }

    [Check] static void AHoldIsLostToWhoeverWasFirstOrToSilence()
    {
        foreach (string winner in new[] { "Bo", "" })
        {
            var (scene, hold) = Asking();
            int lost = 0;
            hold.Lost += () => lost++;
            Give(scene, winner);
            Equal(lost, winner == "" ? 0 : 1);
            scene.Run(4);
            Equal((lost, hold.State, Moves(scene), Actions(scene)), (1, HoldState.Ended, 0, "grab"));
        }
    }

    [Check] static void AHoldIsTakenUpAgainOnceOurOldConnectionLetsGo()
    {
        var (scene, hold) = Asking();
        Give(scene, "Me");
        scene.Run(5);
        scene.Reconnect();
        scene.Say("{'type':'you','name':'Me 2','channel':'audience'}");
        Furnish(scene, holder: "Me");
        scene.Run(2);
        Equal((hold.State, Actions(scene)), (HoldState.Asked, ""));
        Give(scene, "");
        Give(scene, "Me 2");
        scene.Run(4);
        Equal((hold.State, Actions(scene)), (HoldState.Held, "grab"));
        Give(scene, "");
        Equal(hold.State, HoldState.Ended);
    }

    [Check] static void WhatCannotBeGrabbedOrMovedSaysWhy()
    {
        var (scene, hold) = Asking();
        var notices = new List<string>();
        scene.Client.Self.Noticed += notice => notices.Add(notice.Message);
        Throws<ArgumentException>(() => hold.Move(Vec3.Up * float.NaN, Quat.Identity, 1));
        Throws<ArgumentException>(() => hold.Move(Vec3.Up, default, 1));
        Throws<ArgumentException>(() => hold.Move(Vec3.Up, Quat.Identity, 0));
        That(scene.Client.Grab("crate") == null && scene.Client.Grab("moon") == null);
        Give(scene, "Bo");
        That(scene.Client.Grab("crate") == null);
        scene.Step();
        Equal(string.Join("|", notices), "you have crate already|there is no prop named moon|Bo has crate");
        string Nearest(float x) => scene.Client.World.PropNear(Vec3.Forward * x, 0.4f);
        Equal((Nearest(1.57f), Nearest(1.63f), Nearest(3)), ("crate", "lid", null));
    }
}
