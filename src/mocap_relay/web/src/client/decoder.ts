/** Binary state messages, as docs/protocol.md specifies them. */

import { NO_BONES, NO_CONFIDENCES, Pose } from "./pose";
import { MalformedMessage, Reader } from "./reader";
import { Confidence, Joint, JOINTS } from "./rig";
import type { Bytes } from "./wire";
import { Kind, littleEndian, TICKS_PER_SECOND } from "./wire";

const SLOTS = 4096;
const Flag = {
  key: 0x01,
  cut: 0x02,
  rigid: 0x04,
  age: 0x08,
  bones: 0x10,
  confidences: 0x20,
  predicted: 0x40,
  reserved: 0x80,
} as const;

const ALL_JOINTS = 2 ** JOINTS.length - 1;
const WIDTHS = [0, 1, 2, 3, 4, 6, 10, 24];
const ROOT_STEP = 0.002;
const BONE_STEP = 0.001;
const COARSE_JOINTS = [Joint.left_hand, Joint.right_hand, Joint.left_toes, Joint.right_toes];
const ROTATION_STEPS = JOINTS.map((_, joint) => (COARSE_JOINTS.includes(joint) ? 0.036 : 0.012));
const RIGID_CONFIDENCES = Uint8Array.of(Confidence.measured);

export interface State {
  /** When it was sent. This is the number to acknowledge. */
  ticks: number;
  records: { slot: number; pose: Pose }[];
}

/** What earlier records have said of one slot. */
class Held {
  readonly root = new Int32Array(3);
  readonly rotations = new Int32Array(3 * JOINTS.length);
  bones = NO_BONES;
  confidences = NO_CONFIDENCES;
}

/** Decodes the state messages of one connection, in order. */
export class Decoder {
  private readonly slots = new Map<number, Held>();

  forget(slot: number): void {
    this.slots.delete(slot);
  }

  /** Returns null for a kind that is not state. After `MalformedMessage`, discard the decoder. */
  decode(bytes: Uint8Array): State | null {
    const reader = new Reader(bytes);
    const kind = reader.byte();
    if (kind !== Kind.state && kind !== Kind.maskedState) return null;
    const state: State = { ticks: reader.unsigned(6), records: [] };
    const count = reader.unsigned(2);
    const mask = kind === Kind.maskedState ? readJointSet(reader) : ALL_JOINTS;
    if (!(mask & 1)) throw new MalformedMessage("the mask lacks joint 0");

    let age = 0;
    for (let i = 0; i < count; i++) {
      const slot = reader.varint();
      const flags = reader.byte();
      if (flags & Flag.reserved) throw new MalformedMessage("flag 0x80 is set");
      const held = this.held(slot, flags);
      if (flags & Flag.age) age = reader.varint();
      if (flags & Flag.bones) held.bones = readBones(reader, held.bones);
      if (flags & Flag.confidences) held.confidences = readConfidences(reader);
      addTriples(reader, held, flags & Flag.rigid ? 1 : mask);
      const pose = toPose(held, flags, mask);
      pose.time = (state.ticks - age) / TICKS_PER_SECOND;
      state.records.push({ slot, pose });
    }
    if (!reader.finished) throw new MalformedMessage("bytes are left over");
    return state;
  }

  private held(slot: number, flags: number): Held {
    if (slot >= SLOTS) throw new MalformedMessage(`slot ${slot} is out of range`);
    let held = this.slots.get(slot);
    if (flags & Flag.key) {
      if (!held) this.slots.set(slot, (held = new Held()));
      held.root.fill(0);
      held.rotations.fill(0);
    }
    if (!held) throw new MalformedMessage(`the first record of slot ${slot} is not a key`);
    return held;
  }
}

export function acknowledgement(ticks: number): Bytes {
  return Uint8Array.of(Kind.acknowledgement, ...littleEndian(ticks, 6));
}

function has(joints: number, joint: number): boolean {
  return ((joints >> joint) & 1) === 1;
}

function readJointSet(reader: Reader): number {
  const joints = reader.unsigned(3);
  if (joints > ALL_JOINTS) throw new MalformedMessage("a joint is out of range");
  return joints;
}

function readBones(reader: Reader, previous: Float32Array): Float32Array<ArrayBuffer> {
  const bones = previous.slice();
  const changed = readJointSet(reader);
  for (let i = 0; i < bones.length; i++) {
    if (has(changed, Math.floor(i / 3))) bones[i] = reader.signedBits(16) * BONE_STEP;
  }
  return bones;
}

function readConfidences(reader: Reader): Uint8Array<ArrayBuffer> {
  const confidences = Uint8Array.from(JOINTS, () => reader.bits(2));
  reader.align();
  if (confidences.includes(3)) throw new MalformedMessage("a confidence is 3");
  return confidences;
}

function addTriples(reader: Reader, held: Held, mask: number): void {
  addTriple(reader, held.root, 0);
  for (let joint = 0; joint < JOINTS.length; joint++) {
    if (has(mask, joint)) addTriple(reader, held.rotations, 3 * joint);
  }
  reader.align();
}

function addTriple(reader: Reader, integers: Int32Array, start: number): void {
  const width = WIDTHS[reader.bits(3)];
  for (let i = start; i < start + 3; i++) integers[i] += reader.signedBits(width);
}

function toPose(held: Held, flags: number, mask: number): Pose {
  const pose = new Pose(flags & Flag.rigid ? 1 : JOINTS.length);
  pose.cut = (flags & Flag.cut) !== 0;
  pose.predicted = (flags & Flag.predicted) !== 0;
  pose.bones = held.bones;
  if (pose.rigid) pose.confidences = RIGID_CONFIDENCES;
  else if (mask === ALL_JOINTS) pose.confidences = held.confidences;
  else pose.confidences = held.confidences.map((c, j) => (has(mask, j) ? c : Confidence.lost));

  for (let i = 0; i < 3; i++) pose.positions[i] = held.root[i] * ROOT_STEP;
  const turns = held.rotations;
  for (let j = 0; j < pose.joints; j++) {
    const step = has(mask, j) ? ROTATION_STEPS[j] : 0;
    pose.attach(j, turns[3 * j] * step, turns[3 * j + 1] * step, turns[3 * j + 2] * step);
  }
  return pose;
}
