using System.Collections.Generic;

namespace Mocap
{
    public enum ReactionKind { Applause, Laugh, Cheer, Heart, Gasp }

    public sealed class ChatLine
    {
        internal ChatLine(ShowEvent chat)
        {
            Writer = chat.Performer;
            Text = chat.Details["text"].AsString();
            Channel = Wire.Parse<Channel>(chat.Details["channel"]) ?? Channel.Default;
        }

        public string Writer { get; }

        /// <summary>A stranger's words: turn rich text off where you show them.</summary>
        public string Text { get; }

        public Channel Channel { get; }

        public override string ToString() => $"{Writer}: {Text}";
    }

    /// <summary>Half a second of one reaction, from the whole house.</summary>
    public sealed class Reaction
    {
        internal Reaction(ReactionKind kind, Json details)
        {
            Kind = kind;
            Count = (int)details["count"].AsNumber();
            By = details["by"].AsStrings();
        }

        public ReactionKind Kind { get; }
        public int Count { get; }

        /// <summary>Up to eight of those who reacted.</summary>
        public IReadOnlyList<string> By { get; }
    }

    /// <summary>Why something that you asked for did not happen. Show the message.</summary>
    public sealed class Notice
    {
        internal Notice(string about, string message) => (About, Message) = (about, message);

        /// <summary>Such as "chat".</summary>
        public string About { get; }

        public string Message { get; }
    }
}
