/** A writer of state messages, and a host whose clock and sockets the test drives. */

import assert from "node:assert/strict";

import type { Platform, SocketListener, Triple } from "../src/client";
import { Pose } from "../src/client";

export const KEY = 0x01;
export const CUT = 0x02;
export const RIGID = 0x04;

export function near(
  actual: ArrayLike<number> | number,
  wanted: ArrayLike<number> | number,
  within = 1e-5,
): void {
  const [a, b] = [actual, wanted].map((value) =>
    typeof value === "number" ? [value] : Array.from(value),
  );
  assert.ok(
    a.length === b.length && a.every((value, i) => Math.abs(value - b[i]) <= within),
    `${a} is not ${b}`,
  );
}

/** A repeatable stream of numbers from 0 up to 1. */
export function seeded(seed: number): () => number {
  return () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}

export function little(value: number, size: number): number[] {
  return Array.from({ length: size }, (_, i) => Math.floor(value / 256 ** i) & 0xff);
}

/** Packs triples as a string of bits, which shares no arithmetic with the reader. */
export function triples(...values: Triple[]): number[] {
  const widths = [0, 1, 2, 3, 4, 6, 10, 24];
  const field = (value: number, width: number) =>
    width ? BigInt.asUintN(width, BigInt(value)).toString(2).padStart(width, "0") : "";
  let bits = "";
  for (const triple of values) {
    const code = widths.findIndex((width) =>
      triple.every((v) => BigInt.asIntN(width, BigInt(v)) === BigInt(v)),
    );
    for (const next of [field(code, 3), ...triple.map((v) => field(v, widths[code]))])
      bits = next + bits;
  }
  const bytes = bits.padStart(8 * Math.ceil(bits.length / 8), "0").match(/.{8}/g)!;
  return bytes.reverse().map((byte) => parseInt(byte, 2));
}

export function state(ticks: number, records: number[][], mask?: number): Uint8Array {
  const head = [mask === undefined ? 1 : 2, ...little(ticks, 6), ...little(records.length, 2)];
  return Uint8Array.from([
    ...head,
    ...(mask === undefined ? [] : little(mask, 3)),
    ...records.flat(),
  ]);
}

export function ballRecord(slot: number, flags: number, root: Triple): number[] {
  return [slot, RIGID | flags, ...triples(root, [0, 0, 0])];
}

/** A pose whose joints are all at `x`, unturned. */
export function poseAt(time: number, x: number, joints = 1, flags: Partial<Pose> = {}): Pose {
  const pose = new Pose(joints);
  for (let joint = 0; joint < joints; joint++) {
    pose.positions[3 * joint] = x;
    pose.rotations[4 * joint + 3] = 1;
  }
  return Object.assign(pose, { time }, flags);
}

export class FakeSocket {
  readonly sent: { at: number; data: string | Uint8Array }[] = [];
  closed = false;
  backlog = 0;

  constructor(
    readonly listener: SocketListener,
    readonly createdAt: number,
    readonly url: string,
  ) {}

  json(type: string): Record<string, unknown>[] {
    const texts = this.sent.flatMap(({ data }) =>
      typeof data === "string" ? [JSON.parse(data)] : [],
    );
    return texts.filter((message) => message.type === type);
  }

  say(message: object): void {
    this.listener.received(JSON.stringify(message));
  }

  welcome(seen = {}, more = {}): void {
    this.listener.opened();
    this.say({
      type: "welcome",
      version: 1,
      world: "mocap",
      role: "spectator",
      name: "",
      time: 1000,
      seen,
      ...more,
    });
  }
}

export class FakePlatform implements Platform {
  readonly sockets: FakeSocket[] = [];
  readonly random = seeded(1);
  readonly timers = new Set<{ due: number; callback: () => void }>();
  private time = 0;

  get socket(): FakeSocket {
    return this.sockets[this.sockets.length - 1];
  }

  now(): number {
    return this.time;
  }

  after(seconds: number, callback: () => void): () => void {
    const timer = { due: this.time + seconds, callback };
    this.timers.add(timer);
    return () => this.timers.delete(timer);
  }

  connect(url: string, listener: SocketListener) {
    const socket = new FakeSocket(listener, this.time, url);
    this.sockets.push(socket);
    return {
      send: (data: string | Uint8Array) => void socket.sent.push({ at: this.time, data }),
      backlog: () => socket.backlog,
      close: () => void (socket.closed = true),
    };
  }

  advance(seconds: number): void {
    const end = this.time + seconds;
    for (;;) {
      const [next] = [...this.timers].sort((a, b) => a.due - b.due);
      if (!next || next.due > end) break;
      this.timers.delete(next);
      this.time = next.due;
      next.callback();
    }
    this.time = end;
  }

  /** Runs until the client opens another socket, and returns how long that took. */
  awaitRetry(): number {
    const [count, start] = [this.sockets.length, this.time];
    while (this.sockets.length === count && this.time < start + 60) this.advance(0.01);
    assert.equal(this.sockets.length, count + 1);
    return this.socket.createdAt - start;
  }
}
