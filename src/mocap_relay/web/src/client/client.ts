/** A connection to a gateway, which keeps itself alive. */

import { GatewayClock } from "./clock";
import { acknowledgement, Decoder } from "./decoder";
import { EventLedger } from "./ledger";
import type {
  Interest,
  Message,
  Missed,
  Place,
  Presence,
  Reaction,
  Refusal,
  ShowEvent,
  Welcome,
  You,
} from "./messages";
import { parseMessage, VERSION } from "./messages";
import { Meter } from "./meter";
import type { Placement, Trackers } from "./named";
import { readNamed, writeMove, writeTrackers } from "./named";
import type { Platform, Socket } from "./platform";
import { Throttle, Timer } from "./platform";
import { MalformedMessage } from "./reader";
import { Retry } from "./retry";
import type { Bytes } from "./wire";
import { Kind } from "./wire";
import { World } from "./world";

// Seconds.
const ACKNOWLEDGEMENT_INTERVAL = 0.1;
const INTEREST_INTERVAL = 0.25;
const PING_INTERVAL = 2;
const FIRST_PING_INTERVAL = 0.25;
const SILENCE = 6;

const QUICK_PINGS = 4;
const PINGS_AWAITED = 8;
/** Bytes: about half a second of trackers. Behind more, a pose would be stale when it left. */
const MOST_BACKLOG = 2000;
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
  presence?: Presence;
  onStatus?(status: Status): void;
  /** Called exactly once for each event, in order, across reconnections. */
  onEvent?(event: ShowEvent): void;
  onMissed?(missed: Missed): void;
  /** Called with a new place to go to. `returning` from a lost connection, you may stay put. */
  onPlace?(place: Place, returning: boolean): void;
  /** Called with the gateway's reason for declining something. */
  onNotice?(message: string, about: string): void;
  /** Called with each JSON message of a type that this class does not handle. */
  onOther?(message: Record<string, unknown>): void;
}

export class Client {
  status: Status = { state: "connecting" };
  /** Replaced at each welcome. It keeps its last poses while the connection is down. */
  world = new World();
  clock = new GatewayClock(0, 0);
  readonly meter: Meter;
  /** What the gateway last said of this client, even while the connection is down. */
  you: You | null = null;

  private socket: Socket | null = null;
  private decoder = new Decoder();
  private readonly ledger = new EventLedger();
  private interest: Interest | undefined;
  private presence: Presence | undefined;
  private greetedWith: { interest?: Interest; presence?: Presence } = {};
  private place: Place | null = null;
  private returning = false;
  private refusal: Refusal | null = null;
  private heardAt = 0;
  private newestTicks = 0;
  private pingCount = 0;
  private readonly pingsSent = new Map<number, number>();

  private readonly acknowledger: Throttle;
  private readonly interestSender: Throttle;
  private readonly pinger: Timer;
  private readonly watchdog: Timer;
  private readonly retry: Retry;

  constructor(
    private readonly platform: Platform,
    private readonly options: ClientOptions,
  ) {
    this.interest = options.interest;
    this.presence = options.presence;
    this.meter = new Meter(platform.now());
    this.acknowledger = new Throttle(platform, ACKNOWLEDGEMENT_INTERVAL, () =>
      this.socket?.send(acknowledgement(this.newestTicks)),
    );
    this.interestSender = new Throttle(platform, INTEREST_INTERVAL, () =>
      this.send({ type: "interest", ...this.interest }),
    );
    this.pinger = new Timer(platform, () => this.ping());
    this.watchdog = new Timer(platform, () => this.checkSilence());
    this.retry = new Retry(platform, () => this.connect());
    this.connect();
  }

  get url(): string {
    return this.options.url;
  }

  /** Replaces the interest, here and after any reconnection. Call it as often as you like. */
  setInterest(interest: Interest): void {
    if (JSON.stringify(interest) === JSON.stringify(this.interest)) return;
    this.interest = interest;
    if (this.status.state === "live") this.interestSender.request();
  }

  /** Replaces the presence, here and after any reconnection. */
  setPresence(presence: Presence): void {
    if (JSON.stringify(presence) === JSON.stringify(this.presence)) return;
    if (presence.place !== this.presence?.place) [this.place, this.returning] = [null, false];
    this.presence = presence;
    this.say({ type: "presence", ...presence });
  }

  /** Returns whether it was sent. Nothing is kept for later: a late remark is out of place. */
  chat(text: string): boolean {
    return this.say({ type: "chat", text });
  }

  react(name: Reaction): boolean {
    return this.say({ type: "react", name });
  }

  handleProp(action: "grab" | "release" | "group" | "ungroup", name: string, other?: string): void {
    this.say({ type: "prop", action, name, with: other });
  }

  /** Times are the platform's. */
  moveProp(capturedAt: number, name: string, place: Placement, size: number): void {
    this.sendState(writeMove(this.clock.at(capturedAt), name, place, size));
  }

  /** `height` is that of the head joint when standing, or 0 if it is unknown. */
  sendTrackers(capturedAt: number, height: number, trackers: Trackers): void {
    this.sendState(writeTrackers(this.clock.at(capturedAt), height, trackers));
  }

  /** Sends JSON, or drops it while there is no connection. */
  send(message: object): void {
    this.socket?.send(JSON.stringify(message));
  }

  close(): void {
    this.hangUp();
    this.setStatus({ state: "closed" });
  }

  /** Before `welcome`, anything but `hello` would end the connection. */
  private say(message: object): boolean {
    const live = this.status.state === "live";
    if (live) this.send(message);
    return live;
  }

  private sendState(bytes: Bytes): void {
    const { status, socket } = this;
    if (status.state === "live" && socket && socket.backlog() <= MOST_BACKLOG) socket.send(bytes);
  }

  private connect(): void {
    this.refusal = null;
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
    this.greetedWith = { interest: this.interest, presence: this.presence };
    this.send({
      type: "hello",
      version: VERSION,
      world,
      token,
      name,
      client,
      ...this.greetedWith,
      seen: this.ledger.seen,
    });
  }

  private receive(data: string | Uint8Array): void {
    const now = (this.heardAt = this.platform.now());
    this.meter.addBytes(data.length);
    try {
      if (typeof data === "string") this.handleMessage(parseMessage(data), now);
      else if (data[0] === Kind.hands || data[0] === Kind.face) {
        this.world.takeExpression(readNamed(data), now);
      } else this.handleState(data, now);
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
      case "you":
        this.you = message;
        this.takePlace(message.place);
        break;
      case "notice":
        this.options.onNotice?.(message.message, message.about);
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

  private takePlace(place: Place | null): void {
    const { returning } = this;
    if (!this.presence?.place || (returning && !place)) return;
    const moved = JSON.stringify(place) !== JSON.stringify(this.place);
    [this.place, this.returning] = [place, false];
    if (place && moved) this.options.onPlace?.(place, returning);
  }

  private begin(welcome: Welcome, now: number): void {
    this.retry.welcomed();
    this.returning = this.place !== null;
    this.world = new World();
    this.decoder = new Decoder();
    this.clock = new GatewayClock(welcome.time, now);
    this.ledger.welcome(welcome.seen);
    this.pingCount = 0;
    this.pingsSent.clear();
    this.ping();
    if (this.interest !== this.greetedWith.interest) this.interestSender.request();
    if (this.presence !== this.greetedWith.presence)
      this.send({ type: "presence", ...this.presence });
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
    this.retry.lost(code);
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
