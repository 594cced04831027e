/**
 * Poses a model's skeleton as a performer's. Each bone's rest rotation in the world, once its limb
 * has been straightened into a T-pose, stands for the rig's identity.
 */

import type { Object3D } from "three";
import { Group, Matrix4, Quaternion, Vector3 } from "three";

import type { Pose } from "../client";
import { Confidence, Joint, JOINTS, PARENTS } from "../client";
import type { Hands } from "../client/expressions";
import { FINGER_JOINTS } from "../client/expressions";
import { fingerTurn, RELAXED } from "./fingers";
import type { Humanoid } from "./humanoid";
import { fingerJoint, lineage, SIDES } from "./humanoid";
import { physiqueOf } from "./physique";

const WRISTS = SIDES.map((side) => Joint[`${side}_hand`]);
const SOCKETS = SIDES.map((side) => Joint[`${side}_upper_leg`]);
const ANKLES = SIDES.map((side) => Joint[`${side}_foot`]);
const ALL_PARENTS: number[] = [
  ...PARENTS,
  ...WRISTS.flatMap((wrist, side) =>
    Array.from({ length: FINGER_JOINTS }, (_, i) => (i % 3 ? fingerJoint(side, 0, i - 1) : wrist)),
  ),
];

/** For each bone that a T-pose holds straight: the joint at its end, and the way to it. */
const STRAIGHT = new Map(
  SIDES.flatMap((side, index) => {
    const [out, down] = [new Vector3(0, index ? -1 : 1, 0), new Vector3(0, 0, -1)];
    const knuckles = [1, 2, 3, 4].flatMap((finger) =>
      [0, 1].map((k) => fingerJoint(index, finger, k)),
    );
    const along = (way: Vector3, ...joints: number[]) =>
      joints.map((joint) => [joint, { end: joint + 1, way }] as const);
    return [
      ...along(out, Joint[`${side}_upper_arm`], Joint[`${side}_lower_arm`], ...knuckles),
      ...along(down, Joint[`${side}_upper_leg`], Joint[`${side}_lower_leg`]),
      [WRISTS[index], { end: fingerJoint(index, 2), way: out }] as const,
    ];
  }),
);

/** A bone's own rotation is `before * (its joint's turn from its anchor's) * after`. */
interface Link {
  bone: Object3D;
  joint: number;
  /** The nearest joint above that the model has, or -1. */
  anchor: number;
  before: Quaternion;
  after: Quaternion;
}

const turns = ALL_PARENTS.map(() => new Quaternion());
const [aim, point, shift] = [new Quaternion(), new Vector3(), new Vector3()];
const NO_TURN = new Quaternion();

/** Until it is first posed it stands at rest, z up and facing +x, at the file's own scale. */
export class Puppet extends Group {
  /** From the file's axes to ours. */
  readonly upright = new Group();
  /** Each joint's place at rest. */
  readonly rest: (Vector3 | undefined)[];
  private readonly links: Link[] = [];
  /** Heights of the ankles and of the head joint above the floor, in the file's units. */
  private heights = { ankle: 0, head: 1 };

  constructor(
    scene: Object3D,
    readonly bones: Humanoid,
  ) {
    super();
    this.add(this.upright.add(scene));
    const places = () => Array.from(bones, (bone) => bone?.getWorldPosition(new Vector3()));
    this.upright.quaternion.copy(uprightTurn(places() as Vector3[]));
    this.rest = places();
    const straightened: Quaternion[] = [];
    bones.forEach((bone, joint) => bone && this.link(bone, joint, straightened));
    this.updateMatrixWorld(true);
  }

  /** Takes the height of its soles at rest, and how much to count above its head joint. */
  setHeight(floor: number, surplus: number): void {
    const z = (joint: number) => this.rest[joint]!.z;
    const bone = (joint: number) => this.rest[joint]!.distanceTo(this.rest[joint + 1]!);
    const ankle = z(ANKLES[0]) - floor;
    const leg = bone(SOCKETS[0]) + bone(SOCKETS[0] + 1);
    this.heights = { ankle, head: ankle + leg + z(Joint.head) - z(SOCKETS[0]) + surplus };
  }

