using UnityEngine;

namespace Mocap
{
    /// <summary>A component that needs a connection.</summary>
    public abstract class MocapBehaviour : MonoBehaviour
    {
        [Tooltip("Empty for the one above this object, or else the scene's first.")]
        public MocapConnection connection;

        bool attached;

        protected MocapClient Client => connection.Client;

        /// <summary>The origin of the show's floor: see <see cref="Stage"/>.</summary>
        protected Transform Origin => connection.transform;

        /// <summary>Called on being enabled, once there is a connection.</summary>
        protected virtual void Attach() { }

        protected virtual void Detach() { }

        /// <summary>Called each frame, after Animators have run.</summary>
        protected virtual void Tick() { }

        protected void OnEnable()
        {
            if (connection == null) connection = GetComponentInParent<MocapConnection>();
            if (connection == null) connection = MocapConnection.Main;
            if (connection == null)
            {
                Fail("needs a Mocap Connection in the scene");
                return;
            }
            attached = true;
            Attach();
        }

        protected void OnDisable()
        {
            if (attached) Detach();
            attached = false;
        }

        protected void LateUpdate()
        {
            if (connection != null) Tick();
        }

        protected void Fail(string cause)
        {
            Debug.LogError($"Mocap: {GetType().Name} on {name}: {cause}", this);
            enabled = false;
        }
    }
}
