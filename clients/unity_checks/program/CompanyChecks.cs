using System;
using System.Collections.Generic;
using System.Linq;
using static Mocap.Checks.Check;

namespace Mocap.Checks;

static class CompanyChecks
{
    static string You(double? x, string name = "Ann 2") =>
        $"{{'type':'you','name':'{name}','channel':'audience','muted':false,'place':"
        + (x == null ? "null}" : $"{{'position':[{(Json)x.Value},0,0],'yaw':3,'seated':true}}}}");

    [Check] static void PresenceGoesOutWhenItChangesAndInEachHello()
    {
        var scene = new Scene();
        var presence = new Presence { Name = " Ann ", Avatar = "", Place = PlaceKind.Seat, Channel = Channel.Backstage };
        scene.Run(2, () => scene.Client.Self.Presence = presence);
        const string Keys = "\"name\":\"Ann\",\"place\":\"seat\",\"channel\":\"backstage\"}";
        Equal(scene.Link.Sent("presence").Single().Message.ToString(), "{\"type\":\"presence\"," + Keys);
        scene.Client.HandsAndFaces = true;
        scene.Reconnect();
        Equal(scene.Link.Texts[0].Message["presence"].ToString(), "{" + Keys);
        That(scene.Link.Texts[0].Message["interest"]["details"].AsBool());
        scene.Client.Self.Presence = default;
        scene.Run(1);
        Equal(scene.Link.Sent("presence").Single().Message.ToString(), "{\"type\":\"presence\"}");
    }

    [Check] static void APlayerIsPlacedOnceAndNotAgainOnComingBack()
    {
        var scene = new Scene();
        var places = new List<float>();
        scene.Client.Self.Placed += place => places.Add(place.Position.X);
        foreach (double? x in new double?[] { null, 5, 5 }) scene.Say(You(x));
        Equal((scene.Client.Name, scene.Client.Self.Channel), ("Ann 2", Channel.Audience));
        scene.Reconnect();
        foreach (double? x in new double?[] { null, 6, 6, 7 }) scene.Say(You(x));
        scene.Client.Connect(new Invitation("http://127.0.0.1:3000"));
        scene.Step();
        scene.Welcome();
        scene.Say(You(7));
        Equal(string.Join(" ", places), "5 7 7");
    }

    [Check] static void ASpectatorSendsTrackersOnlyWithAPlaceAndThirtyASecond()
    {
        var scene = new Scene();
        var body = new BodyPose();
        That(!scene.Client.SendTrackers(body));
        scene.Say(You(5));
        That(!scene.Client.SendSkeleton(body));
        scene.Run(3, () => scene.Client.SendTrackers(body));
        Near(scene.Link.Binaries.Count, 90, 2);
        scene.Close(1006);
        That(!scene.Client.SendTrackers(body));
    }

    [Check] static void AChangeOfRoleCounts()
    {
        var scene = new Scene();
        scene.Say("{'type':'role','role':'performer','name':'guest 4'}");
        That(scene.Client.SendSkeleton(new BodyPose()));
        scene.Say("{'type':'role','role':'spectator','name':'guest 4'}");
        That(!scene.Client.SendSkeleton(new BodyPose()));
    }

    [Check] static void ARigIsCarriedSoThatItsPlayerIsAtThePlace()
    {
        // The player is 1 m ahead of the rig's origin, and looks to its left and down.
        Quat left = Quat.FromRotationVector(Vec3.Up * (MathF.PI / 2));
        Quat gaze = left * Quat.FromRotationVector(Vec3.Left * 0.7f);
        var (position, rotation) = new Place(new Vec3(5, 2, 0.4f), MathF.PI, true)
            .Carry(new Vec3(9, 9, 3), Quat.Identity, new Vec3(10, 9, 4.6f), gaze);
        Near((position - new Vec3(5, 1, 0.4f)).Length, 0, 1e-5);
        Near(Math.Abs(Quat.Dot(rotation, left)), 1, 1e-6);
    }

    [Check] static void ChatAndReactionsGoBothWaysAndWhatIsDeclinedIsExplained()
    {
        var scene = new Scene();
        Participant self = scene.Client.Self;
        var got = new List<string>();
        self.Noticed += notice => got.Add($"{notice.About}: {notice.Message}");
        scene.Client.World.Chatted += line => got.Add($"{line} {line.Channel}");
        scene.Client.World.Reacted += reaction => got.Add($"{reaction.Count} {reaction.Kind} {reaction.By[0]}");
        string longest = string.Concat(Enumerable.Repeat("👏", 500));
        That(self.Say(longest) && self.React(ReactionKind.Gasp) && !self.Say(" ") && !self.Say(longest + "!"));
        Equal(scene.Link.Sent("chat").Single().Message["text"].AsString(), longest);
        Equal(scene.Link.Sent("react").Single().Message["name"].AsString(), "gasp");

        string chat = "{'type':'event','stream':'s','sequence':1,'kind':'chat','performer':'Bo','details':{'text':'Hi','channel':'stage'}}";
        scene.Say(chat);
        scene.Say(chat);
        scene.Say("{'type':'event','stream':'s','sequence':2,'kind':'reaction','details':{'name':'boo','count':1}}");
        scene.Say("{'type':'event','stream':'s','sequence':3,'kind':'reaction','details':{'name':'applause','count':12,'by':['Cy']}}");
        scene.Say("{'type':'notice','about':'chat','message':'you are muted'}");
        scene.Close(1006);
        That(!self.Say("Anyone?"));
        scene.Step();
        Equal(string.Join("|", got),
            "chat: a line has at most 500 characters|Bo: Hi Stage|12 Applause Cy|chat: you are muted|chat: not connected");
    }

