/** One slot's jitter buffer. All times are seconds. */

import { Pose } from "./pose";

/** How far the gateway expects clients to carry motion on. */
const PREDICTION = 0.1;
/** Enough for the longest sensible delay, and a trail behind it. */
const HISTORY = 2;
const MOST_POSES_A_SECOND = 256;
/** A peak in lag counts for between one and two of these. */
const PEAK_WINDOW = 2;
const FIRST_GAP = 1 / 30;
/** A longer silence is a pause in the source, and says nothing of its rate. */
const LONGEST_GAP = 0.5;
const GAP_SMOOTHING = 0.3;

export class Track {
  private readonly poses: Pose[];
  private readonly output: Pose;
  private cutPending = false;
  private gap = FIRST_GAP;
  private peak: number;
  private earlierPeak = -Infinity;
  /** A joiner's first pose may have waited long at the gateway, so the second replaces its lag. */
  private windowEnd = -Infinity;

  constructor(
    first: Pose,
    now: number,
    private readonly history = HISTORY,
  ) {
    this.poses = [first];
    this.output = new Pose(first.joints);
    this.peak = now - first.time;
  }

  get newest(): Pose {
    return this.poses[this.poses.length - 1];
  }

  /** Whether `wantedDelay` rests on more than the first pose. */
  get measured(): boolean {
    return this.poses.length > 1;
  }

  /**
   * The local time minus the capture time at which the next pose will just have arrived.
   * It includes the offset between the two clocks, so playback never depends on clock sync.
   */
  get wantedDelay(): number {
    return Math.max(this.peak, this.earlierPeak) + this.gap;
  }

  push(pose: Pose, now: number): void {
    const gap = pose.time - this.newest.time;
    if (gap <= 0) {
      this.cutPending ||= pose.cut;
      return;
    }
    pose.cut ||= this.cutPending;
    this.cutPending = false;
    if (!pose.cut && !pose.predicted && gap <= LONGEST_GAP) {
      this.gap += (gap - this.gap) * (1 - 0.5 ** (Math.min(gap, this.gap) / GAP_SMOOTHING));
    }
    this.noteLag(now - pose.time, now);
    const { poses } = this;
    poses.push(pose);
    const most = MOST_POSES_A_SECOND * this.history;
    while (poses.length > most || poses[1].time < pose.time - this.history) poses.shift();
  }

  /** The pose at a capture time. The next call overwrites it. */
  at(time: number): Pose {
    const { poses, output } = this;
    let index = poses.length - 1;
    while (index > 0 && poses[index - 1].time > time) index--;
    const newer = poses[index];
    if (index === 0) return output.blend(newer, newer, 1);
    const older = poses[index - 1];
    if (newer.cut) {
      const held = time < newer.time ? older : newer;
      return output.blend(held, held, 1);
    }
    const reach = Math.min(time, newer.time + PREDICTION);
    return output.blend(older, newer, (reach - older.time) / (newer.time - older.time));
  }

  /** The poses from `time` back to `time - span` or the last cut, newest first. */
  *before(time: number, span: number): Generator<Pose> {
    for (let index = this.poses.length - 1; index >= 0; index--) {
      const pose = this.poses[index];
      if (pose.time > time) continue;
      if (pose.time < time - span) return;
      yield pose;
      if (pose.cut) return;
    }
  }

  /** The poses from a capture time on, oldest first, and always the newest. */
  since(time: number): Pose[] {
    return this.poses.filter((pose) => pose.time >= time || pose === this.newest);
  }

  private noteLag(lag: number, now: number): void {
    if (now >= this.windowEnd) {
      this.earlierPeak = now < this.windowEnd + PEAK_WINDOW ? this.peak : -Infinity;
      this.peak = lag;
      this.windowEnd = now + PEAK_WINDOW;
    }
    this.peak = Math.max(this.peak, lag);
  }
}
