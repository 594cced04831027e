using System;
using System.Linq;
using static Mocap.Checks.Check;

namespace Mocap.Checks;

static class BodyChecks
{
    [Check] static void AxesMatchUnitys()
    {
        Equal(UnityAxes.ToUnity(new Vec3(3, -1, 2)), new Vec3(1, 2, 3));
        Equal(UnityAxes.FromUnity(new Vec3(1, 2, 3)), new Vec3(3, -1, 2));
        // In Unity, a positive turn about y is a turn to the right.
        var right = new Quat(0, 1, 0, 1).Normalised;
        Near((UnityAxes.FromUnity(right) * Vec3.Forward + Vec3.Left).Length, 0, 1e-6);
        Quat q = new Quat(1, 2, 3, 4).Normalised;
        var v = new Vec3(5, -6, 7);
        Near((UnityAxes.ToUnity(q) * UnityAxes.ToUnity(v) - UnityAxes.ToUnity(q * v)).Length, 0, 1e-5);
    }

    [Check] static void ATurnBetweenDirectionsWorksEvenIfTheyAreOpposite()
    {
        Vec3[] directions = [Vec3.Forward, Vec3.Left, Vec3.Up, new(0.6f, 0, -0.8f)];
        foreach (Vec3 from in directions)
        {
            foreach (Vec3 to in directions.Append(-from))
                Near((Quat.Between(from * 3, to) * from - to).Length, 0, 1e-5);
        }
        Equal(Quat.Between(Vec3.Zero, Vec3.Up), Quat.Identity);
    }

    [Check] static void AnUnusableModelIsRefusedWithTheCause()
    {
        var model = new BodyPose();
        That(Throws<ArgumentException>(() => new Retargeter(model)).Message.Contains("no Hips"));
        Array.Fill(model.Confidences, Confidence.Measured);
        That(Throws<ArgumentException>(() => new Retargeter(model)).Message.Contains("no length"));
    }
}
