using System;
using System.Collections.Generic;
using System.Linq;

namespace Mocap
{
    public enum JsonKind { Null, Bool, Number, String, Array, Object }

    /// <summary>
    /// A JSON value. Looking up what is absent gives <see cref="Null"/>, and reading the wrong kind
    /// gives the fallback, so <c>details["points"].AsNumber()</c> never throws.
    /// </summary>
    public sealed class Json
    {
        public static readonly Json Null = new Json(JsonKind.Null, null);

        static readonly Dictionary<string, Json> NoMembers = new Dictionary<string, Json>();

        readonly object value;

        Json(JsonKind kind, object value)
        {
            Kind = kind;
            this.value = value;
        }

        public JsonKind Kind { get; }

        public IReadOnlyList<Json> Items => value as Json[] ?? System.Array.Empty<Json>();

        public IReadOnlyDictionary<string, Json> Members =>
            value as Dictionary<string, Json> ?? NoMembers;

        public Json this[string key] => Members.TryGetValue(key, out Json member) ? member : Null;

        public Json this[int index] => index >= 0 && index < Items.Count ? Items[index] : Null;

        public bool AsBool(bool fallback = false) => value is bool flag ? flag : fallback;

        public double AsNumber(double fallback = 0) => value is double number ? number : fallback;

        public string AsString(string fallback = "") => value as string ?? fallback;

        public IReadOnlyList<string> AsStrings() => Items.Select(item => item.AsString()).ToArray();

        public Vec3 AsVec3() =>
            new Vec3((float)this[0].AsNumber(), (float)this[1].AsNumber(), (float)this[2].AsNumber());

        /// <exception cref="FormatException">The text is not JSON.</exception>
        public static Json Parse(string text) => JsonReader.Read(text);

        public static Json Array(IEnumerable<Json> items) =>
            new Json(JsonKind.Array, items.Select(item => item ?? Null).ToArray());

        public static Json Object(params (string Key, Json Value)[] members)
        {
            var byKey = new Dictionary<string, Json>(members.Length);
            foreach (var (key, member) in members) byKey[key] = member ?? Null;
            return new Json(JsonKind.Object, byKey);
        }

        internal Json With(string key, Json member) =>
            Object(Pairs.Prepend((key, member)).ToArray());

        internal Json WithoutNulls() => Object(Pairs.Where(pair => pair.Value != Null).ToArray());

        IEnumerable<(string Key, Json Value)> Pairs => Members.Select(pair => (pair.Key, pair.Value));

        public static implicit operator Json(bool flag) => new Json(JsonKind.Bool, flag);

        public static implicit operator Json(double number) => Scalar.IsFinite(number)
            ? new Json(JsonKind.Number, number)
            : throw new ArgumentException("JSON cannot hold NaN or infinity");

        public static implicit operator Json(string text) =>
            text == null ? Null : new Json(JsonKind.String, text);

        public static implicit operator Json(Vec3 v) => Array(new Json[] { v.X, v.Y, v.Z });

        /// <summary>Compact JSON text, the same in every locale.</summary>
        public override string ToString() => JsonWriter.Write(this);
    }
}
