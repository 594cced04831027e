/** A spectator's connection to a gateway, which keeps itself alive. */

import { GatewayClock } from "./clock";
import { acknowledgement, Decoder } from "./decoder";
import { EventLedger } from "./ledger";
import type { Interest, Message, Missed, Refusal, ShowEvent, Welcome } from "./messages";
import { parseMessage, VERSION } from "./messages";
import { Meter } from "./meter";
import type { Platform, Socket } from "./platform";
import { Throttle, Timer } from "./platform";
import { MalformedMessage } from "./reader";
import { World } from "./world";

// Seconds.
const ACKNOWLEDGEMENT_INTERVAL = 0.1;
const INTEREST_INTERVAL = 0.25;
const PING_INTERVAL = 2;
const FIRST_PING_INTERVAL = 0.25;
const SILENCE = 6;
const FIRST_RETRY = 0.5;
const LONGEST_RETRY = 8;
/** Only a connection that lasted this long resets the retry delay. */
const STEADY = 5;

const QUICK_PINGS = 4;
const PINGS_AWAITED = 8;
const BUSY = 4429;
/** Closes that trying again cannot cure, with a cause for when no `error` came first. */
const FINAL = new Map([
  [1009, "a message was too large"],
  [4400, "the gateway did not understand this client"],
  [4401, "the token is missing, forged or expired"],
  [4403, "the token does not allow this"],
  [4404, "there is no such world"],
  [4409, "the same performer joined from elsewhere"],
]);

export type Status =
  | { state: "connecting" }
  | { state: "live"; welcome: Welcome }
  | { state: "reconnecting"; cause: string }
  | { state: "refused"; refusal: Refusal }
  | { state: "closed" };

export interface ClientOptions {
  /** The socket's address, such as `ws://127.0.0.1:3000/ws`. */
  url: string;
  world?: string;
  token?: string;
  name?: string;
  /** Secret, random text by which an operator's change of role outlasts a reconnection. */
  client?: string;
  interest?: Interest;
  onStatus?(status: Status): void;
  /** Called exactly once for each event, in order, across reconnections. */
  onEvent?(event: ShowEvent): void;
  onMissed?(missed: Missed): void;
  /** Called with each JSON message of a type that this class does not handle. */
  onOther?(message: Record<string, unknown>): void;
}

export class Client {
  status: Status = { state: "connecting" };
  /** Replaced at each welcome. It keeps its last poses while the connection is down. */
  world = new World();
  clock = new GatewayClock(0, 0);
  readonly meter: Meter;

  private socket: Socket | null = null;
  private decoder = new Decoder();
  private readonly ledger = new EventLedger();
  private interest: Interest | undefined;
  private greetedWith: Interest | undefined;
  private refusal: Refusal | null = null;
  private failures = 0;
  private welcomedAt = Infinity;
  private heardAt = 0;
  private newestTicks = 0;
  private pingCount = 0;
  private readonly pingsSent = new Map<number, number>();

  private readonly acknowledger: Throttle;
  private readonly interestSender: Throttle;
  private readonly pinger: Timer;
  private readonly watchdog: Timer;
  private readonly retry: Timer;

  constructor(
    private readonly platform: Platform,
    private readonly options: ClientOptions,
  ) {
    this.interest = options.interest;
    this.meter = new Meter(platform.now());
    this.acknowledger = new Throttle(platform, ACKNOWLEDGEMENT_INTERVAL, () =>
      this.socket?.send(acknowledgement(this.newestTicks)),
    );
    this.interestSender = new Throttle(platform, INTEREST_INTERVAL, () =>
      this.send({ type: "interest", ...this.interest }),
    );
    this.pinger = new Timer(platform, () => this.ping());
    this.watchdog = new Timer(platform, () => this.checkSilence());
    this.retry = new Timer(platform, () => this.connect());
    this.connect();
  }

  /** Replaces the interest, here and after any reconnection. Call it as often as you like. */
  setInterest(interest: Interest): void {
    if (JSON.stringify(interest) === JSON.stringify(this.interest)) return;
    this.interest = interest;
    if (this.status.state === "live") this.interestSender.request();
  }

  /** Sends JSON, or drops it while there is no connection. */
  send(message: object): void {
    this.socket?.send(JSON.stringify(message));
  }

  close(): void {
    this.hangUp();
    this.setStatus({ state: "closed" });
  }

