/** Every performer's body, in one draw call for each kind of part. */

import type { BufferGeometry, Color } from "three";
import { Group, Matrix4, MeshStandardMaterial, Quaternion, Vector3 } from "three";

import type { Pose } from "../client";
import { Confidence, Joint, JOINTS } from "../client";
import type { Hands } from "../client/expressions";
import { Batch } from "./batch";
import { placeFingers } from "./fingers";
import type { Part, Stretched } from "./mannequin-parts";
import { LENGTHS, modelParts } from "./mannequin-parts";
import type { Landmark, Physique } from "./physique";
import { physiqueOf } from "./physique";

export interface Body {
  pose: Pose;
  colour: Color;
  hands?: Hands;
  /** For the viewer's own body, seen from inside it. */
  headless?: boolean;
}

/** How many bodies can be drawn in full detail. */
export const CLOSE_UP = 12;

/** The detail to model at, for up to this many bodies. */
const DETAILS = [
  { bodies: CLOSE_UP, detail: 1 },
  { bodies: 60, detail: 0.5 },
  { bodies: Infinity, detail: 0.25 },
];

const SIDES = (["left", "right"] as const).map((side, index) => ({
  index,
  hand: `${side}Hand` as const,
  palm: `${side}Palm` as const,
  shoulder: Joint[`${side}_upper_arm`],
  elbow: Joint[`${side}_lower_arm`],
  wrist: Joint[`${side}_hand`],
  hip: Joint[`${side}_upper_leg`],
  knee: Joint[`${side}_lower_leg`],
  ankle: Joint[`${side}_foot`],
  toes: Joint[`${side}_toes`],
}));

const UP = new Vector3(0, 0, 1);
// Scratch space, because a frame places thousands of parts.
const at = JOINTS.map(() => new Vector3());
const turn = JOINTS.map(() => new Quaternion());
const [seat, waist, collar, x, y, z, size] = Array.from({ length: 7 }, () => new Vector3());
const blended = new Quaternion();
const matrix = new Matrix4();

export class Mannequins extends Group {
  private readonly models = new Map<number, Record<Part, BufferGeometry>>();
  private readonly batches: Record<Part, Batch>;

  constructor() {
    super();
    const material = new MeshStandardMaterial({
      vertexColors: true,
      roughness: 0.38,
      metalness: 0.05,
    });
    const parts = Object.entries(this.model(DETAILS.at(-1)!.detail));
    this.batches = Object.fromEntries(
      parts.map(([part, geometry]) => [part, new Batch(this, geometry, material)]),
    ) as Record<Part, Batch>;
  }

  /** `onHead` is given the placement of each head that is drawn. The matrix is reused. */
  update<T extends Body>(
    bodies: T[],
    mostDetail: number,
    onHead?: (body: T, placement: Matrix4) => void,
  ): void {
    const { detail } = DETAILS.find((level) => bodies.length <= level.bodies)!;
    for (const [part, geometry] of Object.entries(this.model(Math.min(detail, mostDetail)))) {
      this.batches[part as Part].clear(geometry);
    }
    for (const body of bodies) {
      const put = (part: Part, placement: Matrix4) => {
        if (body.headless && (part === "head" || part === "neck")) return;
        this.batches[part].add(placement, body.colour);
        if (part === "head") onHead?.(body, placement);
      };
      placeParts(body.pose, put, body.hands);
    }
  }

  private model(detail: number): Record<Part, BufferGeometry> {
    if (!this.models.has(detail)) this.models.set(detail, modelParts(detail));
    return this.models.get(detail)!;
  }
}

/** Calls `put` for each part whose joints are not lost. The matrix is reused. */
export function placeParts(
  pose: Pose,
  put: (part: Part, placement: Matrix4) => void,
  hands?: Hands,
): void {
  for (let joint = 0; joint < JOINTS.length; joint++) {
    at[joint].fromArray(pose.positions, 3 * joint);
    turn[joint].fromArray(pose.rotations, 4 * joint);
  }
  const physique = physiqueOf(pose.bones);
  const { girth, foot } = physique;
  const seen = (joint: number) => pose.confidences[joint] !== Confidence.lost;
  const stretch = (
    part: Stretched,
    from: Vector3,
    to: Vector3,
    facing: Quaternion,
    width = girth,
  ) => {
    if (span(from, to, facing, size.set(girth, width, 1 / LENGTHS[part]))) put(part, matrix);
  };
  const limb = (part: Stretched, from: number, to: number) => {
    if (seen(from) && seen(to)) stretch(part, at[from], at[to], turn[from]);
  };
  const extremity = (part: Part, joint: number) => {
    if (seen(joint)) put(part, matrix.compose(at[joint], turn[joint], size.setScalar(girth)));
  };

  locateTorso(physique);
  if (seen(Joint.hips)) stretch("pelvis", seat, waist, turn[Joint.hips], physique.pelvisWidth);
  if (seen(Joint.upper_chest)) {
    const middle = blended.slerpQuaternions(turn[Joint.hips], turn[Joint.upper_chest], 0.5);
    const ribs = seat.lerpVectors(waist, collar, LENGTHS.belly / LENGTHS.chest);
    stretch("belly", waist, ribs, middle, Math.min(physique.pelvisWidth, physique.chestWidth));
    stretch("chest", waist, collar, turn[Joint.upper_chest], physique.chestWidth);
    if (seen(Joint.head)) stretch("neck", collar, at[Joint.head], turn[Joint.neck]);
  }
  extremity("head", Joint.head);

  for (const side of SIDES) {
    limb("upperArm", side.shoulder, side.elbow);
    limb("forearm", side.elbow, side.wrist);
    const fingers = seen(side.wrist) && hands?.[side.index];
    extremity(fingers ? side.palm : side.hand, side.wrist);
    if (fingers) placeFingers(fingers, side.index, matrix, (bone) => put("phalanx", bone));
    limb("thigh", side.hip, side.knee);
    limb("shin", side.knee, side.ankle);
    if (!seen(side.ankle)) continue;
    const splay = Math.atan2(pose.bones[3 * side.toes + 1], pose.bones[3 * side.toes]);
    blended.setFromAxisAngle(UP, splay).premultiply(turn[side.ankle]);
    put("foot", matrix.compose(at[side.ankle], blended, size.set(foot.length, girth, foot.height)));
    extremity("toes", side.toes);
  }
}

function locateTorso(physique: Physique): void {
  const locate = (point: Vector3, { joint, offset }: Landmark) =>
    point.copy(offset).applyQuaternion(turn[joint]).add(at[joint]);
  locate(seat, physique.seat);
  locate(waist, physique.waist);
  locate(collar, physique.collar);
}

/** Sets `matrix` to take +z along a bone, and +x toward `facing`'s front. False if it has no length. */
function span(from: Vector3, to: Vector3, facing: Quaternion, scale: Vector3): boolean {
  z.subVectors(to, from);
  y.crossVectors(z, x.set(1, 0, 0).applyQuaternion(facing));
  if (y.lengthSq() < 1e-8) return false;
  x.crossVectors(y.normalize(), z).normalize();
  matrix.makeBasis(x, y, z).scale(scale).setPosition(from);
  return true;
}
