/** When to play each of one speaker's packets. All times are seconds. */

import { FRAME_SECONDS } from "./format";

/** For the audio thread to take a packet up. */
const MARGIN = 0.03;
/** How far from its due time speech may run before a gap or a cut is the lesser evil. */
const SLACK = 0.1;
/** A peak in lag is forgotten at this many seconds a second. */
const FORGETTING = 0.05;
const LONGEST_LAG = 2;

export class Playout {
  private peak = -Infinity;
  private heardAt = 0;
  private nextTime = -Infinity;
  private end = -Infinity;

  /**
   * Gives a packet's start on the audio clock, or null to drop it. `time` and `now` are on the
   * gateway's clock, and `bodyDelay` is how far in the past the speaker is drawn.
   */
  place(time: number, now: number, audioNow: number, bodyDelay: number): number | null {
    const lag = now - time;
    if (lag > LONGEST_LAG) return null;
    this.peak = Math.max(lag, this.peak - FORGETTING * Math.abs(now - this.heardAt));
    this.heardAt = now;
    const due = audioNow - lag + Math.max(bodyDelay, this.peak + MARGIN);
    const follows = Math.abs(time - this.nextTime) < FRAME_SECONDS / 2 && this.end > audioNow;
    this.nextTime = time + FRAME_SECONDS;
    if (this.end - due > SLACK) return null;
    const start = follows && due - this.end <= SLACK ? this.end : Math.max(due, this.end);
    this.end = start + FRAME_SECONDS;
    return start;
  }
}
