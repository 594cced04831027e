/** From the poses of VR devices and cameras to those of the rig's joints, as the headset driver does. */

import { Matrix4, Quaternion, Vector3 } from "three";

export const FORWARD = new Vector3(1, 0, 0);
export const LEFT = new Vector3(0, 1, 0);
export const UP = new Vector3(0, 0, 1);

export type Side = "left" | "right";
export const SIDES = ["left", "right"] as const;
export const SIGN = { left: 1, right: -1 };

/** Of the head joint of the rig's standard person, in metres. */
export const STANDING_HEIGHT = 1.58;

/** Turns the axes of WebXR and of a camera (x right, y up, -z forward) into the rig's. */
export const XR_AXES = new Quaternion().setFromRotationMatrix(
  new Matrix4().makeBasis(LEFT.clone().negate(), UP, FORWARD.clone().negate()),
);

/** Metres. */
export const EYES_TO_HEAD = new Vector3(-0.1, 0, -0.06);
const GRIP_TO_WRIST = { back: 0.02, out: 0.035, up: 0.06 };

/** A pose in the rig's axes: x forward, y left, z up. */
export interface Frame {
  position: Vector3;
  rotation: Quaternion;
}

export function about(axis: Vector3, radians: number): Quaternion {
  return new Quaternion().setFromAxisAngle(axis, radians);
}

/** The pose that is `position` and `rotation` as seen from `outer`. */
export function within(outer: Frame, position: Vector3, rotation = new Quaternion()): Frame {
  return {
    position: position.clone().applyQuaternion(outer.rotation).add(outer.position),
    rotation: outer.rotation.clone().multiply(rotation),
  };
}

/** The inverse of `within`. */
export function seenFrom(outer: Frame, { position, rotation }: Frame): Frame {
  const back = outer.rotation.clone().invert();
  return {
    position: position.clone().sub(outer.position).applyQuaternion(back),
    rotation: back.multiply(rotation),
  };
}

export function forwardOf({ rotation }: Frame): Vector3 {
  return FORWARD.clone().applyQuaternion(rotation);
}

export function yawOf(frame: Frame): number {
  const { x, y } = forwardOf(frame);
  return Math.atan2(y, x);
}

type Point = { x: number; y: number; z: number };

export function fromXr({ x, y, z }: Point, turn: Point & { w: number }): Frame {
  return {
    position: new Vector3(-z, -x, y),
    rotation: new Quaternion(-turn.z, -turn.x, turn.y, turn.w),
  };
}

export function headOf(eyes: Frame): Frame {
  return within(eyes, EYES_TO_HEAD);
}

/** A grip points from the little finger to the thumb, and its top is toward the arm. */
export function wristOfGrip(grip: Frame, side: Side): Frame {
  const { back, out, up } = GRIP_TO_WRIST;
  const roll = about(FORWARD, (-SIGN[side] * Math.PI) / 2);
  return within(grip, new Vector3(-back, SIGN[side] * out, up), roll);
}

/** A tracked hand's wrist points along the fingers, with the palm down. */
export function wristOfHand(wrist: Frame, side: Side): Frame {
  return within(wrist, new Vector3(), about(UP, (-SIGN[side] * Math.PI) / 2));
}
