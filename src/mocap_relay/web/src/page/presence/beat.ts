import { browser } from "../platform";

/** A steady call from a worker's timer: a hidden tab's own fires only once a second, or a minute. */
export class Beat {
  private readonly worker = new Worker(new URL("beat.js", location.href));

  /** `act` gives the seconds from one call to the next. */
  constructor(act: (now: number) => number) {
    let due = browser.now();
    // Each call asks for the next, so that none pile up while the page is busy.
    this.worker.onmessage = () => {
      let interval = 1;
      try {
        interval = act(browser.now());
      } finally {
        due = Math.max(due + interval, browser.now());
        this.worker.postMessage(1000 * (due - browser.now()));
      }
    };
    this.worker.postMessage(0);
  }

  stop(): void {
    this.worker.onmessage = null;
    this.worker.terminate();
  }
}
