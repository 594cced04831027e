using System;
using System.Collections.Generic;
using System.Linq;
using System.Text.RegularExpressions;

namespace Mocap
{
    /// <summary>Puts a face on one mesh, whose blend shapes have names of their own.</summary>
    public sealed class ShapeMap
    {
        /// <summary>Much the same shape in ARKit, VRM 0, VRM 1, VRoid's meshes and the Oculus visemes.</summary>
        static readonly string[][] Synonyms = new[]
        {
            "a aa fclmtha vaa visemeaa jawopen mouthopen",
            "i ih fclmthi vih visemei",
            "u ou fclmthu vou visemeu",
            "e ee fclmthe ve visemee",
            "o oh fclmtho voh visemeo",
            "blink fcleyeclose eyesclosed",
            "blinkleft eyeblinkleft fcleyecloseleft",
            "blinkright eyeblinkright fcleyecloseright",
            "joy happy fclalljoy",
            "angry fclallangry",
            "sorrow sad fclallsorrow",
            "fun relaxed fclallfun",
            "surprised fclallsurprised",
        }.Select(line => line.Split(' ')).ToArray();

        readonly string[] keys;
        readonly float[] weights;
        readonly int mouth;
        IReadOnlyList<string> mapped;
        int[] targets;

        /// <param name="names">The mesh's blend shapes, in its order.</param>
        public ShapeMap(IEnumerable<string> names)
        {
            keys = names.Select(Key).ToArray();
            weights = new float[keys.Length];
            mouth = Find("a");
        }

        /// <param name="shapes"><see cref="World.Shapes"/>.</param>
        /// <returns>A weight from 0 to 1 for each of the mesh's shapes. The next call overwrites it.</returns>
        public IReadOnlyList<float> Weigh(Face face, IReadOnlyList<string> shapes)
        {
            if (shapes != mapped) (mapped, targets) = (shapes, shapes.Take(Face.MaxShapes).Select(Find).ToArray());
            Array.Clear(weights, 0, weights.Length);
            for (int shape = 0; shape < targets.Length; shape++)
            {
                int target = targets[shape];
                if (target >= 0) weights[target] = Math.Max(weights[target], face.Weights[shape]);
            }
            if (!face.IsTracked && mouth >= 0) weights[mouth] = face.Mouth;
            return weights;
        }

        int Find(string name)
        {
            string key = Key(name);
            return Synonyms.Where(group => group.Contains(key)).SelectMany(group => group).Prepend(key)
                .Select(candidate => Array.IndexOf(keys, candidate)).Where(index => index >= 0).DefaultIfEmpty(-1).First();
        }

        /// <summary>"blendShape1.eyeBlink_L" and "EyeBlinkLeft" are both "eyeblinkleft".</summary>
        static string Key(string name)
        {
            string key = Regex.Replace(name.ToLowerInvariant(), "[._ ]l$", "left");
            key = Regex.Replace(key, "[._ ]r$", "right");
            return Regex.Replace(key, @"^.*(\.|_(?=fcl_))|[\W_]", "");
        }
    }
}
