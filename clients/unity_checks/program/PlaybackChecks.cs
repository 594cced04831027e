using System;
using System.Linq;
using static Mocap.Checks.Check;

namespace Mocap.Checks;

static class PlaybackChecks
{
    const int Cut = 0x02, Predicted = 0x40;

    static double X(this Scene scene) => scene.Subject.Pose.Positions[0].X;

    static double Shown(this Scene scene) => scene.Subject.Time - Scene.Epoch;

    static double Delay(this Scene scene) => scene.Now - scene.Shown();

    /// <summary>Schedules a walk at 2 m/s, at 20 frames a second, which arrive in order.</summary>
    static Scene Walking(double until, Func<double, double> latency)
    {
        var scene = new Scene();
        double arrival = 0;
        for (int frame = 1; frame <= Math.Round(until * 20); frame++)
        {
            double time = frame / 20.0;
            scene.Pose(time, arrival = Math.Max(arrival, time + latency(time)), 2 * time, yaw: 2.4 * time % (2 * Math.PI));
        }
        return scene;
    }

    [Check] static void JitterIsHiddenAndTurnsTakeTheShortWay()
    {
        var random = new Random(2);
        var scene = Walking(20, _ => 0.02 + 0.1 * random.NextDouble());
        scene.Run(4);
        scene.Run(15, () =>
        {
            Near(scene.X(), 2 * scene.Shown(), 0.002);
            Quat expected = Quat.FromRotationVector(Vec3.Up * (float)(2.4 * scene.Shown()));
            That(Math.Abs(Quat.Dot(scene.Subject.Pose.Rotations[0], expected)) > 0.9999);
            Near(scene.Delay(), 0.12 + 0.05, 0.015);
        });
    }

    [Check] static void TheDelayFollowsTheLatencyWithinATenthOfNormalSpeed()
    {
        var scene = Walking(20, time => time is > 3 and < 8 ? 0.25 : 0.02);
        scene.Run(1);
        double last = scene.Shown();
        void KeepsPace()
        {
            Near(scene.Shown() - last, Scene.Frame, 0.101 * Scene.Frame);
            last = scene.Shown();
        }
        foreach (var (seconds, delay) in new[] { (1.9, 0.07), (5, 0.3), (8, 0.07) })
        {
            scene.Run(seconds, KeepsPace);
            Near(scene.Delay(), delay, 0.002);
        }
    }

    [Check] static void PredictionRunsForATenthOfASecondAndThenHolds()
    {
        var scene = Walking(2, _ => 0.02);
        scene.Run(1);
        scene.Run(3, () => Near(scene.X(), 2 * Math.Min(scene.Shown(), 2.1), 0.002));
    }

    [Check] static void ACutIsNeitherInterpolatedNorPredictedFrom()
    {
        var scene = Walking(2, _ => 0.02);
        scene.Pose(2.055, 2.075, -50, flags: Cut);
        scene.Run(1);
        scene.Run(2, () => Near(scene.X(), scene.Shown() < 2.055 ? 2 * scene.Shown() : -50, 0.002));
    }

    [Check] static void SkippedFramesNeitherRaiseTheDelayNorStartAMoveEarly()
    {
        var scene = new Scene();
        for (int frame = 1; frame <= 10; frame++) scene.Pose(frame / 20.0, frame / 20.0 + (frame == 5 ? 0.2 : 0.02), 0);
        for (int frame = 1; frame <= 7; frame++) scene.Pose(0.5 + frame * 0.4, 0.52 + frame * 0.4, frame == 7 ? 1 : 0, flags: Predicted);
        scene.Run(2);
        scene.Run(1.6, () =>
        {
            That(scene.Delay() < 0.26);
            if (scene.Shown() <= 3.3) Near(scene.X(), Math.Max(0, scene.Shown() - 3.25) / 0.05, 0.01);
        });
        Near(scene.X(), 1 + 0.1 / 0.4, 0.01);
    }

    [Check] static void AnOldFirstPoseAndAnOutageLeaveNoLastingDelay()
    {
        var scene = new Scene();
        scene.Pose(-0.7, 0, 0);
        foreach (double time in Enumerable.Range(1, 400).Select(frame => frame / 50.0).Where(time => time is < 2 or > 5))
            scene.Pose(time, time + 0.02, time);
        scene.Run(0.5);
        scene.Run(7, () => That(scene.Delay() < 0.1));
    }

    [Check] static void AfterOurOwnPauseWeShowThePresent()
    {
        var scene = Walking(30, _ => 0.02);
        scene.Run(1);
        scene.Now += 20;
        scene.Step();
        Near(scene.X(), 2 * (scene.Now - 0.07), 0.004);
    }
}
