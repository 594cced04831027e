using System.Collections.Generic;
using UnityEngine;

namespace Mocap
{
    /// <summary>Plays each voice from its speaker's head, and moves their lips.</summary>
    [AddComponentMenu("Mocap/Voices")]
    public sealed class MocapVoices : MocapBehaviour
    {
        [Tooltip("Copied for each voice, for a mixer group, a roll-off or a spatializer of your own. May be empty.")]
        public AudioSource sourcePrefab;

        [Tooltip("Without a prefab: the metres within which a voice is at full volume."), Min(0.1f)]
        public float fullVolumeWithin = 4;

        readonly Dictionary<Voice, GameObject> sources = new Dictionary<Voice, GameObject>();

        protected override void Attach()
        {
            Client.Media.Enabled = true;
            if (Opus.Problem != null)
            {
                Fail(Opus.Problem);
                return;
            }
            Client.Media.VoiceAppeared += Add;
            Client.Media.VoiceLeft += Remove;
            foreach (Voice voice in Client.Media.Voices) Add(voice);
        }

        protected override void Detach()
        {
            Client.Media.VoiceAppeared -= Add;
            Client.Media.VoiceLeft -= Remove;
            foreach (Voice voice in new List<Voice>(sources.Keys)) Remove(voice);
        }

        void Add(Voice voice)
        {
            if (sources.ContainsKey(voice)) return;
            AudioSource source = sourcePrefab != null ? Instantiate(sourcePrefab, Origin) : PlainSource();
            source.name = $"{voice.Name}'s voice";
            sources[voice] = source.gameObject;
            source.gameObject.SetActive(true);
            source.gameObject.AddComponent<MocapVoiceSource>().Play(voice, source, Origin);
        }

        AudioSource PlainSource()
        {
            var source = new GameObject("Voice").AddComponent<AudioSource>();
            source.transform.SetParent(Origin, false);
            source.minDistance = fullVolumeWithin;
            return source;
        }

        void Remove(Voice voice)
        {
            if (sources.TryGetValue(voice, out GameObject source)) Destroy(source);
            sources.Remove(voice);
        }
    }
}
