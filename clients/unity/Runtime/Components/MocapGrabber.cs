using UnityEngine;
using UnityEngine.Events;

namespace Mocap
{
    /// <summary>A hand that picks up props. Call its methods from your input actions.</summary>
    [AddComponentMenu("Mocap/Grabber"), DefaultExecutionOrder(-50)]
    public sealed class MocapGrabber : MocapBehaviour
    {
        [Tooltip("Metres from this object to a prop's surface."), Min(0)]
        public float reach = 0.15f;

        [Tooltip("The prop's name, once the show has given it to us.")]
        public UnityEvent<string> grabbed = new UnityEvent<string>();

        [Tooltip("The prop's name, once it is released or lost.")]
        public UnityEvent<string> dropped = new UnityEvent<string>();

        Vec3 offset;
        Quat turn;
        bool announced;

        /// <summary>Null while the hand is empty.</summary>
        public Hold Hold { get; private set; }

        /// <summary>Asks for the nearest prop within reach.</summary>
        public void Grab()
        {
            if (Client.World.PropNear(Origin.ToShow(transform.position), reach) is string prop) GrabNamed(prop);
        }

        /// <summary>Asks for a prop at any distance, such as one that is pointed at.</summary>
        public void GrabNamed(string prop)
        {
            Release();
            if (!isActiveAndEnabled || (Hold = Client.Grab(prop)) == null) return;
            Quat intoHand = Origin.ToShow(transform.rotation).Inverse;
            (offset, turn) = (intoHand * (Hold.Position - Origin.ToShow(transform.position)), intoHand * Hold.Rotation);
        }

        public void Release()
        {
            Hold released = Hold;
            bool wasHeld = announced;
            (Hold, announced) = (null, false);
            released?.Release();
            if (wasHeld) dropped.Invoke(released.Name);
        }

        /// <summary>Multiplies the held prop's size.</summary>
        public void Scale(float factor) => Hold?.Move(Hold.Position, Hold.Rotation, Hold.Size * factor);

        /// <summary>Joins the held prop to the nearest free one that it touches.</summary>
        public void Group()
        {
            if (Hold?.State != HoldState.Held) return;
            string other = Client.World.PropNear(Hold.Position, Hold.Size / 2 + reach, prop => prop.Holder == "");
            if (other != null) Hold.Group(other);
        }

        public void Ungroup() => Hold?.Ungroup();

        protected override void Detach() => Release();

        protected override void Tick()
        {
            if (Hold?.State == HoldState.Ended) Release();
            if (Hold == null) return;
            Quat hand = Origin.ToShow(transform.rotation);
            Hold.Move(Origin.ToShow(transform.position) + hand * offset, hand * turn, Hold.Size);
            if (announced || Hold.State != HoldState.Held) return;
            announced = true;
            grabbed.Invoke(Hold.Name);
        }
    }
}
