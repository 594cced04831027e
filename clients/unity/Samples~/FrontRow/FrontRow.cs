using UnityEngine;

namespace Mocap.Samples
{
    /// <summary>Add this to an empty GameObject in a new scene, start a show, and press Play.</summary>
    public sealed class FrontRow : MonoBehaviour
    {
        [Tooltip("The show's page, or an invitation link.")]
        public string address = "http://127.0.0.1:3000";

        void Start()
        {
            Application.runInBackground = true;
            GameObject.CreatePrimitive(PrimitiveType.Plane);
            if (Camera.main != null)
            {
                // Performers face +z at rest.
                Camera.main.transform.position = new Vector3(0, 2, 7);
                Camera.main.transform.LookAt(new Vector3(0, 1, 0));
            }

            // Inactive until it is set up, because a connection starts when it is enabled.
            var show = new GameObject("Show");
            show.SetActive(false);
            show.AddComponent<MocapConnection>().address = address;
            show.AddComponent<MocapTraffic>();
            show.AddComponent<MocapEvents>().happened.AddListener(
                what => Debug.Log($"{what.Performer}: {what.Kind} {what.Details}"));

            // Inactive objects stand in for prefabs. Any Humanoid model can replace the first.
            var spawner = show.AddComponent<MocapSpawner>();
            spawner.performerPrefab = new GameObject("Stick figure");
            spawner.performerPrefab.SetActive(false);
            spawner.performerPrefab.AddComponent<StickFigure>();
            spawner.objectPrefab = GameObject.CreatePrimitive(PrimitiveType.Sphere);
            spawner.objectPrefab.SetActive(false);
            show.SetActive(true);
        }
    }
}
