using System;
using System.IO;
using UnityEngine;

namespace Mocap
{
    /// <summary>Shows the traffic and the number of performers, and logs them once a second.</summary>
    [AddComponentMenu("Mocap/Traffic")]
    public sealed class MocapTraffic : MocapBehaviour
    {
        public bool showOnScreen = true;

        [Tooltip("A CSV file to append to; relative to Application.persistentDataPath. Empty for none.")]
        public string logFile = "";

        /// <summary>What is shown, for a label of your own: the overlay is not visible in a headset.</summary>
        public string Text { get; private set; } = "";

        protected override void Attach() => Client.Traffic.Reported += Report;

        protected override void Detach() => Client.Traffic.Reported -= Report;

        void Report(TrafficReport report)
        {
            Text = Client.State == ClientState.Connected
                ? report.ToString()
                : $"{Client.State}\n{Client.LastDisconnection}";
            if (string.IsNullOrEmpty(logFile)) return;
            try
            {
                report.AppendTo(Path.Combine(Application.persistentDataPath, logFile));
            }
            catch (Exception error) when (error is IOException or UnauthorizedAccessException or ArgumentException)
            {
                Debug.LogError($"Mocap: stopped logging traffic: {error.Message}", this);
                logFile = "";
            }
        }

        void OnGUI()
        {
            if (showOnScreen) GUI.Label(new Rect(10, 10, 480, 80), Text);
        }
    }
}
