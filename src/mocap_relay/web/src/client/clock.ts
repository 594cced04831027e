const SAMPLES = 8;

/** Estimates the gateway's clock from pings. All times are seconds. */
export class GatewayClock {
  private readonly samples: { roundTrip: number; offset: number }[] = [];
  private best: { roundTrip: number; offset: number };

  /** Until the first pong, the time in `welcome` has to do. */
  constructor(gatewayTime: number, now: number) {
    this.best = { roundTrip: NaN, offset: gatewayTime - now };
  }

  get roundTrip(): number {
    return this.best.roundTrip;
  }

  at(now: number): number {
    return now + this.best.offset;
  }

  pong(sent: number, gatewayTime: number, now: number): void {
    this.samples.push({ roundTrip: now - sent, offset: gatewayTime - (sent + now) / 2 });
    if (this.samples.length > SAMPLES) this.samples.shift();
    // The quickest trip has had the least chance to be lopsided.
    this.best = this.samples.reduce((a, b) => (b.roundTrip <= a.roundTrip ? b : a));
  }
}
