/** Encodes the microphone. Like a decoder, it would fall behind on a thread that draws slowly. */

import { ENCODING, FRAME_SAMPLES, FRAME_SECONDS, SAMPLE_RATE } from "./format";
import type { VoiceFrame } from "./gate";

export type FromEncoder = { time: number; level: number; opus: Uint8Array } | { failure: string };

const answer = (message: FromEncoder) => postMessage(message);

// An encoder stamps its packets by counting, across silences too. Each frame in is one out.
const inside: VoiceFrame[] = [];
let count = 0;
const encoder = new AudioEncoder({
  output: (chunk) => {
    const frame = inside.shift();
    const opus = new Uint8Array(chunk.byteLength);
    chunk.copyTo(opus);
    if (frame) answer({ time: frame.time, level: frame.level, opus });
  },
  error: ({ message }) => answer({ failure: message }),
});
encoder.configure(ENCODING);

addEventListener("message", ({ data: frame }: MessageEvent<VoiceFrame>) => {
  const sound = new AudioData({
    format: "f32-planar",
    sampleRate: SAMPLE_RATE,
    numberOfChannels: 1,
    numberOfFrames: FRAME_SAMPLES,
    timestamp: Math.round(1e6 * FRAME_SECONDS * count++),
    data: frame.samples,
  });
  inside.push(frame);
  encoder.encode(sound);
  sound.close();
});
