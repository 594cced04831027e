/** Seconds after an answer by which a report shows its effect. */
const CATCH_UP = 2;

/**
 * What was asked for lately. A role or a replay is sent whole, so a second change that built on
 * the last report could undo a first one that the reports do not show yet.
 */
export class RecentRequests<T> {
  private readonly asked = new Map<string, { value: T; until: number }>();

  constructor(private readonly now: () => number) {}

  /** Sends `changes` on top of the newest known value, and tells whether that succeeded. */
  async change(
    key: string,
    reported: T,
    changes: Partial<T>,
    send: (value: T, was: T) => Promise<boolean>,
  ): Promise<boolean> {
    for (const [each, { until }] of this.asked) if (until < this.now()) this.asked.delete(each);
    const before = this.asked.get(key);
    const was = before?.value ?? reported;
    const request = { value: { ...was, ...changes }, until: Infinity };
    this.asked.set(key, request);
    const success = await send(request.value, was);
    request.until = success ? this.now() + CATCH_UP : -Infinity;
    if (!success && before && this.asked.get(key) === request) this.asked.set(key, before);
    return success;
  }

  forget(key: string): void {
    this.asked.delete(key);
  }
}
