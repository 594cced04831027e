/** All that the client needs from its host. Times are seconds. */
export interface Platform {
  /** A clock that never goes backward. */
  now(): number;
  /** Calls back once, unless the returned function is called first. */
  after(seconds: number, callback: () => void): () => void;
  /** From 0 up to 1. */
  random(): number;
  connect(url: string, listener: SocketListener): Socket;
}

export interface Socket {
  send(data: string | Uint8Array<ArrayBuffer>): void;
  /** Bytes that have been given to `send` and have not left yet. */
  backlog(): number;
  /** The listener hears nothing after this. */
  close(): void;
}

export interface SocketListener {
  opened(): void;
  received(data: string | Uint8Array): void;
  closed(code: number): void;
}

/** One pending call, which can be set again or cancelled. */
export class Timer {
  private cancelPending: (() => void) | null = null;

  constructor(
    private readonly platform: Platform,
    private readonly callback: () => void,
  ) {}

  get pending(): boolean {
    return this.cancelPending !== null;
  }

  start(seconds: number): void {
    this.cancel();
    this.cancelPending = this.platform.after(seconds, () => {
      this.cancelPending = null;
      this.callback();
    });
  }

  cancel(): void {
    this.cancelPending?.();
    this.cancelPending = null;
  }
}

/** Acts on request: at once if it may, or else when `interval` has passed since it last did. */
export class Throttle {
  private readonly timer: Timer;
  private allowedAt = -Infinity;

  constructor(
    private readonly platform: Platform,
    private readonly interval: number,
    private readonly action: () => void,
  ) {
    this.timer = new Timer(platform, () => this.act());
  }

  request(): void {
    const wait = this.allowedAt - this.platform.now();
    // Not left to the timer alone, because browsers slow the timers of a hidden tab.
    if (wait <= 0) this.act();
    else if (!this.timer.pending) this.timer.start(wait);
  }

  cancel(): void {
    this.timer.cancel();
  }

  private act(): void {
    this.timer.cancel();
    this.allowedAt = this.platform.now() + this.interval;
    this.action();
  }
}