    [Check] static void TheRecordingSignStaysLitThroughAReconnection()
    {
        var scene = new Scene();
        var signs = new List<bool>();
        scene.Client.World.RecordingChanged += signs.Add;
        scene.Fact("recording", "{'on':true}");
        scene.Reconnect();
        scene.Fact("recording", "{'on':true}");
        Equal(string.Join(" ", signs), "True");
        scene.Fact("recording", "{'on':false}");
        Equal(string.Join(" ", signs), "True False");
    }

    [Check] static void TheVenueAndAvatarsAreRead()
    {
        var scene = new Scene();
        scene.Fact("venue", "{'stage':'t.glb','avatars':['fox.vrm'],'seats':[{'position':[5,1,0],'yaw':3}],'spawns':[],'pictures':true}");
        Venue venue = scene.Client.World.Venue;
        Equal((venue.Stage, venue.Avatars.Single(), venue.Seats.Single(), venue.AllowsPictures),
            ("t.glb", "fox.vrm", new Place(new Vec3(5, 1, 0), 3, true), true));
        scene.Pose(scene.Now, scene.Now, 0);
        int restyled = 0;
        scene.Client.World.Restyled += _ => restyled++;
        for (int i = 0; i < 2; i++)
            scene.Say("{'type':'roster','added':[{'slot':0,'name':'Zoë','kind':'performer','audience':true,'avatar':'fox.vrm'}]}");
        Equal((scene.Subject.IsAudience, scene.Subject.Avatar, restyled), (true, "fox.vrm", 1));
    }

    [Check] static void HandsAndFacesKeepStepWithTheBodyAllocateNothingAndRelax()
    {
        var scene = new Scene();
        scene.Link.Recording = false;
        for (double time = 0.1; time < 6; time += 1 / 30.0)
        {
            scene.Pose(time, time + 0.2, 0);
            var hand = new byte[46];
            (hand[0], hand[1]) = (1, (byte)Math.Round(60 + 60 * Math.Sin(3 * time)));
            scene.Link.Deliver(MessageKind.Binary, Scene.Named(8, time, "Zoë", hand), time + 0.19);
            scene.Link.Deliver(MessageKind.Binary, Scene.Named(9, time, "Zoë", [7, hand[1]]), time + 0.19);
        }
        scene.Run(4.2);
        long before = GC.GetAllocatedBytesForCurrentThread();
        scene.Run(1.2); // Between two pings, which do allocate.
        Equal(GC.GetAllocatedBytesForCurrentThread() - before, 0);
        Subject zoe = scene.Subject;
        scene.Run(0.5, () =>
        {
            double steps = 60 + 60 * Math.Sin(3 * (zoe.Time - Scene.Epoch));
            Near(2 * Math.Asin(zoe.LeftHand.Rotations[0].X), steps * 0.025, 0.02);
            Near(zoe.Face.Weights[7], steps / 255, 0.003);
        });
        scene.Run(1.5);
        That(zoe.LeftHand.IsTracked && zoe.Face.IsTracked && !zoe.RightHand.IsTracked);
        scene.Run(0.5);
        Equal((zoe.LeftHand.IsTracked, zoe.Face.IsTracked, zoe.LeftHand.Rotations[0].W, zoe.Face.Weights[7]), (false, false, 1, 0));
    }

    [Check] static void ShapesFindTheirNamesakesOnAMesh()
    {
        var scene = new Scene();
        scene.Pose(scene.Now, scene.Now, 0);
        scene.Fact("shapes", "['jawOpen','eyeBlinkLeft','Joy','A','tongueOut']");
        scene.Link.Deliver(MessageKind.Binary, Scene.Named(9, scene.Now, "Zoë", [0, 10, 1, 20, 2, 30, 3, 5, 4, 50, 9, 99]), scene.Now);
        scene.Step();
        string Weigh(params string[] mesh) => string.Join(" ",
            new ShapeMap(mesh).Weigh(scene.Subject.Face, scene.Client.World.Shapes).Select(weight => Math.Round(weight * 255)));
        Equal(Weigh("blendShape1.eyeBlink_R", "blendShape1.eyeBlink_L", "JawOpen", "aa"), "0 20 10 5");
        Equal(Weigh("Face.M_F00_000_00_Fcl_ALL_Joy", "Fcl_MTH_A", "Fcl_EYE_Close_L", "hat"), "30 10 20 0");
        Equal(Weigh("vrc.v_aa", "happy"), "10 30");
    }
}
