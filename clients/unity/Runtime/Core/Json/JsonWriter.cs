using System.Globalization;
using System.Text;

namespace Mocap
{
    internal static class JsonWriter
    {
        public static string Write(Json value)
        {
            var text = new StringBuilder();
            Write(text, value);
            return text.ToString();
        }

        static void Write(StringBuilder text, Json value)
        {
            string separator = "";
            switch (value.Kind)
            {
                case JsonKind.Null:
                    text.Append("null");
                    break;
                case JsonKind.Bool:
                    text.Append(value.AsBool() ? "true" : "false");
                    break;
                case JsonKind.Number:
                    text.Append(value.AsNumber().ToString("R", CultureInfo.InvariantCulture));
                    break;
                case JsonKind.String:
                    Quote(text, value.AsString());
                    break;
                case JsonKind.Array:
                    text.Append('[');
                    foreach (Json item in value.Items)
                    {
                        Write(text.Append(separator), item);
                        separator = ",";
                    }
                    text.Append(']');
                    break;
                case JsonKind.Object:
                    text.Append('{');
                    foreach (var member in value.Members)
                    {
                        Quote(text.Append(separator), member.Key);
                        Write(text.Append(':'), member.Value);
                        separator = ",";
                    }
                    text.Append('}');
                    break;
            }
        }

        static void Quote(StringBuilder text, string content)
        {
            text.Append('"');
            foreach (char c in content)
            {
                if (c == '"' || c == '\\') text.Append('\\').Append(c);
                else if (c < ' ' || char.IsSurrogate(c)) text.Append("\\u").Append(((int)c).ToString("x4"));
                else text.Append(c);
            }
            text.Append('"');
        }
    }
}
