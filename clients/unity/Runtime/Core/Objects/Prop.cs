using System.Globalization;

namespace Mocap
{
    public enum PropShape { Box, Sphere, Cylinder }

    /// <summary>What the show says of a prop. Its pose and size are those of the subject with its name.</summary>
    public sealed class Prop
    {
        const int Grey = 0x808080;

        internal Prop(Json given)
        {
            Name = given["name"].AsString();
            Shape = Wire.Parse<PropShape>(given["shape"]) ?? PropShape.Box;
            Model = given["model"].AsString();
            string hex = given["colour"].AsString().TrimStart('#');
            bool readable = int.TryParse(hex, NumberStyles.HexNumber, CultureInfo.InvariantCulture, out int colour);
            Colour = readable && hex.Length == 6 ? colour : Grey;
            HeldBy = given["held_by"].AsString();
            Holder = given["holder"].AsString();
            Group = given["group"].AsString();
        }

        public string Name { get; }

        /// <summary>It fits a cube whose side is the size. A cylinder stands upright.</summary>
        public PropShape Shape { get; }

        /// <summary>The name of an asset, or "".</summary>
        public string Model { get; }

        /// <summary>0xRRGGBB.</summary>
        public int Colour { get; }

        /// <summary>"everyone", "performers" or "nobody".</summary>
        public string HeldBy { get; }

        /// <summary>"" while it is free.</summary>
        public string Holder { get; }

        /// <summary>Props with the same group, unless that is "", move and scale as one.</summary>
        public string Group { get; }
    }
}
