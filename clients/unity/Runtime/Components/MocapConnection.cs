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

        [Tooltip("Whether to be sent fingers and blend shapes. Read on connecting.")]
        public bool handsAndFaces = true;

        public UnityEvent connected = new UnityEvent();
        public UnityEvent<string> disconnected = new UnityEvent<string>();

        [Tooltip("Why the show declined something, such as a line of chat. Show it to the player.")]
        public UnityEvent<string> noticed = new UnityEvent<string>();

        static readonly System.Diagnostics.Stopwatch Clock = System.Diagnostics.Stopwatch.StartNew();

        string lastWarning;

        /// <summary>Seconds on the clock that clients are given. Unlike Unity's, the audio thread may read it.</summary>
        public static double Now => Clock.Elapsed.TotalSeconds;

        /// <summary>The first one enabled. Components use it unless they are given another.</summary>
        public static MocapConnection Main { get; private set; }

        public MocapClient Client { get; } = new MocapClient();

        /// <summary>Connects afresh. Call it after changing the fields.</summary>
        public void Connect()
        {
            try
            {
                Client.HandsAndFaces = handsAndFaces;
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
            Client.Self.Noticed += OnNoticed;
            Client.Media.Disconnected += cause => Warn($"reconnecting voice and pictures: {cause}");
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

        void Update() => Client.Update(Now);

        void OnConnected()
        {
            lastWarning = null;
            connected.Invoke();
        }

        void OnDisconnected(Disconnection cause)
        {
            if (cause.IsFinal) Debug.LogError($"Mocap: refused: {cause}", this);
            else Warn($"reconnecting: {cause}");
            disconnected.Invoke(cause.Reason);
        }

        void OnNoticed(Notice notice)
        {
            Warn($"{notice.About}: {notice.Message}");
            noticed.Invoke(notice.Message);
        }

        void Warn(string warning)
        {
            if (warning != lastWarning) Debug.LogWarning($"Mocap: {warning}", this);
            lastWarning = warning;
        }
    }
}
