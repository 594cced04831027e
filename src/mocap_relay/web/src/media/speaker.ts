/** One person's voice: a schedule, and a place in the listener's space. */

import type { Vector3 } from "three";

import type { Sound } from "./decoder.worker";
import { FRAME_SECONDS, openingFor } from "./format";
import { Playout } from "./playout";

/** Performers project: at 30 m they are a third as loud as close by. The audience murmurs. */
const CARRY = {
  stage: { refDistance: 6, rolloffFactor: 0.5 },
  audience: { refDistance: 2, rolloffFactor: 0.7 },
};
/** Seconds. */
const GLIDE = 0.03;

export class Speaker {
  /** How far in the past their body is drawn, in seconds. */
  bodyDelay = 0;
  private readonly panner: PannerNode;
  private readonly playout = new Playout();
  private playing: { start: number; level: number }[] = [];

  constructor(
    private readonly context: AudioContext,
    private readonly gatewayTime: () => number,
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

  /** In the camera's frame, which is also that of a listener who is never moved. */
  moveTo({ x, y, z }: Vector3, audience: boolean): void {
    const { panner, context } = this;
    Object.assign(panner, audience ? CARRY.audience : CARRY.stage);
    panner.positionX.setTargetAtTime(x, context.currentTime, GLIDE);
    panner.positionY.setTargetAtTime(y, context.currentTime, GLIDE);
    panner.positionZ.setTargetAtTime(z, context.currentTime, GLIDE);
  }

  close(): void {
    this.panner.disconnect();
  }

  play({ time, level, samples, rate }: Sound): void {
    const { context } = this;
    const buffer = new AudioBuffer({ length: samples.length, sampleRate: rate });
    buffer.copyToChannel(samples, 0);
    const { currentTime, outputLatency = 0, sampleRate } = context;
    const delay = this.bodyDelay - outputLatency;
    const start = this.playout.place(time, this.gatewayTime(), currentTime, delay);
    if (start === null) return;
    const source = new AudioBufferSourceNode(context, { buffer });
    source.connect(this.panner);
    // Between two samples, it would be interpolated, and click at each join.
    source.start(Math.round(start * sampleRate) / sampleRate);
    this.playing = this.playing.filter((each) => each.start > currentTime - 1);
    this.playing.push({ start, level });
  }
}
