/**
 * Decodes everyone's voice. A decoder takes its next packet only on a later turn of its thread,
 * so on the page's it would manage about one for each frame that is drawn.
 */

import type { Voice } from "../client";
import { FRAME_SECONDS, OPUS } from "./format";

export type ToDecoder = Voice | { forget: string };
export type Sound = Omit<Voice, "opus"> & { samples: Float32Array<ArrayBuffer>; rate: number };
export type FromDecoder = Sound | "unsupported";

const MOST_UNDECODED = 100;

class Stream {
  /** A decoder stamps its output by counting, so the packets' own stamps wait here. */
  private readonly undecoded: Voice[] = [];
  private count = 0;
  private readonly decoder = new AudioDecoder({
    output: (sound) => this.deliver(sound),
    // A bad packet closes the decoder, and the next packet makes another.
    error: ({ name }) => name === "NotSupportedError" && answer("unsupported"),
  });

  constructor() {
    this.decoder.configure(OPUS);
  }

  get working(): boolean {
    return this.decoder.state === "configured" && this.undecoded.length <= MOST_UNDECODED;
  }

  decode(voice: Voice): void {
    const timestamp = Math.round(1e6 * FRAME_SECONDS * this.count++);
    this.undecoded.push(voice);
    this.decoder.decode(new EncodedAudioChunk({ type: "key", timestamp, data: voice.opus }));
  }

  close(): void {
    if (this.decoder.state === "configured") this.decoder.close();
  }

  private deliver(sound: AudioData): void {
    const [samples, rate] = [new Float32Array(sound.numberOfFrames), sound.sampleRate];
    sound.copyTo(samples, { planeIndex: 0, format: "f32-planar" });
    sound.close();
    const voice = this.undecoded.shift();
    if (voice) answer({ name: voice.name, time: voice.time, level: voice.level, samples, rate });
  }
}

const streams = new Map<string, Stream>();

function answer(message: FromDecoder): void {
  postMessage(message);
}

function forget(name: string): void {
  streams.get(name)?.close();
  streams.delete(name);
}

addEventListener("message", ({ data }: MessageEvent<ToDecoder>) => {
  if ("forget" in data) return forget(data.forget);
  if (!streams.get(data.name)?.working) {
    forget(data.name);
    streams.set(data.name, new Stream());
  }
  streams.get(data.name)!.decode(data);
});
