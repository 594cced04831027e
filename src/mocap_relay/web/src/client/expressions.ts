/** Hands and faces: decoding them, and playing them in step with their bodies. */

import type { Named } from "./named";
import { MalformedMessage } from "./reader";
import { Kind } from "./wire";

/** Thumb, index, middle, ring and little finger, each from the knuckle outward. */
export const FINGER_JOINTS = 15;

const RADIANS_A_STEP = 0.025;
/** Seconds without a message after which the hands or the face relax. */
const STALE = 1.5;
/** Enough for the longest sensible delay. */
const MOST_SAMPLES = 64;
/** Seconds. Across a longer gap the older sample was being held, and gives way only at the end. */
const LONGEST_BLEND = 0.1;

/** A rotation vector for each finger joint, relative to the joint before it. */
export type Hand = Float32Array;
export type Hands = [left: Hand | null, right: Hand | null];

export interface Expression {
  hands: Hands;
  /** The weights above 0, by the device's names; `null` if no face is being captured. */
  face: Map<string, number> | null;
}

function decodeHands(content: Uint8Array): Hands {
  const size = 3 * FINGER_JOINTS;
  const [left, right] = [content[0] & 1, (content[0] >> 1) & 1];
  if (content.length !== 1 + size * (left + right)) {
    throw new MalformedMessage(`${left + right} hands do not take ${content.length} bytes`);
  }
  const hand = (start: number) =>
    Float32Array.from(Int8Array.from(content.subarray(start, start + size)), toRadians);
  return [left ? hand(1) : null, right ? hand(1 + size * left) : null];
}

/** Weights by their index in the fact `shapes`. Those past the end are 0. */
function decodeFace(content: Uint8Array): Float32Array {
  if (content.length % 2) throw new MalformedMessage("a face ends in half a pair");
  const weights: number[] = [];
  for (let i = 0; i < content.length; i += 2) weights[content[i]] = content[i + 1] / 255;
  return Float32Array.from(weights, (weight) => weight ?? 0);
}

const toRadians = (steps: number) => steps * RADIANS_A_STEP;

/** One hand's or face's recent samples. `null` is a hand that was lost. */
class Timeline {
  private samples: { time: number; values: Float32Array | null }[] = [];
  private heardAt = -Infinity;

  push(time: number, values: Float32Array | null, now: number): void {
    const kept = this.live(now) ? this.samples.filter((sample) => sample.time < time) : [];
    this.samples = [...kept.slice(1 - MOST_SAMPLES), { time, values }];
    this.heardAt = now;
  }

  live(now: number): boolean {
    return now - this.heardAt <= STALE;
  }

  at(time: number, now: number): Float32Array | null {
    if (!this.live(now)) return null;
    const next = this.samples.findIndex((sample) => sample.time > time);
    if (next <= 0) return this.samples.at(next)!.values;
    const [older, newer] = [this.samples[next - 1], this.samples[next]];
    const share = 1 - (newer.time - time) / Math.min(newer.time - older.time, LONGEST_BLEND);
    const [from, to] = [older.values, newer.values];
    if (!from || !to || share <= 0) return from;
    return new Float32Array(Math.max(from.length, to.length)).map(
      (_, i) => (from[i] ?? 0) * (1 - share) + (to[i] ?? 0) * share,
    );
  }
}

const NONE: Expression = { hands: [null, null], face: null };

/** Everyone's hands and faces, by name. `now` is the local time, and `time` a capture time. */
export class Expressions {
  private readonly people = new Map<string, Record<"left" | "right" | "face", Timeline>>();

  /** Throws `MalformedMessage`. */
  take({ kind, time, name, content }: Named, now: number): void {
    if (kind === Kind.face) this.of(name, now).face.push(time, decodeFace(content), now);
    if (kind !== Kind.hands) return;
    const [left, right] = decodeHands(content);
    const person = this.of(name, now);
    person.left.push(time, left, now);
    person.right.push(time, right, now);
  }

  at(name: string, time: number, now: number, shapes: string[]): Expression {
    const person = this.people.get(name);
    if (!person) return NONE;
    const weights = person.face.at(time, now);
    const face = weights && new Map<string, number>();
    weights?.forEach(
      (weight, i) => weight > 0 && i < shapes.length && face!.set(shapes[i], weight),
    );
    return { hands: [person.left.at(time, now), person.right.at(time, now)], face };
  }

  private of(name: string, now: number) {
    if (!this.people.has(name)) {
      for (const [other, { left, face }] of this.people) {
        if (!left.live(now) && !face.live(now)) this.people.delete(other);
      }
      this.people.set(name, { left: new Timeline(), right: new Timeline(), face: new Timeline() });
    }
    return this.people.get(name)!;
  }
}