  private connect(): void {
    this.refusal = null;
    this.welcomedAt = Infinity;
    this.heardAt = this.platform.now();
    this.watchdog.start(SILENCE);
    this.socket = this.platform.connect(this.options.url, {
      opened: () => this.greet(),
      received: (data) => this.receive(data),
      closed: (code) => this.lose("the gateway is not answering", code),
    });
  }

  private greet(): void {
    const { world, token, name, client } = this.options;
    const interest = (this.greetedWith = this.interest);
    this.send({
      type: "hello",
      version: VERSION,
      world,
      token,
      name,
      client,
      interest,
      seen: this.ledger.seen,
    });
  }

  private receive(data: string | Uint8Array): void {
    const now = (this.heardAt = this.platform.now());
    this.meter.addBytes(data.length);
    try {
      if (typeof data === "string") this.handleMessage(parseMessage(data), now);
      else this.handleState(data, now);
    } catch (error) {
      if (!(error instanceof MalformedMessage)) throw error;
      this.lose(`the gateway sent a malformed message: ${error.message}`);
    }
  }

  private handleState(bytes: Uint8Array, now: number): void {
    const state = this.decoder.decode(bytes);
    if (!state) return;
    for (const { slot, pose } of state.records) {
      this.world.push(slot, pose, now);
      this.meter.addLatency(this.clock.at(now) - pose.time);
    }
    this.newestTicks = state.ticks;
    this.acknowledger.request();
  }

  private handleMessage(message: Message, now: number): void {
    switch (message.type) {
      case "welcome":
        this.begin(message, now);
        break;
      case "role":
        if (this.status.state === "live") {
          const { role, name } = message;
          this.setStatus({ state: "live", welcome: { ...this.status.welcome, role, name } });
        }
        break;
      case "error":
        this.refusal = { code: message.code, message: message.message };
        break;
      case "roster":
        for (const slot of message.removed) this.decoder.forget(slot);
        this.world.applyRoster(message);
        break;
      case "fact":
        this.world.facts.set(message.key, message.value);
        break;
      case "event":
        if (this.ledger.accept(message.stream, message.sequence)) this.options.onEvent?.(message);
        break;
      case "missed":
        if (this.ledger.accept(message.stream, message.last)) this.options.onMissed?.(message);
        break;
      case "pong": {
        const sent = this.pingsSent.get(message.id);
        if (sent !== undefined) this.clock.pong(sent, message.time, now);
        break;
      }
      case "other":
        this.options.onOther?.(message.fields);
        break;
    }
  }

  private begin(welcome: Welcome, now: number): void {
    this.welcomedAt = now;
    this.world = new World();
    this.decoder = new Decoder();
    this.clock = new GatewayClock(welcome.time, now);
    this.ledger.welcome(welcome.seen);
    this.pingCount = 0;
    this.pingsSent.clear();
    this.ping();
    if (this.interest !== this.greetedWith) this.interestSender.request();
    this.setStatus({ state: "live", welcome });
  }

  private ping(): void {
    const id = ++this.pingCount;
    this.pingsSent.set(id, this.platform.now());
    this.pingsSent.delete(id - PINGS_AWAITED);
    this.send({ type: "ping", id });
    this.pinger.start(id < QUICK_PINGS ? FIRST_PING_INTERVAL : PING_INTERVAL);
  }

  private checkSilence(): void {
    const left = this.heardAt + SILENCE - this.platform.now();
    if (left > 0) this.watchdog.start(left);
    else this.lose("the gateway has gone quiet");
  }

  private lose(cause: string, closeCode = 0): void {
    this.hangUp();
    // A proxy may lose the close code, so a refusal's own comes first.
    const code = this.refusal?.code ?? closeCode;
    const message = this.refusal?.message ?? FINAL.get(code) ?? cause;
    if (FINAL.has(code)) return this.setStatus({ state: "refused", refusal: { code, message } });

    if (this.platform.now() - this.welcomedAt >= STEADY) this.failures = 0;
    const longest = code === BUSY ? Infinity : FIRST_RETRY * 2 ** this.failures++;
    // Randomised, so that an audience does not return to a restarted gateway all at once.
    this.retry.start(Math.min(longest, LONGEST_RETRY) * (0.5 + this.platform.random() / 2));
    this.setStatus({ state: "reconnecting", cause: message });
  }

  private hangUp(): void {
    const { acknowledger, interestSender, pinger, watchdog, retry } = this;
    for (const timer of [acknowledger, interestSender, pinger, watchdog, retry]) timer.cancel();
    this.socket?.close();
    this.socket = null;
  }

  private setStatus(status: Status): void {
    this.status = status;
    this.options.onStatus?.(status);
  }
}
