/** A mannequin's fingers, joint by joint. */

import { Matrix4, Quaternion, Vector3 } from "three";

import type { Triple } from "../client";
import type { Hand } from "../client/expressions";
import { FINGER_JOINTS } from "../client/expressions";

/** The piece that every bone of a finger is drawn with. It runs along +y. */
export const PHALANX = { length: 0.03, radius: 0.0098 };

/** A flat left hand in the T-pose, from the wrist: each finger's first joint and its bones. */
const DIGITS = [
  digit([0.016, 0.026, -0.005], [1, 1, 0], 0.0118, [0.04, 0.03, 0.022]),
  ...[0.9, 1, 0.94, 0.76].map((length, i) =>
    digit([0.029 - 0.0195 * i, 0.094, 0], [0.06 - 0.04 * i, 1, 0], 0.0094, [
      0.042 * length,
      0.027 * length,
      0.02 * length,
    ]),
  ),
];

function digit(root: Triple, way: Triple, radius: number, lengths: Triple) {
  return {
    root,
    heading: Math.atan2(-way[0], way[1]),
    thickness: radius / PHALANX.radius,
    lengths,
  };
}

/** The left and right hand of someone whose fingers are not captured. */
export const RELAXED: Hand[] = [-1, 1].map((curl) =>
  new Float32Array(3 * FINGER_JOINTS).map((_, i) => (i >= 9 && i % 3 === 0 ? 0.25 * curl : 0)),
);

const Z = new Vector3(0, 0, 1);
const [axis, at, size] = [new Vector3(), new Vector3(), new Vector3()];
const [turn, local, lie] = [new Quaternion(), new Quaternion(), new Quaternion()];
const matrix = new Matrix4();

export function fingerTurn(hand: Hand, joint: number, into: Quaternion): Quaternion {
  const angle = axis.fromArray(hand, 3 * joint).length();
  return into.setFromAxisAngle(axis.normalize(), angle);
}

/** Calls `put` for each bone of the left (0) or right (1) hand, whose palm is placed by `wrist`. */
export function placeFingers(
  hand: Hand,
  side: number,
  wrist: Matrix4,
  put: (placement: Matrix4) => void,
): void {
  DIGITS.forEach(({ root, heading, thickness, lengths }, finger) => {
    at.fromArray(root).setY(side ? -root[1] : root[1]);
    turn.identity();
    lengths.forEach((length, knuckle) => {
      turn.multiply(fingerTurn(hand, 3 * finger + knuckle, local));
      lie.setFromAxisAngle(Z, side ? Math.PI - heading : heading).premultiply(turn);
      size.set(thickness, length / PHALANX.length, thickness);
      put(matrix.compose(at, lie, size).premultiply(wrist));
      at.add(axis.set(0, length, 0).applyQuaternion(lie));
    });
  });
}
