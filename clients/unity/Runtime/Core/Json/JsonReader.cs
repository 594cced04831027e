using System;
using System.Collections.Generic;
using System.Globalization;
using System.Text;

namespace Mocap
{
    /// <summary>Unity's JsonUtility cannot read dictionaries, and it has no System.Text.Json.</summary>
    internal sealed class JsonReader
    {
        const int MaxDepth = 64;

        readonly string text;
        int at;

        JsonReader(string text) => this.text = text;

        public static Json Read(string text)
        {
            var reader = new JsonReader(text);
            Json value = reader.ReadValue(0);
            if (reader.at < text.Length) throw reader.Expected("the end");
            return value;
        }

        Json ReadValue(int depth)
        {
            if (depth > MaxDepth) throw Expected("less nesting");
            SkipSpace();
            Json value;
            if (Take('{')) value = ReadObject(depth);
            else if (Take('[')) value = ReadArray(depth);
            else if (Take('"')) value = ReadString();
            else if (Take("true")) value = true;
            else if (Take("false")) value = false;
            else if (Take("null")) value = Json.Null;
            else value = ReadNumber();
            SkipSpace();
            return value;
        }

        Json ReadObject(int depth)
        {
            var members = new List<(string, Json)>();
            SkipSpace();
            while (!Take('}'))
            {
                if (members.Count > 0) Require(',');
                SkipSpace();
                Require('"');
                string key = ReadString();
                SkipSpace();
                Require(':');
                members.Add((key, ReadValue(depth + 1)));
            }
            return Json.Object(members.ToArray());
        }

        Json ReadArray(int depth)
        {
            var items = new List<Json>();
            SkipSpace();
            while (!Take(']'))
            {
                if (items.Count > 0) Require(',');
                items.Add(ReadValue(depth + 1));
            }
            return Json.Array(items);
        }

        string ReadString()
        {
            var result = new StringBuilder();
            while (!Take('"'))
            {
                if (at == text.Length || text[at] < ' ') throw Expected("a closing quote");
                result.Append(Take('\\') ? ReadEscape() : text[at++]);
            }
            return result.ToString();
        }

        char ReadEscape()
        {
            if (Take('u'))
            {
                int code = 0;
                for (int end = at + 4; at < end; at++)
                {
                    if (at == text.Length || !Uri.IsHexDigit(text[at])) throw Expected("a hex digit");
                    code = code * 16 + Uri.FromHex(text[at]);
                }
                return (char)code;
            }
            int which = at < text.Length ? "\"\\/bfnrt".IndexOf(text[at++]) : -1;
            return which >= 0 ? "\"\\/\b\f\n\r\t"[which] : throw Expected("an escape");
        }

        double ReadNumber()
        {
            int start = at;
            Take('-');
            if (!Take('0')) RequireDigits("a value");
            if (Take('.')) RequireDigits("a fraction");
            if (Take('e') || Take('E'))
            {
                if (!Take('+')) Take('-');
                RequireDigits("an exponent");
            }
            string digits = text.Substring(start, at - start);
            bool parsed = double.TryParse(
                digits, NumberStyles.Float, CultureInfo.InvariantCulture, out double number);
            return parsed && Scalar.IsFinite(number) ? number : throw Expected("a smaller number");
        }

        void RequireDigits(string what)
        {
            int start = at;
            while (at < text.Length && text[at] >= '0' && text[at] <= '9') at++;
            if (at == start) throw Expected(what);
        }

        void SkipSpace()
        {
            while (Take(' ') || Take('\n') || Take('\r') || Take('\t')) { }
        }

        void Require(char wanted)
        {
            if (!Take(wanted)) throw Expected($"'{wanted}'");
        }

        bool Take(char wanted)
        {
            if (at == text.Length || text[at] != wanted) return false;
            at++;
            return true;
        }

        bool Take(string word)
        {
            if (string.CompareOrdinal(text, at, word, 0, word.Length) != 0) return false;
            at += word.Length;
            return true;
        }

        FormatException Expected(string what) =>
            new FormatException($"expected {what} at character {at} of the JSON");
    }
}
