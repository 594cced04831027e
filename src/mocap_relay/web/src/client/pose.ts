import { JOINTS, PARENTS } from "./rig";

/** A body, or with one joint an object, in the world frame: metres, z up, quaternions xyzw. */
export class Pose {
  /** Capture time in seconds, on the gateway's clock. */
  time = 0;
  readonly positions: Float32Array;
  readonly rotations: Float32Array;
  /** One `Confidence` for each joint. Shared between poses: never write to it. */
  confidences: Uint8Array = NO_CONFIDENCES;
  /** Each joint's offset in its parent's frame. The same array until a bone changes. */
  bones: Float32Array = NO_BONES;
  /** The source jumped: do not interpolate into this pose. */
  cut = false;
  /** Frames before this one were left out as predictable. */
  predicted = false;

  constructor(readonly joints: number) {
    this.positions = new Float32Array(3 * joints);
    this.rotations = new Float32Array(4 * joints);
  }

  get rigid(): boolean {
    return this.joints === 1;
  }

  /** Becomes the straight line from `older` (0) to `newer` (1), carried on beyond 1. */
  blend(older: Pose, newer: Pose, fraction: number): this {
    for (let i = 0; i < this.positions.length; i++) {
      this.positions[i] = older.positions[i] + (newer.positions[i] - older.positions[i]) * fraction;
    }
    const a = older.rotations;
    const b = newer.rotations;
    for (let i = 0; i < this.rotations.length; i += 4) {
      const dot = a[i] * b[i] + a[i + 1] * b[i + 1] + a[i + 2] * b[i + 2] + a[i + 3] * b[i + 3];
      const weight = dot < 0 ? fraction - 1 : 1 - fraction;
      const x = a[i] * weight + b[i] * fraction;
      const y = a[i + 1] * weight + b[i + 1] * fraction;
      const z = a[i + 2] * weight + b[i + 2] * fraction;
      const w = a[i + 3] * weight + b[i + 3] * fraction;
      const length = Math.sqrt(x * x + y * y + z * z + w * w);
      this.rotations[i] = x / length;
      this.rotations[i + 1] = y / length;
      this.rotations[i + 2] = z / length;
      this.rotations[i + 3] = w / length;
    }
    this.time = older.time + (newer.time - older.time) * fraction;
    this.confidences = newer.confidences;
    this.bones = newer.bones;
    return this;
  }

  /** Turns a joint by a rotation vector from its parent, and puts it at the end of its bone. */
  attach(joint: number, rx: number, ry: number, rz: number): void {
    const { positions, rotations, bones } = this;
    const angle = Math.sqrt(rx * rx + ry * ry + rz * rz);
    const scale = angle > 0 ? Math.sin(angle / 2) / angle : 0;
    const lx = rx * scale;
    const ly = ry * scale;
    const lz = rz * scale;
    const lw = Math.cos(angle / 2);
    const parent = PARENTS[joint];
    if (parent < 0) {
      rotations.set([lx, ly, lz, lw]);
      return;
    }
    const x = rotations[4 * parent];
    const y = rotations[4 * parent + 1];
    const z = rotations[4 * parent + 2];
    const w = rotations[4 * parent + 3];
    rotations[4 * joint] = w * lx + x * lw + y * lz - z * ly;
    rotations[4 * joint + 1] = w * ly - x * lz + y * lw + z * lx;
    rotations[4 * joint + 2] = w * lz + x * ly - y * lx + z * lw;
    rotations[4 * joint + 3] = w * lw - x * lx - y * ly - z * lz;

    const bx = bones[3 * joint];
    const by = bones[3 * joint + 1];
    const bz = bones[3 * joint + 2];
    const tx = 2 * (y * bz - z * by);
    const ty = 2 * (z * bx - x * bz);
    const tz = 2 * (x * by - y * bx);
    positions[3 * joint] = positions[3 * parent] + bx + w * tx + y * tz - z * ty;
    positions[3 * joint + 1] = positions[3 * parent + 1] + by + w * ty + z * tx - x * tz;
    positions[3 * joint + 2] = positions[3 * parent + 2] + bz + w * tz + x * ty - y * tx;
  }
}

export const NO_BONES = new Float32Array(3 * JOINTS.length);
export const NO_CONFIDENCES = new Uint8Array(JOINTS.length);
