using System.Collections.Generic;
using System.Linq;
using UnityEngine;

namespace Mocap
{
    /// <summary>Drives blend shapes by their names. With no face data, the mouth follows the voice.</summary>
    [AddComponentMenu("Mocap/Face")]
    public sealed class MocapFace : MocapFollower
    {
        [Tooltip("Empty for every skinned mesh at or below this object.")]
        public SkinnedMeshRenderer[] meshes = System.Array.Empty<SkinnedMeshRenderer>();

        (SkinnedMeshRenderer Skin, ShapeMap Map, float[] Shown)[] driven;

        protected override void Attach() => driven ??= (
            from skin in meshes.Length > 0 ? meshes : GetComponentsInChildren<SkinnedMeshRenderer>(true)
            where skin != null && skin.sharedMesh != null && skin.sharedMesh.blendShapeCount > 0
            let names = Enumerable.Range(0, skin.sharedMesh.blendShapeCount).Select(skin.sharedMesh.GetBlendShapeName).ToArray()
            select (skin, new ShapeMap(names), new float[names.Length])).ToArray();

        protected override void Show(Subject subject)
        {
            foreach (var (skin, map, shown) in driven)
            {
                if (skin == null) continue;
                IReadOnlyList<float> weights = map.Weigh(subject.Face, Client.World.Shapes);
                for (int shape = 0; shape < shown.Length; shape++)
                {
                    // A shape that the show is not using stays as the model or its Animator has it.
                    if (weights[shape] == 0 && shown[shape] == 0) continue;
                    shown[shape] = weights[shape];
                    // FBX's shapes are full at 100, and those of some glTF importers at 1.
                    Mesh mesh = skin.sharedMesh;
                    float full = mesh.GetBlendShapeFrameWeight(shape, mesh.GetBlendShapeFrameCount(shape) - 1);
                    skin.SetBlendShapeWeight(shape, weights[shape] * full);
                }
            }
        }
    }
}
