using UnityEngine;
using UnityEngine.Events;

namespace Mocap
{
    /// <summary>Passes the show's events to whatever is wired up in the Inspector.</summary>
    [AddComponentMenu("Mocap/Events")]
    public sealed class MocapEvents : MocapBehaviour
    {
        [Tooltip("Only this kind, such as basket. Empty for all.")]
        public string kind = "";

        [Tooltip("Only this performer's. Empty for everyone's.")]
        public string performer = "";

        public UnityEvent<ShowEvent> happened = new UnityEvent<ShowEvent>();

        protected override void Attach() => Client.World.Happened += Raise;

        protected override void Detach() => Client.World.Happened -= Raise;

        void Raise(ShowEvent what)
        {
            if (Allows(kind, what.Kind) && Allows(performer, what.Performer)) happened.Invoke(what);
        }

        static bool Allows(string filter, string value) => string.IsNullOrEmpty(filter) || filter == value;
    }
}
