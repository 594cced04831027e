using System;
using System.Collections.Generic;
using System.Linq;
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
            [Tooltip("A name, an avatar such as avatars/fox.vrm, a prop's model, or a kind of object such as basketball.")]
            public string match;

            [Tooltip("Empty to spawn nothing.")]
            public GameObject prefab;
        }

        [Tooltip("Gets a Mocap Humanoid and a Mocap Face, unless it has followers for them already.")]
        public GameObject performerPrefab;

        [Tooltip("Empty to draw the audience as performers are.")]
        public GameObject audiencePrefab;

        [Tooltip("Gets a Mocap Object, unless it has a follower already. Props have their own shapes instead.")]
        public GameObject objectPrefab;

        [Tooltip("For props' shapes, tinted with their colours. Outside the built-in render pipeline, a build needs one.")]
        public Material propMaterial;

        [Tooltip("Exceptions to those. The first that matches is used.")]
        public Choice[] choices = Array.Empty<Choice>();

        [Tooltip("Whether to spawn the body that this player sends.")]
        public bool spawnSelf = true;

        public UnityEvent<GameObject> spawned = new UnityEvent<GameObject>();

        readonly Dictionary<Subject, GameObject> instances = new Dictionary<Subject, GameObject>();
        readonly Dictionary<Subject, (PropShape, string, int)> looks = new Dictionary<Subject, (PropShape, string, int)>();
        string selfName;

        protected override void Attach()
        {
            Client.World.Appeared += Spawn;
            Client.World.Renamed += Respawn;
            Client.World.Restyled += Respawn;
            Client.World.FactChanged += FollowProps;
            Client.Self.Changed += FollowSelf;
            Client.World.Left += Remove;
            foreach (Subject subject in new List<Subject>(Client.World.Subjects)) Spawn(subject);
        }

        protected override void Detach()
        {
            Client.World.Appeared -= Spawn;
            Client.World.Renamed -= Respawn;
            Client.World.Restyled -= Respawn;
            Client.World.FactChanged -= FollowProps;
            Client.Self.Changed -= FollowSelf;
            Client.World.Left -= Remove;
            foreach (GameObject instance in instances.Values) Destroy(instance);
            instances.Clear();
            looks.Clear();
        }

        /// <returns>Null to draw nothing.</returns>
        GameObject Build(Subject subject)
        {
            if (!spawnSelf && subject.IsPerformer && subject.Name == Client.Name) return null;
            Prop prop = subject.IsProp ? Client.World.FindProp(subject.Name) : null;
            if (prop != null) looks[subject] = Look(prop);
            string asset = prop?.Model ?? subject.Avatar;
            foreach (Choice choice in choices)
            {
                if (choice.match == subject.Name || choice.match == subject.Kind || (asset != "" && choice.match == asset))
                    return Copy(choice.prefab);
            }
            if (prop != null) return PropShapes.Build(prop, propMaterial, Origin);
            if (subject.IsAudience && audiencePrefab != null) return Copy(audiencePrefab);
            return Copy(subject.IsPerformer ? performerPrefab : objectPrefab);
        }

        GameObject Copy(GameObject prefab) => prefab == null ? null : Instantiate(prefab, Origin);

        static (PropShape, string, int) Look(Prop prop) => (prop.Shape, prop.Model, prop.Colour);

        /// <summary>What the show says of a prop may come after its first pose.</summary>
        void FollowProps(string key, Json value)
        {
            if (key != "props") return;
            foreach (Subject subject in Client.World.Subjects.Where(subject => subject.IsProp).ToArray())
            {
                if (Client.World.FindProp(subject.Name) is Prop prop && !(looks.TryGetValue(subject, out var drawn) && drawn == Look(prop)))
                    Respawn(subject);
            }
        }

        /// <summary>Our name may be numbered or changed after the bodies have appeared.</summary>
        void FollowSelf()
        {
            if (spawnSelf || selfName == Client.Name) return;
            selfName = Client.Name;
            foreach (Subject subject in Client.World.Subjects.Where(subject => subject.IsPerformer).ToArray())
            {
                if (subject.Name == selfName) Remove(subject);
                else Spawn(subject);
            }
        }

        void Spawn(Subject subject)
        {
            GameObject instance = instances.ContainsKey(subject) ? null : Build(subject);
            if (instance == null) return;
            instances[subject] = instance;
            instance.name = subject.Name;
            instance.SetActive(true);
            MocapFollower[] followers = instance.GetComponentsInChildren<MocapFollower>(true);
            if (followers.All(follower => follower is MocapFace or MocapFacePicture))
                instance.AddComponent(subject.IsPerformer ? typeof(MocapHumanoid) : typeof(MocapObject));
            if (subject.IsPerformer && !followers.Any(follower => follower is MocapFace)) instance.AddComponent<MocapFace>();
            foreach (MocapFollower follower in instance.GetComponentsInChildren<MocapFollower>(true))
                follower.Subject = subject;
            spawned.Invoke(instance);
        }

        /// <summary>A new name or avatar may choose another prefab.</summary>
        void Respawn(Subject subject)
        {
            Remove(subject);
            Spawn(subject);
        }

        void Remove(Subject subject)
        {
            if (instances.TryGetValue(subject, out GameObject instance)) Destroy(instance);
            instances.Remove(subject);
            looks.Remove(subject);
        }
    }
}
