import type { Platform } from "./platform";
import { Timer } from "./platform";

// Seconds.
const FIRST_RETRY = 0.5;
const LONGEST_RETRY = 8;
/** Only a connection that lasted this long resets the delay. */
const STEADY = 5;

/** So a gateway that is back is found within about a quarter of the time that it was away. */
const GROWTH = 1.25;
const BUSY = 4429;

/** Connects again after a delay that grows with each failure. */
export class Retry {
  private readonly timer: Timer;
  private failures = 0;
  private welcomedAt = Infinity;

  constructor(
    private readonly platform: Platform,
    connect: () => void,
  ) {
    this.timer = new Timer(platform, connect);
  }

  welcomed(): void {
    this.welcomedAt = this.platform.now();
  }

  lost(closeCode: number): void {
    if (this.platform.now() - this.welcomedAt >= STEADY) this.failures = 0;
    this.welcomedAt = Infinity;
    const longest = closeCode === BUSY ? Infinity : FIRST_RETRY * GROWTH ** this.failures++;
    // Randomised, so that an audience does not return to a restarted gateway all at once.
    this.timer.start(Math.min(longest, LONGEST_RETRY) * (0.5 + this.platform.random() / 2));
  }

  cancel(): void {
    this.timer.cancel();
  }
}
