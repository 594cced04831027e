/** The shared world's binary messages, as docs/protocol-world.md specifies them. */

import { MalformedMessage, Reader } from "./reader";
import type { JointName } from "./rig";
import { Confidence, JOINTS } from "./rig";
import type { Bytes } from "./wire";
import { Kind, littleEndian, TICKS_PER_SECOND } from "./wire";

const HEADER_BYTES = 9;

export interface Named {
  kind: number;
  /** Capture time in seconds, on the gateway's clock. */
  time: number;
  name: string;
  content: Uint8Array;
}

/** In the world frame. A three.js vector and quaternion will do. */
export interface Placement {
  position: Iterable<number>;
  rotation: Iterable<number>;
}

export type Trackers = Partial<Record<JointName, Placement>>;

export function readNamed(bytes: Uint8Array): Named {
  const reader = new Reader(bytes);
  const kind = reader.byte();
  const time = reader.unsigned(6) / TICKS_PER_SECOND;
  const name = Array.from({ length: reader.unsigned(2) }, () => reader.byte());
  return { kind, time, name: fromUtf8(name), content: bytes.subarray(HEADER_BYTES + name.length) };
}

export function writeNamed({ kind, time, name, content }: Named): Bytes {
  const letters = toUtf8(name);
  return Uint8Array.from([
    ...opening(kind, time),
    ...littleEndian(letters.length, 2),
    ...letters,
    ...content,
  ]);
}

export function writeMove(time: number, name: string, place: Placement, size: number): Bytes {
  const content = floats(...place.position, ...place.rotation, size);
  return writeNamed({ kind: Kind.move, time, name, content });
}

/** `height` is that of the head joint when standing, or 0. */
export function writeTrackers(time: number, height: number, trackers: Trackers): Bytes {
  const mask = JOINTS.reduce(
    (bits, name, joint) => (trackers[name] ? bits | (1 << joint) : bits),
    0,
  );
  const joints = JOINTS.flatMap((name) => trackers[name] ?? []).flatMap(
    ({ position, rotation }) => [...floats(...position, ...rotation), Confidence.measured],
  );
  return Uint8Array.from([
    ...opening(Kind.trackers, time),
    ...floats(height),
    ...littleEndian(mask, 3),
    ...joints,
  ]);
}

function opening(kind: number, time: number): number[] {
  return [kind, ...littleEndian(Math.round(time * TICKS_PER_SECOND), 6)];
}

function floats(...values: number[]): Uint8Array {
  const view = new DataView(new ArrayBuffer(4 * values.length));
  values.forEach((value, i) => view.setFloat32(4 * i, value, true));
  return new Uint8Array(view.buffer);
}

// The URI functions are the only UTF-8 codec in the language itself.
function toUtf8(text: string): number[] {
  const units = encodeURIComponent(text).match(/%..|./g) ?? [];
  return units.map((unit) => (unit.length > 1 ? parseInt(unit.slice(1), 16) : unit.charCodeAt(0)));
}

function fromUtf8(bytes: number[]): string {
  try {
    return decodeURIComponent(
      bytes.map((byte) => `%${byte.toString(16).padStart(2, "0")}`).join(""),
    );
  } catch {
    throw new MalformedMessage("a name is not UTF-8");
  }
}
