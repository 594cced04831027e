/** Measures a performer's bones, to fit a mannequin to them. */

import { MathUtils, Vector3 } from "three";

import { Joint, PARENTS } from "../client";

/** The mannequin as modelled, in metres. */
const MODEL = { torso: 0.51, leg: 0.83, arm: 0.55, shoulders: 0.36, hips: 0.18, foot: 0.14 };
/** Of its joints above the floor, as it stands. */
export const MODEL_HEIGHTS = { toes: 0.02, ankle: 0.08, head: 1.58 };
/** The waist's share of the way from the hip sockets to the shoulders. */
const WAIST = 0.31;

/** A point that moves with a joint. */
export interface Landmark {
  joint: number;
  offset: Vector3;
}

/**
 * Skeletons disagree on where the spine's joints lie, and some put several in one place. They do
 * agree on the limbs' sockets, so the torso is laid out from those.
 */
export interface Physique {
  /** Thickness of everything, against the model's. */
  girth: number;
  chestWidth: number;
  pelvisWidth: number;
  seat: Landmark;
  waist: Landmark;
  collar: Landmark;
  foot: { length: number; height: number };
  /** Metres above the floor, standing straight. */
  heights: { ankle: number; head: number };
}

const measured = new WeakMap<Float32Array, Physique>();

export function physiqueOf(bones: Float32Array): Physique {
  let physique = measured.get(bones);
  if (!physique) measured.set(bones, (physique = measure(bones)));
  return physique;
}

function measure(bones: Float32Array): Physique {
  const bone = (joint: number) => new Vector3().fromArray(bones, 3 * joint);
  const rest = (joint: number): Vector3 =>
    joint === Joint.hips ? new Vector3() : rest(PARENTS[joint]).add(bone(joint));
  const between = (a: number, b: number) => rest(a).lerp(rest(b), 0.5);
  const span = (a: number, b: number) => rest(a).distanceTo(rest(b));
  const landmark = (joint: number, point: Vector3) => ({
    joint,
    offset: point.clone().sub(rest(joint)),
  });

  const seat = between(Joint.left_upper_leg, Joint.right_upper_leg);
  const collar = between(Joint.left_upper_arm, Joint.right_upper_arm);
  const waist = seat.clone().lerp(collar, WAIST);
  const spine = [Joint.upper_chest, Joint.chest, Joint.spine];
  const belowWaist = spine.find((joint) => rest(joint).z <= waist.z) ?? Joint.hips;

  // A limb that was never seen may have no length, and then says nothing of size.
  const sizes = [
    seat.distanceTo(collar) / MODEL.torso,
    span(Joint.left_upper_leg, Joint.left_foot) / MODEL.leg,
    span(Joint.left_upper_arm, Joint.left_hand) / MODEL.arm,
  ].filter((size) => size > 0.1);
  const girth = sizes.length ? sizes.reduce((a, b) => a + b) / sizes.length : 1;
  const near = (size: number, low: number, high: number) =>
    MathUtils.clamp(size, low * girth, high * girth);
  const toes = bone(Joint.left_toes);
  const ankle = near((MODEL_HEIGHTS.toes * girth - toes.z) / MODEL_HEIGHTS.ankle, 0.6, 1.5);
  const shin = bone(Joint.left_foot).length();
  const leg = bone(Joint.left_lower_leg).length() + shin;
  const head = MODEL_HEIGHTS.ankle * ankle + leg + rest(Joint.head).z - seat.z;
  return {
    girth,
    chestWidth: near(
      span(Joint.left_upper_arm, Joint.right_upper_arm) / MODEL.shoulders,
      0.85,
      1.3,
    ),
    pelvisWidth: near(span(Joint.left_upper_leg, Joint.right_upper_leg) / MODEL.hips, 0.92, 1.2),
    seat: landmark(Joint.hips, seat),
    waist: landmark(belowWaist, waist),
    collar: landmark(Joint.upper_chest, collar),
    foot: {
      length: near(Math.hypot(toes.x, toes.y) / MODEL.foot, 0.7, 1.4),
      height: ankle,
    },
    heights: {
      ankle: MODEL_HEIGHTS.ankle * ankle,
      head: shin > 0 ? head : MODEL_HEIGHTS.head * girth,
    },
  };
}
