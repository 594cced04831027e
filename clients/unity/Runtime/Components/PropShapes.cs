using UnityEngine;

namespace Mocap
{
    /// <summary>Draws a prop that has no prefab.</summary>
    internal static class PropShapes
    {
        /// <returns>An object that fits a cube one unit across.</returns>
        /// <param name="material">Null for the render pipeline's default.</param>
        public static GameObject Build(Prop prop, Material material, Transform parent)
        {
            var root = new GameObject(prop.Name);
            root.transform.SetParent(parent, false);
            GameObject shape = GameObject.CreatePrimitive(prop.Shape switch
            {
                PropShape.Sphere => PrimitiveType.Sphere,
                PropShape.Cylinder => PrimitiveType.Cylinder,
                _ => PrimitiveType.Cube,
            });
            shape.transform.SetParent(root.transform, false);
            // Unity's cylinder is two units tall.
            if (prop.Shape == PropShape.Cylinder) shape.transform.localScale = new Vector3(1, 0.5f, 1);

            var colour = new Color((prop.Colour >> 16) / 255f, (prop.Colour >> 8 & 255) / 255f, (prop.Colour & 255) / 255f);
            var tint = new MaterialPropertyBlock();
            tint.SetColor("_Color", colour);
            tint.SetColor("_BaseColor", colour);
            var renderer = shape.GetComponent<Renderer>();
            if (material != null) renderer.sharedMaterial = material;
            renderer.SetPropertyBlock(tint);
            return root;
        }
    }
}
