using System;
using System.Collections.Generic;
using UnityEngine;
using UnityEngine.Events;

namespace Mocap
{
    /// <summary>Keeps one instance of a prefab for each performer and object in the show.</summary>
    [AddComponentMenu("Mocap/Spawner")]
    public sealed class MocapSpawner : MocapBehaviour
    {
        [Serializable]
        public struct Choice
        {
            [Tooltip("A name, or a kind of object such as basketball.")]
            public string match;

            [Tooltip("Empty to spawn nothing.")]
            public GameObject prefab;
        }

        [Tooltip("Gets a Mocap Humanoid, unless it has a follower already.")]
        public GameObject performerPrefab;

        [Tooltip("Gets a Mocap Object, unless it has a follower already.")]
        public GameObject objectPrefab;

        [Tooltip("Exceptions to those two. The first that matches is used.")]
        public Choice[] choices = Array.Empty<Choice>();

        [Tooltip("Whether to spawn the body that this player sends.")]
        public bool spawnSelf = true;

        public UnityEvent<GameObject> spawned = new UnityEvent<GameObject>();

        readonly Dictionary<Subject, GameObject> instances = new Dictionary<Subject, GameObject>();

        protected override void Attach()
        {
            Client.World.Appeared += Spawn;
            Client.World.Renamed += Respawn;
            Client.World.Left += Remove;
            foreach (Subject subject in new List<Subject>(Client.World.Subjects)) Spawn(subject);
        }

        protected override void Detach()
        {
            Client.World.Appeared -= Spawn;
            Client.World.Renamed -= Respawn;
            Client.World.Left -= Remove;
            foreach (GameObject instance in instances.Values) Destroy(instance);
            instances.Clear();
        }

        GameObject PrefabFor(Subject subject)
        {
            if (!spawnSelf && subject.IsPerformer && subject.Name == Client.Name) return null;
            foreach (Choice choice in choices)
            {
                if (choice.match == subject.Name || choice.match == subject.Kind) return choice.prefab;
            }
            return subject.IsPerformer ? performerPrefab : objectPrefab;
        }

        void Spawn(Subject subject)
        {
            GameObject prefab = PrefabFor(subject);
            if (prefab == null || instances.ContainsKey(subject)) return;
            GameObject instance = instances[subject] = Instantiate(prefab, Origin);
            instance.name = subject.Name;
            instance.SetActive(true);
            if (instance.GetComponentInChildren<MocapFollower>() == null)
                instance.AddComponent(subject.IsPerformer ? typeof(MocapHumanoid) : typeof(MocapObject));
            foreach (MocapFollower follower in instance.GetComponentsInChildren<MocapFollower>(true))
                follower.Subject = subject;
            spawned.Invoke(instance);
        }

        /// <summary>A new name may choose another prefab.</summary>
        void Respawn(Subject subject)
        {
            Remove(subject);
            Spawn(subject);
        }

        void Remove(Subject subject)
        {
            if (instances.TryGetValue(subject, out GameObject instance)) Destroy(instance);
            instances.Remove(subject);
        }
    }
}
