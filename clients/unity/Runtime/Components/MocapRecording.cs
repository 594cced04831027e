using UnityEngine;
using UnityEngine.Events;

namespace Mocap
{
    /// <summary>Tells the player when the world, with their voice and body, is being recorded.</summary>
    [AddComponentMenu("Mocap/Recording Indicator")]
    public sealed class MocapRecording : MocapBehaviour
    {
        [Tooltip("The overlay is not visible in a headset: wire a sign's SetActive to Changed for that.")]
        public bool showOnScreen = true;

        [Tooltip("Also raised on being enabled.")]
        public UnityEvent<bool> changed = new UnityEvent<bool>();

        protected override void Attach()
        {
            Client.World.RecordingChanged += changed.Invoke;
            changed.Invoke(Client.World.IsRecording);
        }

        protected override void Detach() => Client.World.RecordingChanged -= changed.Invoke;

        void OnGUI()
        {
            if (showOnScreen && connection != null && Client.World.IsRecording)
                GUI.Label(new Rect(Screen.width - 110, 10, 100, 24), "● Recording");
        }
    }
}
