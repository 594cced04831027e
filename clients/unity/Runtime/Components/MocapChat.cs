using System;
using UnityEngine;
using UnityEngine.Events;

namespace Mocap
{
    /// <summary>Chat and reactions, both ways, for a user interface of your own.</summary>
    [AddComponentMenu("Mocap/Chat")]
    public sealed class MocapChat : MocapBehaviour
    {
        [Tooltip("Each line, your own too. Turn rich text off where you show it.")]
        public UnityEvent<ChatLine> chatted = new UnityEvent<ChatLine>();

        public UnityEvent<Reaction> reacted = new UnityEvent<Reaction>();

        public void Say(string text) => Client.Self.Say(text);

        /// <summary>By name, since the Inspector cannot pass an enum.</summary>
        public void React(string reaction)
        {
            if (Enum.TryParse(reaction, ignoreCase: true, out ReactionKind kind)) Client.Self.React(kind);
            else Debug.LogError($"Mocap: no reaction {reaction}; choose from {string.Join(", ", Enum.GetNames(typeof(ReactionKind)))}", this);
        }

        protected override void Attach()
        {
            Client.World.Chatted += chatted.Invoke;
            Client.World.Reacted += reacted.Invoke;
        }

        protected override void Detach()
        {
            Client.World.Chatted -= chatted.Invoke;
            Client.World.Reacted -= reacted.Invoke;
        }
    }
}
