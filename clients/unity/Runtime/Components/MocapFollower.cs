using UnityEngine;

namespace Mocap
{
    /// <summary>Shows one performer or object. Derive from it to draw them your own way.</summary>
    public abstract class MocapFollower : MocapBehaviour
    {
        [Tooltip("The performer or object to follow. A spawner ignores this.")]
        public string subjectName = "";

        /// <summary>Set by a spawner. While it is null, the subject is found by name.</summary>
        public Subject Subject { get; set; }

        protected abstract void Show(Subject subject);

        protected sealed override void Tick()
        {
            Subject subject = Subject ?? Client.World.Find(subjectName);
            if (subject != null) Show(subject);
        }
    }
}
