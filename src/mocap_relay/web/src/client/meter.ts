const PERIOD = 1;

/** Traffic and latency over about the last second. */
export class Meter {
  private since: number;
  private bytes = 0;
  private latencySum = 0;
  private latencyCount = 0;
  private reading = { bytesPerSecond: 0, latency: null as number | null };

  constructor(now: number) {
    this.since = now;
  }

  addBytes(count: number): void {
    this.bytes += count;
  }

  addLatency(seconds: number): void {
    this.latencySum += seconds;
    this.latencyCount++;
  }

  /** Latency is the mean time from capture to arrival in seconds, or null if no pose came. */
  read(now: number): Readonly<{ bytesPerSecond: number; latency: number | null }> {
    if (now - this.since >= PERIOD) {
      this.reading = {
        bytesPerSecond: this.bytes / (now - this.since),
        latency: this.latencyCount ? this.latencySum / this.latencyCount : null,
      };
      this.since = now;
      this.bytes = this.latencySum = this.latencyCount = 0;
    }
    return this.reading;
  }
}