  /** Takes a pose, at the size that brings its head to the performer's. */
  strike(pose: Pose, hands: Hands): void {
    readTurns(pose, hands);
    for (const { bone, joint, anchor, before, after } of this.links) {
      bone.quaternion
        .copy(turns[anchor] ?? NO_TURN)
        .invert()
        .premultiply(before)
        .multiply(turns[joint])
        .multiply(after);
    }
    const { heights } = physiqueOf(pose.bones);
    this.scale.setScalar(heights.head / this.heights.head);

    const theirs = (joint: number) => point.fromArray(pose.positions, 3 * joint);
    const ours = (joint: number) => this.bones[joint]!.getWorldPosition(point);
    shift.setScalar(0);
    for (const joint of SOCKETS) {
      shift.addScaledVector(theirs(joint), 0.5).addScaledVector(ours(joint), -0.5);
    }
    // Its legs may be longer or shorter, so it is the lower foot that sets its height.
    if (ANKLES.every((joint) => pose.confidences[joint] !== Confidence.lost)) {
      const lowest = (at: typeof ours) => Math.min(...ANKLES.map((joint) => at(joint).z));
      shift.z = lowest(theirs) - heights.ankle - (lowest(ours) - this.heights.ankle * this.scale.z);
    }
    this.position.add(shift);
  }

  private link(bone: Object3D, joint: number, straightened: Quaternion[]): void {
    let anchor = ALL_PARENTS[joint];
    while (anchor >= 0 && !this.bones[anchor]) anchor = ALL_PARENTS[anchor];
    if (anchor >= 0) this.hang(bone, this.bones[anchor]!);

    const inherited = straightened[anchor] ?? NO_TURN;
    // A foot stands flat at rest, however its leg leans.
    const fix = (straightened[joint] = (ANKLES.includes(joint) ? NO_TURN : inherited).clone());
    const straight = STRAIGHT.get(joint);
    const end = straight && this.rest[straight.end];
    if (end) {
      point.subVectors(end, this.rest[joint]!).applyQuaternion(fix).normalize();
      fix.premultiply(aim.setFromUnitVectors(point, straight.way));
    }
    const before = bone
      .parent!.getWorldQuaternion(new Quaternion())
      .premultiply(inherited)
      .invert();
    const after = bone.getWorldQuaternion(new Quaternion()).premultiply(fix);
    this.links.push({ bone, joint, anchor, before, after });
  }

  /** Rigs made for inverse kinematics hang feet from the root, and some hang legs from the spine. */
  private hang(bone: Object3D, anchor: Object3D): void {
    if (lineage(anchor).includes(bone))
      throw new Error(`its ${bone.name} is above its ${anchor.name}`);
    const above = lineage(bone.parent).filter((node) => this.bones.includes(node));
    if (above.pop() !== anchor) anchor.attach(bone);
  }
}

/** Up is the file's axis that is nearest to the body's, and left is across the hips and shoulders. */
function uprightTurn(at: Vector3[]): Quaternion {
  const rise = at[Joint.head].clone().sub(at[Joint.hips]).toArray();
  const sizes = rise.map(Math.abs);
  const axis = sizes.indexOf(Math.max(...sizes));
  const up = new Vector3().setComponent(axis, Math.sign(rise[axis]));
  const left = new Vector3()
    .subVectors(at[Joint.left_upper_leg], at[Joint.right_upper_leg])
    .add(at[Joint.left_upper_arm])
    .sub(at[Joint.right_upper_arm])
    .setComponent(axis, 0)
    .normalize();
  const forward = left.clone().cross(up);
  if (!(forward.length() > 0.5)) throw new Error("its skeleton has no height or no width");
  return new Quaternion()
    .setFromRotationMatrix(new Matrix4().makeBasis(forward, left, up))
    .invert();
}

/** Sets `turns` to each joint's rotation in the world. */
function readTurns(pose: Pose, hands: Hands): void {
  for (let joint = 0; joint < JOINTS.length; joint++) {
    turns[joint].fromArray(pose.rotations, 4 * joint);
    const straight = STRAIGHT.get(joint);
    if (!straight || straight.end >= JOINTS.length) continue;
    // A performer's own limbs are never quite along the axes.
    point.fromArray(pose.bones, 3 * straight.end).normalize();
    if (point.lengthSq() > 0) turns[joint].multiply(aim.setFromUnitVectors(straight.way, point));
  }
  hands.forEach((hand, side) => {
    for (let i = 0; i < FINGER_JOINTS; i++) {
      const joint = fingerJoint(side, 0, i);
      fingerTurn(hand ?? RELAXED[side], i, turns[joint]).premultiply(turns[ALL_PARENTS[joint]]);
    }
  });
}
