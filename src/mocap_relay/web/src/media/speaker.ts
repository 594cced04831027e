/** One person's voice: a decoder, a schedule, and a place in the listener's space. */

import type { Vector3 } from "three";

import type { Voice } from "../client";
import { FRAME_SECONDS, openingFor, OPUS } from "./format";
import { Playout } from "./playout";

/** Performers project: at 30 m they are a third as loud as close by. The audience murmurs. */
const CARRY = {
  stage: { refDistance: 6, rolloffFactor: 0.5 },
  audience: { refDistance: 2, rolloffFactor: 0.7 },
};
/** Seconds. */
const GLIDE = 0.03;
const MOST_UNDECODED = 100;

export class Speaker {
  /** How far in the past their body is drawn, in seconds. */
  bodyDelay = 0;
  private readonly panner: PannerNode;
  private readonly playout = new Playout();
  private decoder: AudioDecoder | null = null;
  /** A decoder stamps its output by counting, so the packets' own stamps wait here. */
  private undecoded: Voice[] = [];
  private count = 0;
  private playing: { start: number; level: number }[] = [];

  constructor(
    private readonly context: AudioContext,
    private readonly gatewayTime: () => number,
    private readonly onUnsupported: () => void,
  ) {
    this.panner = new PannerNode(context, { panningModel: "HRTF", ...CARRY.stage });
    this.panner.connect(context.destination);
  }

  /** How far their mouth is open for what is being heard now. */
  get mouth(): number {
    const now = this.context.currentTime - (this.context.outputLatency || 0);
    const heard = this.playing.find(
      ({ start }) => start <= now && now < start + 1.5 * FRAME_SECONDS,
    );
    return heard ? openingFor(heard.level) : 0;
  }

  hear(voice: Voice): void {
    if (this.decoder?.state !== "configured" || this.undecoded.length > MOST_UNDECODED) {
      this.decoder = this.freshDecoder();
    }
    const timestamp = Math.round(1e6 * FRAME_SECONDS * this.count++);
    this.undecoded.push(voice);
    this.decoder.decode(new EncodedAudioChunk({ type: "key", timestamp, data: voice.opus }));
  }

  /** In the camera's frame, which is also that of a listener who is never moved. */
  moveTo({ x, y, z }: Vector3, audience: boolean): void {
    const { panner, context } = this;
    Object.assign(panner, audience ? CARRY.audience : CARRY.stage);
    panner.positionX.setTargetAtTime(x, context.currentTime, GLIDE);
    panner.positionY.setTargetAtTime(y, context.currentTime, GLIDE);
    panner.positionZ.setTargetAtTime(z, context.currentTime, GLIDE);
  }

  close(): void {
    this.closeDecoder();
    this.panner.disconnect();
  }

  private closeDecoder(): void {
    if (this.decoder?.state === "configured") this.decoder.close();
    this.undecoded = [];
  }

  private freshDecoder(): AudioDecoder {
    this.closeDecoder();
    const decoder = new AudioDecoder({
      output: (sound) => this.play(sound),
      // A bad packet closes the decoder, and the next packet makes another.
      error: ({ name }) => name === "NotSupportedError" && this.onUnsupported(),
    });
    decoder.configure(OPUS);
    return decoder;
  }

  private play(sound: AudioData): void {
    const { context } = this;
    const buffer = new AudioBuffer({ length: sound.numberOfFrames, sampleRate: sound.sampleRate });
    sound.copyTo(buffer.getChannelData(0), { planeIndex: 0, format: "f32-planar" });
    sound.close();
    const voice = this.undecoded.shift();
    if (!voice) return;
    const { currentTime, outputLatency = 0, sampleRate } = context;
    const delay = this.bodyDelay - outputLatency;
    const start = this.playout.place(voice.time, this.gatewayTime(), currentTime, delay);
    if (start === null) return;
    const source = new AudioBufferSourceNode(context, { buffer });
    source.connect(this.panner);
    // Between two samples, it would be interpolated, and click at each join.
    source.start(Math.round(start * sampleRate) / sampleRate);
    this.playing = this.playing.filter((each) => each.start > currentTime - 1);
    this.playing.push({ start, level: voice.level });
  }
}
