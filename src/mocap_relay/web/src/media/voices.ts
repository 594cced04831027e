/** Everyone's voices, each played from its speaker's head. */

import type { Camera } from "three";
import { Vector3 } from "three";

import type { Voice } from "../client";
import { browser } from "../page/platform";
import type { Performer } from "../scene/stage";
import type { FromDecoder, ToDecoder } from "./decoder.worker";
import { SAMPLE_RATE } from "./format";
import { Speaker } from "./speaker";

/** Seconds. */
const FORGET_AFTER = 15;
const MOST_BODY_DELAY = 1;
/** Someone with no body is heard from just ahead. */
const AHEAD = new Vector3(0, 0, -1);

export class Voices {
  private context: AudioContext | null = null;
  private decoder: Worker | null = null;
  private readonly speakers = new Map<string, { speaker: Speaker; heardAt: number }>();
  private missedAt = -Infinity;
  private warned = false;

  constructor(
    private readonly gatewayTime: () => number,
    private readonly tell: (message: string) => void,
  ) {
    // Browsers play nothing until someone has touched the page.
    for (const gesture of ["click", "keydown"]) {
      addEventListener(gesture, () => void this.context?.resume(), { capture: true });
    }
  }

  /** Whether someone has spoken unheard, for want of a click. */
  get blocked(): boolean {
    return this.context?.state !== "running" && browser.now() - this.missedAt < FORGET_AFTER;
  }

  get mouths(): [string, number][] {
    return [...this.speakers].map(([name, { speaker }]) => [name, speaker.mouth]);
  }

  hear(voice: Voice): void {
    if (!("AudioDecoder" in window)) return this.warn();
    const context = (this.context ??= new AudioContext({ sampleRate: SAMPLE_RATE }));
    const now = browser.now();
    if (context.state !== "running") {
      this.missedAt = now;
      return;
    }
    const speaker =
      this.speakers.get(voice.name)?.speaker ?? new Speaker(context, this.gatewayTime);
    this.speakers.set(voice.name, { speaker, heardAt: now });
    this.toDecoder(voice);
  }

  /** Follows the frame that was drawn at this time on the gateway's clock. */
  place(performers: Performer[], camera: Camera, drawnAt: number): void {
    for (const [name, { speaker }] of this.speakers) {
      const body = performers.find((each) => each.name === name);
      const position = body?.head.clone().applyMatrix4(camera.matrixWorldInverse) ?? AHEAD;
      speaker.moveTo(position, body?.audience ?? false);
      speaker.bodyDelay = body ? Math.min(drawnAt - body.time, MOST_BODY_DELAY) : 0;
    }
  }

  forgetSilent(now: number): void {
    for (const [name, { speaker, heardAt }] of this.speakers) {
      if (now - heardAt < FORGET_AFTER) continue;
      speaker.close();
      this.toDecoder({ forget: name });
      this.speakers.delete(name);
    }
  }

  private toDecoder(message: ToDecoder): void {
    if (!this.decoder) {
      this.decoder = new Worker(new URL("decoder.js", location.href));
      this.decoder.onmessage = ({ data }: MessageEvent<FromDecoder>) =>
        data === "unsupported" ? this.warn() : this.speakers.get(data.name)?.speaker.play(data);
      // Its download may have failed with the connection. The next packet asks again.
      this.decoder.onerror = () => {
        this.decoder?.terminate();
        this.decoder = null;
      };
    }
    this.decoder.postMessage(message);
  }

  private warn(): void {
    if (this.warned) return;
    this.warned = true;
    const why = isSecureContext
      ? "this browser has no WebCodecs Opus decoder"
      : "voice needs an https address, or localhost";
    this.tell(`people are speaking, but ${why}`);
  }
}
