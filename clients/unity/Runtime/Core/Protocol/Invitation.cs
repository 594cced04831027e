using System;
using System.Text.RegularExpressions;

namespace Mocap
{
    /// <summary>Where to connect, and as whom.</summary>
    public sealed class Invitation
    {
        /// <param name="address">The show's page, or an invitation link with its token.</param>
        /// <param name="token">Overrides the link's.</param>
        /// <param name="world">Overrides the link's. By default, the token's or the first.</param>
        /// <param name="name">Counts only on a gateway without tokens.</param>
        /// <exception cref="ArgumentException">The address is not a web address.</exception>
        public Invitation(string address, string token = null, string world = null, string name = null)
        {
            if (!Uri.TryCreate(address?.Trim(), UriKind.Absolute, out Uri page)
                || !(page.Scheme is "http" or "https" or "ws" or "wss"))
            {
                // The address is left out, since it may hold a token and this gets logged.
                throw new ArgumentException("the address must look like http://127.0.0.1:3000");
            }
            string scheme = page.Scheme is "https" or "wss" ? "wss" : "ws";
            // Beside the page, which a proxy may serve under a path.
            string folder = Regex.Replace(page.AbsolutePath, @"/(ws|control|index\.html)$", "").TrimEnd('/');
            Socket = new Uri($"{scheme}://{page.Authority}{folder}/ws");
            Token = Given(token) ?? Parameter(page, "token");
            World = Given(world) ?? Parameter(page, "world");
            Name = Given(name);
        }

        public Uri Socket { get; }
        public string Token { get; }
        public string World { get; }
        public string Name { get; }

        internal static string Given(string text) => string.IsNullOrWhiteSpace(text) ? null : text.Trim();

        static string Parameter(Uri page, string key)
        {
            foreach (string pair in (page.Fragment + page.Query).Split('#', '?', '&'))
            {
                if (pair.StartsWith(key + "=", StringComparison.Ordinal))
                    return Given(Uri.UnescapeDataString(pair.Substring(key.Length + 1)));
            }
            return null;
        }
    }
}
