using UnityEngine;
using UnityEngine.Events;

namespace Mocap
{
    /// <summary>Enters the world while enabled, and takes the player to their seat or spawn point.</summary>
    [AddComponentMenu("Mocap/Presence")]
    public sealed class MocapPresence : MocapBehaviour
    {
        [Tooltip("Empty for the connection's. Ignored if the invitation has a name.")]
        public string stageName = "";

        [Tooltip("One of the venue's avatars, such as avatars/fox.vrm. Empty for none.")]
        public string avatar = "";

        public PlaceKind place = PlaceKind.Spawn;

        [Tooltip("A spectator has no choice.")]
        public Channel channel = Channel.Default;

        [Tooltip("The XR rig or player to move, whose origin is on its floor. Empty to move nothing.")]
        public Transform rig;

        [Tooltip("The camera inside the rig, which ends up over the place. Empty for the rig's origin.")]
        public Transform head;

        public UnityEvent<Place> placed = new UnityEvent<Place>();

        [Tooltip("Your name, channel, muting or place has changed.")]
        public UnityEvent<Participant> changed = new UnityEvent<Participant>();

        /// <summary>Takes the player back to their place, if they have one.</summary>
        public void Recentre()
        {
            if (rig == null || connection == null || !(Client.Self.Place is Place given)) return;
            Transform eyes = head != null ? head : rig;
            var (position, rotation) = given.Carry(
                Origin.ToShow(rig.position), Origin.ToShow(rig.rotation), Origin.ToShow(eyes.position), Origin.ToShow(eyes.rotation));
            rig.SetPositionAndRotation(Origin.ToScene(position), Origin.ToScene(rotation));
            // Or a CharacterController puts it back at its next move.
            Physics.SyncTransforms();
        }

        protected override void Attach()
        {
            Client.Self.Placed += Go;
            Client.Self.Changed += Report;
            Tick();
        }

        protected override void Detach()
        {
            Client.Self.Placed -= Go;
            Client.Self.Changed -= Report;
            Client.Self.Presence = default;
        }

        protected override void Tick() =>
            Client.Self.Presence = new Presence { Name = stageName, Avatar = avatar, Place = place, Channel = channel };

        void Go(Place given)
        {
            Recentre();
            placed.Invoke(given);
        }

        void Report() => changed.Invoke(Client.Self);
    }
}
