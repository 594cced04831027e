using System;
using System.Collections.Generic;

namespace Mocap
{
    public enum HoldState { Asked, Held, Ended }

    /// <summary>Your grip on a prop, from asking for it to letting go. It is taken up again after a reconnection.</summary>
    public sealed class Hold
    {
        const double MovingInterval = 1.0 / 30, StillInterval = 0.08, RegrabInterval = 0.5;

        /// <summary>For an answer. Longer than the 2 s for which a dead connection of ours keeps a prop.</summary>
        const double Patience = 3;

        const double LongestLinger = 1;
        const float MaxDistance = 8000;

        readonly MocapClient client;
        readonly Upstream upstream = new Upstream();

        /// <summary>The rest of its group, in its own frame and in units of its size.</summary>
        readonly Dictionary<Subject, (Vec3 Offset, Quat Turn, float Size)> carried =
            new Dictionary<Subject, (Vec3, Quat, float)>();

        bool moved, returning, drawn;
        double deadline, nextGrab, nextMove, lastMove, releasedAt = double.NegativeInfinity;

        internal Hold(MocapClient client, Subject prop)
        {
            this.client = client;
            (Name, Position, Rotation, Size) = (prop.Name, prop.Pose.Positions[0], prop.Pose.Rotations[0], prop.Size);
            nextGrab = nextMove = lastMove = client.Now;
            deadline = client.Now + Patience;
            Ask("grab");
        }

        /// <summary>It ended without <see cref="Release"/>: someone was first, or the show declined or took it back.</summary>
        public event Action Lost;

        public string Name { get; }
        public HoldState State { get; private set; }
        public Vec3 Position { get; private set; }
        public Quat Rotation { get; private set; }
        public float Size { get; private set; }

        /// <summary>Once it is held, its subject and its group are here at once, without waiting for the show.</summary>
        /// <exception cref="ArgumentException">The place or size is impossible.</exception>
        public void Move(Vec3 position, Quat rotation, float size)
        {
            if (!(position.Length < MaxDistance)) throw new ArgumentException($"{position} is not within 8 km");
            if (!rotation.IsRotation) throw new ArgumentException($"{rotation} is not a rotation");
            if (!(size > 0 && size < MaxDistance)) throw new ArgumentException($"a prop's size cannot be {size}");
            if (State == HoldState.Ended) return;
            rotation = rotation.Normalised;
            moved |= (position - Position).Length > 0 || size != Size || Quat.Dot(rotation, Rotation) < 1 - 1e-6f;
            (Position, Rotation, Size) = (position, rotation, size);
            if (State == HoldState.Held) Draw();
        }

        /// <summary>Joins it to a prop that nobody else holds.</summary>
        /// <returns>False unless it is held.</returns>
        public bool Group(string with) => State == HoldState.Held && Ask("group", with);

        public bool Ungroup() => State == HoldState.Held && Ask("ungroup");

        public void Release()
        {
            if (State == HoldState.Ended) return;
            if (State == HoldState.Held)
            {
                if (moved) SendPlace();
                releasedAt = client.GatewayTime;
            }
            Ask("release");
            State = HoldState.Ended;
        }

        /// <returns>False once there is nothing more to do.</returns>
        internal bool Update(double now)
        {
            if (State == HoldState.Ended) return Linger();
            if (client.State == ClientState.Connected) Follow(client.World.FindProp(Name), now);
            if (State != HoldState.Held) return true;
            Draw();
            if (now >= (moved ? nextMove : lastMove + StillInterval) && !client.IsBacklogged) SendPlace();
            return true;
        }

        internal void Interrupt()
        {
            if (State != HoldState.Ended) (State, returning) = (HoldState.Asked, true);
            carried.Clear();
            drawn = false;
        }

        internal void Resume(double now) => deadline = now + Patience;

        internal void Lose()
        {
            if (State != HoldState.Ended) client.Later(() => Lost?.Invoke());
            State = HoldState.Ended;
        }

        void Follow(Prop prop, double now)
        {
            string holder = prop?.Holder;
            if (holder == client.Name)
            {
                State = HoldState.Held;
            }
            else if (now > deadline || (!returning && holder != ""))
            {
                Lose();
            }
            else
            {
                State = HoldState.Asked;
                if (!returning || holder != "" || now < nextGrab || !client.Self.IsKnown) return;
                nextGrab = now + RegrabInterval;
                Ask("grab");
            }
        }

        /// <summary>The show's copy is played late, so it would jump back along the path that it was carried.</summary>
        bool Linger()
        {
            Subject prop = client.World.FindObject(Name);
            if (prop == null || prop.Time >= releasedAt || client.GatewayTime > releasedAt + LongestLinger) return false;
            Draw();
            return true;
        }

        void Draw()
        {
            World world = client.World;
            string group = world.FindProp(Name)?.Group ?? "";
            if (!(world.FindObject(Name) is Subject prop)) return;
            // Those that are in its group from the start are measured from where the show has it.
            if (drawn) prop.Put(Position, Rotation, Size);
            for (int i = 0; i < world.Props.Count; i++)
            {
                Prop other = world.Props[i];
                if (other.Name == Name || (group == "" && carried.Count == 0)) continue;
                if (!(world.FindObject(other.Name) is Subject subject)) continue;
                if (group != "" && other.Group == group) Carry(subject, prop);
                else carried.Remove(subject);
            }
            prop.Put(Position, Rotation, Size);
            drawn = true;
        }

        void Carry(Subject other, Subject prop)
        {
            if (!carried.TryGetValue(other, out var local))
            {
                Quat inward = prop.Pose.Rotations[0].Inverse;
                Vec3 offset = inward * (other.Pose.Positions[0] - prop.Pose.Positions[0]) * (1 / prop.Size);
                carried[other] = local = (offset, inward * other.Pose.Rotations[0], other.Size / prop.Size);
            }
            other.Put(Position + Rotation * local.Offset * Size, Rotation * local.Turn, local.Size * Size);
        }

        void SendPlace()
        {
            (moved, lastMove) = (false, client.Now);
            nextMove = Math.Max(nextMove, lastMove - MovingInterval / 2) + MovingInterval;
            upstream.WriteMove(client.GatewayTime, Name, Position, Rotation, Size);
            client.Send(upstream);
        }

        bool Ask(string action, string with = null) =>
            client.TrySend(Json.Object(("type", "prop"), ("action", action), ("name", Name), ("with", with)).WithoutNulls());
    }
}
