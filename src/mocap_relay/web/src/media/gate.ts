/** Decides which of a microphone's frames are sent, and stamps them. */

import { FRAME_SECONDS, levelOf } from "./format";

/** Decibels below full scale. It takes more to open the gate than to keep it open. */
const THRESHOLD = { opens: 45, holds: 52 };
/** Frames. The pre-roll keeps a word's soft start, and delays all the rest by as much. */
const PRE_ROLL = 2;
const HANGOVER = 15;
/** Seconds. A stamp that is further than this from the count of samples starts a new count. */
const MOST_DRIFT = 0.08;

export interface VoiceFrame {
  samples: Float32Array<ArrayBuffer>;
  time: number;
  level: number;
}

export class Gate {
  private waiting: VoiceFrame[] = [];
  private framesLeft = 0;
  private nextTime = -Infinity;

  get open(): boolean {
    return this.framesLeft > 0;
  }

  /** Takes a frame and its rough capture time. Gives the frames to send, stamped evenly. */
  pass(samples: Float32Array<ArrayBuffer>, roughTime: number): VoiceFrame[] {
    const time = Math.abs(roughTime - this.nextTime) <= MOST_DRIFT ? this.nextTime : roughTime;
    this.nextTime = time + FRAME_SECONDS;
    const level = levelOf(samples);
    const loud = level <= (this.open ? THRESHOLD.holds : THRESHOLD.opens);
    const sends = loud || this.open;
    this.framesLeft = loud ? HANGOVER : Math.max(0, this.framesLeft - 1);
    const frames = [...this.waiting, { samples, time, level }];
    this.waiting = sends ? [] : frames.slice(-PRE_ROLL);
    return sends ? frames : [];
  }
}
