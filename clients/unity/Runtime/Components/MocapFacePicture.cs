using UnityEngine;

namespace Mocap
{
    /// <summary>Shows a person's webcam picture on a renderer, such as a quad on the head bone. Needs a <see cref="MocapGaze"/>.</summary>
    [AddComponentMenu("Mocap/Face Picture")]
    public sealed class MocapFacePicture : MocapFollower
    {
        [Tooltip("Gets the picture as its main texture, and is hidden while there is none.")]
        public Renderer screen;

        Texture2D texture;
        Material material;

        protected override void Attach()
        {
            if (screen == null)
            {
                Fail("set Screen to the renderer that shows the picture");
                return;
            }
            screen.enabled = false;
            Client.Media.PictureChanged += Paint;
        }

        protected override void Detach()
        {
            Client.Media.PictureChanged -= Paint;
            if (screen != null) screen.enabled = false;
        }

        protected override void Show(Subject subject) { }

        void Paint(string whose, byte[] jpeg)
        {
            if (screen == null || whose != (Subject?.Name ?? subjectName)) return;
            if (texture == null)
            {
                material = screen.material;
                material.mainTexture = texture = new Texture2D(2, 2);
            }
            screen.enabled = jpeg != null && texture.LoadImage(jpeg);
        }

        void OnDestroy()
        {
            Destroy(texture);
            Destroy(material);
        }
    }
}
