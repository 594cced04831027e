using System;
using System.Runtime.InteropServices;

namespace Mocap
{
    /// <summary>
    /// libopus, for 20 ms of mono at 48 kHz. Its states are position-independent, so they live in
    /// managed arrays and need no disposal. opus_encoder_ctl is never called: it is variadic, which
    /// P/Invoke gets wrong on Apple's ARM. That leaves the default bit rate, about 50 kbit/s.
    /// </summary>
    public static class Opus
    {
        public const int Rate = 48000, FrameSamples = 960;
        public const double FrameSeconds = (double)FrameSamples / Rate;

        /// <summary>80 kbit/s, which leaves room for the header within the gateway's limit.</summary>
        internal const int MaxPacket = 200;

        /// <summary>Why there is no voice here, or null if there is.</summary>
        public static string Problem { get; }

#if UNITY_WEBGL && !UNITY_EDITOR
        static Opus() => Problem = "a WebGL build has no voice; use the show's own page for that";

        internal static long[] NewEncoder() => throw new NotSupportedException(Problem);
        internal static long[] NewDecoder() => throw new NotSupportedException(Problem);
        internal static int Encode(long[] state, float[] frame, byte[] packet) => throw new NotSupportedException(Problem);
        internal static bool Decode(long[] state, ArraySegment<byte> packet, float[] frame) => false;
#else
        const int Voip = 2048;

        static readonly bool Versioned;

        static Opus()
        {
            if (Loads(() => Plain.opus_decoder_get_size(1))) return;
            Versioned = Loads(() => Linux.opus_decoder_get_size(1));
            if (Versioned) return;
            Problem = "voice needs libopus, which could not be loaded: put opus.dll, libopus.dylib or libopus.so for this "
                + "processor in Assets/Plugins (on iOS libopus.a, and define MOCAP_STATIC_OPUS), or on Linux install libopus0";
        }

        internal static long[] NewEncoder()
        {
            if (Problem != null) throw new NotSupportedException(Problem);
            long[] state = Room(Versioned ? Linux.opus_encoder_get_size(1) : Plain.opus_encoder_get_size(1));
            Checked(Versioned ? Linux.opus_encoder_init(state, Rate, 1, Voip) : Plain.opus_encoder_init(state, Rate, 1, Voip));
            return state;
        }

        internal static long[] NewDecoder()
        {
            long[] state = Room(Versioned ? Linux.opus_decoder_get_size(1) : Plain.opus_decoder_get_size(1));
            Checked(Versioned ? Linux.opus_decoder_init(state, Rate, 1) : Plain.opus_decoder_init(state, Rate, 1));
            return state;
        }

        /// <returns>The packet's length.</returns>
        internal static int Encode(long[] state, float[] frame, byte[] packet) => Checked(Versioned
            ? Linux.opus_encode_float(state, frame, FrameSamples, packet, packet.Length)
            : Plain.opus_encode_float(state, frame, FrameSamples, packet, packet.Length));

        /// <returns>False if it is not 20 ms of Opus. The gateway forwards packets unread.</returns>
        internal static bool Decode(long[] state, ArraySegment<byte> packet, float[] frame)
        {
            if (packet.Count == 0) return false;
            ref byte start = ref packet.Array[packet.Offset];
            return FrameSamples == (Versioned
                ? Linux.opus_decode_float(state, ref start, packet.Count, frame, FrameSamples, 0)
                : Plain.opus_decode_float(state, ref start, packet.Count, frame, FrameSamples, 0));
        }

        static long[] Room(int bytes) => new long[bytes / sizeof(long) + 1];

        static int Checked(int result) =>
            result >= 0 ? result : throw new InvalidOperationException($"libopus failed with error {result}");

        static bool Loads(Func<int> call)
        {
            try
            {
                return call() > 0;
            }
            catch (Exception error) when (error is DllNotFoundException or EntryPointNotFoundException or BadImageFormatException)
            {
                return false;
            }
        }

        const CallingConvention C = CallingConvention.Cdecl;

        static class Plain
        {
            // Asked for by name, since a build without the archive would not link.
#if MOCAP_STATIC_OPUS && !UNITY_EDITOR
            const string Library = "__Internal";
#else
            const string Library = "opus";
#endif

            [DllImport(Library, CallingConvention = C)]
            public static extern int opus_encoder_get_size(int channels);
            [DllImport(Library, CallingConvention = C)]
            public static extern int opus_decoder_get_size(int channels);
            [DllImport(Library, CallingConvention = C)]
            public static extern int opus_encoder_init([In, Out] long[] state, int rate, int channels, int application);
            [DllImport(Library, CallingConvention = C)]
            public static extern int opus_decoder_init([In, Out] long[] state, int rate, int channels);
            [DllImport(Library, CallingConvention = C)]
            public static extern int opus_encode_float(
                [In, Out] long[] state, float[] samples, int count, [Out] byte[] packet, int room);
            [DllImport(Library, CallingConvention = C)]
            public static extern int opus_decode_float(
                [In, Out] long[] state, ref byte packet, int length, [Out] float[] samples, int room, int repair);
        }

        /// <summary>A distribution's package has only the file with the version in its name.</summary>
        static class Linux
        {
            const string Library = "libopus.so.0";

            [DllImport(Library, CallingConvention = C)]
            public static extern int opus_encoder_get_size(int channels);
            [DllImport(Library, CallingConvention = C)]
            public static extern int opus_decoder_get_size(int channels);
            [DllImport(Library, CallingConvention = C)]
            public static extern int opus_encoder_init([In, Out] long[] state, int rate, int channels, int application);
            [DllImport(Library, CallingConvention = C)]
            public static extern int opus_decoder_init([In, Out] long[] state, int rate, int channels);
            [DllImport(Library, CallingConvention = C)]
            public static extern int opus_encode_float(
                [In, Out] long[] state, float[] samples, int count, [Out] byte[] packet, int room);
            [DllImport(Library, CallingConvention = C)]
            public static extern int opus_decode_float(
                [In, Out] long[] state, ref byte packet, int length, [Out] float[] samples, int room, int repair);
        }
#endif
    }
}
