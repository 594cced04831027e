/** The second connection, for voice and pictures, which keeps itself alive while the first lasts. */

import type { Client } from "./client";
import { parseTyped, VERSION } from "./messages";
import type { Named } from "./named";
import { readNamed, writeNamed } from "./named";
import type { Platform, Socket } from "./platform";
import { Throttle, Timer } from "./platform";
import { MalformedMessage } from "./reader";
import { Retry } from "./retry";
import { Kind } from "./wire";

/** Seconds that a welcome may take, or a backlog last, before the connection is taken for dead. */
const PATIENCE = 6;
const LOOKING_INTERVAL = 0.5;
const MOST_LOOKED_AT = 8;
/** Bytes. A picture may queue behind a little voice, and voice behind one picture. */
const BACKLOG = { picture: 1000, voice: 4500 };

export interface Voice {
  name: string;
  /** Of the first sample, in seconds on the gateway's clock. */
  time: number;
  /** Decibels below full scale. */
  level: number;
  opus: Uint8Array;
}

export interface MediaOptions {
  onVoice?(voice: Voice): void;
  onPicture?(name: string, jpeg: Uint8Array): void;
}

export class Media {
  live = false;
  private socket: Socket | null = null;
  private ticket = "";
  private looking: string[] = [];
  private readonly retry: Retry;
  private readonly watchdog: Timer;
  private readonly looker: Throttle;

  /** Call `follow` whenever the client's status changes. */
  constructor(
    private readonly platform: Platform,
    private readonly client: Client,
    private readonly options: MediaOptions,
  ) {
    this.retry = new Retry(platform, () => this.connect());
    this.watchdog = new Timer(platform, () => this.lose());
    this.looker = new Throttle(platform, LOOKING_INTERVAL, () =>
      this.socket?.send(JSON.stringify({ type: "looking", at: this.looking })),
    );
    this.follow();
  }

  follow(): void {
    const { status } = this.client;
    const ticket = status.state === "live" ? status.welcome.ticket : "";
    if (ticket === this.ticket) return;
    this.ticket = ticket;
    this.hangUp();
    if (ticket) this.connect();
  }

  /** Asks for these people's pictures, the most wanted first. Call it as often as you like. */
  lookAt(names: string[]): void {
    const looking = names.slice(0, MOST_LOOKED_AT).sort();
    if (JSON.stringify(looking) === JSON.stringify(this.looking)) return;
    this.looking = looking;
    if (this.live) this.looker.request();
  }

  /** Times are the platform's. Both drop what would only add to a backlog. */
  sendVoice(capturedAt: number, level: number, opus: Uint8Array): void {
    this.send(Kind.voice, capturedAt, Uint8Array.of(level, ...opus), BACKLOG.voice);
  }

  sendPicture(capturedAt: number, jpeg: Uint8Array): void {
    this.send(Kind.picture, capturedAt, jpeg, BACKLOG.picture);
  }

  private send(kind: number, capturedAt: number, content: Uint8Array, backlog: number): void {
    if (!this.live || !this.socket) return;
    const waiting = this.socket.backlog();
    if (waiting <= BACKLOG.voice) this.watchdog.cancel();
    else if (!this.watchdog.pending) this.watchdog.start(PATIENCE);
    if (waiting > backlog) return;
    this.socket.send(
      writeNamed({ kind, time: this.client.clock.at(capturedAt), name: "", content }),
    );
  }

  private connect(): void {
    this.watchdog.start(PATIENCE);
    this.socket = this.platform.connect(this.client.url.replace(/[^/]*$/, "media"), {
      opened: () =>
        this.socket?.send(JSON.stringify({ type: "hello", version: VERSION, ticket: this.ticket })),
      received: (data) => this.receive(data),
      closed: (code) => this.lose(code),
    });
  }

  private receive(data: string | Uint8Array): void {
    try {
      if (typeof data === "string") this.handleText(data);
      else if (data[0] === Kind.voice || data[0] === Kind.picture) this.handle(readNamed(data));
    } catch (error) {
      if (!(error instanceof MalformedMessage)) throw error;
      this.lose();
    }
  }

  private handleText(json: string): void {
    if (parseTyped(json).type !== "welcome") return;
    this.live = true;
    this.watchdog.cancel();
    this.retry.welcomed();
    if (this.looking.length) this.looker.request();
  }

  private handle({ kind, time, name, content }: Named): void {
    if (kind === Kind.picture) this.options.onPicture?.(name, content);
    else if (content.length > 1) {
      this.options.onVoice?.({ name, time, level: content[0], opus: content.subarray(1) });
    }
  }

  private lose(closeCode = 0): void {
    this.hangUp();
    this.retry.lost(closeCode);
  }

  private hangUp(): void {
    for (const timer of [this.retry, this.watchdog, this.looker]) timer.cancel();
    this.socket?.close();
    this.socket = null;
    this.live = false;
  }
}
