using System;
using System.Collections;
using UnityEngine;

namespace Mocap
{
    /// <summary>Sends the microphone while enabled. Nothing cancels an echo, so wear headphones.</summary>
    [AddComponentMenu("Mocap/Microphone")]
    public sealed class MocapMicrophone : MocapBehaviour
    {
        [Tooltip("One of Microphone.devices. Empty for the system's default.")]
        public string device = "";

        [Tooltip("Decibels of full scale. What is quieter is not sent."), Range(-80, -10)]
        public float gate = -50;

        VoiceEncoder encoder;

        /// <summary>For a mute button or push-to-talk: the device stays open, and nothing is sent.</summary>
        public bool Muted { get; set; }

        public bool IsSpeaking => !Muted && encoder != null && encoder.IsSpeaking;

        /// <summary>Decibels of full scale, for a meter.</summary>
        public int Level => Muted || encoder == null ? -127 : encoder.Level;

#if UNITY_WEBGL
        protected override void Attach() => Fail("a WebGL build has no microphone");

        protected override void Detach() => encoder = null;
#else
        const int ClipSeconds = 2;

        /// <summary>After a long frame, only this many seconds are still worth hearing.</summary>
        const double LongestBatch = 0.25;

        AudioClip clip;
        string opened;
        float[] step, batch;
        int position;

        protected override void Attach()
        {
            if (Opus.Problem != null) Fail(Opus.Problem);
            else StartCoroutine(OpenOnceAllowed());
        }

        protected override void Detach()
        {
            StopAllCoroutines();
            if (encoder == null) return;
            Microphone.End(opened);
            Destroy(clip);
            encoder = null;
        }

        protected override void Tick()
        {
            if (encoder == null) return;
            if (clip == null || !Microphone.IsRecording(opened))
            {
                Fail("the microphone has stopped; was it unplugged?");
                return;
            }
            // GetData fills the whole of an array, so the clip is read in steps of one size.
            int stepSamples = step.Length / clip.channels;
            int waiting = (Microphone.GetPosition(opened) - position + clip.samples) % clip.samples / stepSamples;
            int steps = Muted ? 0 : Math.Min(waiting, batch.Length / step.Length);
            position = (position + (waiting - steps) * stepSamples) % clip.samples;
            for (int i = 0; i < steps; i++)
            {
                clip.GetData(step, position);
                step.CopyTo(batch, i * step.Length);
                position = (position + stepSamples) % clip.samples;
            }
            encoder.Gate = gate;
            if (steps > 0) encoder.Write(batch, steps * stepSamples, clip.channels, clip.frequency);
        }

        IEnumerator OpenOnceAllowed()
        {
#if UNITY_ANDROID && !UNITY_EDITOR
            const string permission = UnityEngine.Android.Permission.Microphone;
            if (!UnityEngine.Android.Permission.HasUserAuthorizedPermission(permission))
                UnityEngine.Android.Permission.RequestUserPermission(permission);
            while (!UnityEngine.Android.Permission.HasUserAuthorizedPermission(permission)) yield return null;
#else
            yield return Application.RequestUserAuthorization(UserAuthorization.Microphone);
#endif
            Open();
        }

        void Open()
        {
            string[] devices = Microphone.devices;
            opened = string.IsNullOrEmpty(device) ? null : device;
            if (devices.Length == 0 || (opened != null && Array.IndexOf(devices, opened) < 0))
            {
                Fail(devices.Length == 0 ? "there is no microphone" : $"no microphone {device}; choose from {string.Join(", ", devices)}");
                return;
            }
            Microphone.GetDeviceCaps(opened, out int lowest, out int highest);
            int rate = highest == 0 ? Opus.Rate : Math.Max(lowest, Math.Min(highest, Opus.Rate));
            clip = Microphone.Start(opened, true, ClipSeconds, rate);
            if (clip == null)
            {
                Fail("the microphone would not start; may this app use it?");
                return;
            }
            step = new float[clip.frequency / 200 * clip.channels];
            batch = new float[(int)(clip.frequency * LongestBatch) * clip.channels];
            position = 0;
            encoder = new VoiceEncoder(Client.Media);
            Client.Media.Enabled = true;
        }
#endif
    }
}
