const STREAMS_KEPT = 256;

/** Remembers how far each stream of events has been read, across connections. */
export class EventLedger {
  /** Least recently heard first. */
  private readonly last = new Map<string, number>();
  private started = false;

  /** What to put in `hello`: nothing on a first connection, which wants no history. */
  get seen(): Record<string, number> | undefined {
    return this.started ? Object.fromEntries(this.last) : undefined;
  }

  welcome(seen: Record<string, number>): void {
    if (this.started) return;
    this.started = true;
    for (const [stream, sequence] of Object.entries(seen)) this.accept(stream, sequence);
  }

  /** Whether this event is new. */
  accept(stream: string, sequence: number): boolean {
    if (sequence <= (this.last.get(stream) ?? 0)) return false;
    this.last.delete(stream);
    this.last.set(stream, sequence);
    if (this.last.size > STREAMS_KEPT) this.last.delete(this.last.keys().next().value!);
    return true;
  }
}
