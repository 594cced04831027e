using System.Linq;
using UnityEngine;

namespace Mocap
{
    /// <summary>
    /// Feeds one voice to an AudioSource. Unity pans and attenuates a source before its filters run,
    /// so the source plays a clip of ones, and this filter multiplies what is left of them by the voice.
    /// A streamed clip would be simpler, but Unity reads those hundreds of milliseconds ahead.
    /// </summary>
    [AddComponentMenu("")]
    public sealed class MocapVoiceSource : MonoBehaviour
    {
        const int ClipSamples = 4096;

        volatile Voice voice;
        volatile int rate;
        AudioSource source;
        AudioClip ones;
        Transform origin;
        float[] mono = new float[ClipSamples];

        internal void Play(Voice played, AudioSource through, Transform stage)
        {
            (source, origin) = (through, stage);
            source.loop = true;
            source.priority = 0;
            source.dopplerLevel = 0;
            source.spatializePostEffects = true;
            rate = AudioSettings.outputSampleRate;
            voice = played;
            LateUpdate();
        }

        void LateUpdate()
        {
            if (voice == null) return;
            source.spatialBlend = voice.Speaker == null ? 0 : 1;
            if (voice.Speaker != null) transform.position = origin.ToScene(voice.Speaker.Head);
            if (source.isPlaying || !source.isActiveAndEnabled || AudioListener.pause) return;

            // At first, and after a change of output device, which stops sources and empties scripted clips.
            Destroy(ones);
            rate = AudioSettings.outputSampleRate;
            if (rate <= 0) return; // Audio is turned off in the project.
            source.clip = ones = AudioClip.Create("Ones", ClipSamples, 1, rate, false);
            ones.SetData(Enumerable.Repeat(1f, ClipSamples).ToArray(), 0);
            source.Play();
        }

        void OnDestroy()
        {
            if (source != null) source.Stop();
            Destroy(ones);
        }

        // On the audio thread, where the engine may not be called.
        void OnAudioFilterRead(float[] data, int channels)
        {
            int count = data.Length / channels;
            if (mono.Length < count) mono = new float[count];
            if (rate > 0) voice?.Read(mono, count, rate, MocapConnection.Now);
            for (int i = 0; i < data.Length; i++) data[i] *= mono[i / channels];
        }
    }
}
