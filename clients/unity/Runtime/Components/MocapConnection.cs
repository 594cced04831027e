using System;
using UnityEngine;
using UnityEngine.Events;

namespace Mocap
{
    /// <summary>Stays connected while enabled. Its transform is the origin of the show's floor.</summary>
    [AddComponentMenu("Mocap/Connection"), DefaultExecutionOrder(-100), DisallowMultipleComponent]
    public sealed class MocapConnection : MonoBehaviour
    {
        [Tooltip("The show's page, or an invitation link.")]
        public string address = "http://127.0.0.1:3000";

        [Tooltip("Not needed with an invitation link. Anything typed here is saved in the scene.")]
        public string token = "";

        [Tooltip("Empty for the token's world, or else the gateway's first.")]
        public string world = "";

        [Tooltip("Counts only on a gateway without tokens.")]
        public string playerName = "";

        public UnityEvent connected = new UnityEvent();
        public UnityEvent<string> disconnected = new UnityEvent<string>();

        string lastWarning;

        /// <summary>The first one enabled. Components use it unless they are given another.</summary>
        public static MocapConnection Main { get; private set; }

        public MocapClient Client { get; } = new MocapClient();

        /// <summary>Connects afresh. Call it after changing the fields.</summary>
        public void Connect()
        {
            try
            {
                Client.Connect(new Invitation(address, token, world, playerName));
            }
            catch (ArgumentException error)
            {
                Client.Disconnect();
                Debug.LogError($"Mocap: {error.Message}", this);
                disconnected.Invoke(error.Message);
            }
        }

        void Awake()
        {
            Client.Connected += OnConnected;
            Client.Disconnected += OnDisconnected;
        }

        void OnEnable()
        {
            if (Main == null) Main = this;
            Connect();
        }

        void OnDisable()
        {
            if (Main == this) Main = null;
            Client.Disconnect();
            Update(); // Tells everyone that the subjects have left.
        }

        void Update() => Client.Update(Time.realtimeSinceStartupAsDouble);

        void OnConnected()
        {
            lastWarning = null;
            connected.Invoke();
        }

        void OnDisconnected(Disconnection cause)
        {
            if (cause.IsFinal) Debug.LogError($"Mocap: refused: {cause}", this);
            else if (cause.Reason != lastWarning) Debug.LogWarning($"Mocap: reconnecting: {cause}", this);
            lastWarning = cause.Reason;
            disconnected.Invoke(cause.Reason);
        }
    }
}
