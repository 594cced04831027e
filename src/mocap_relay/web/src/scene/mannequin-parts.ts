/** The pieces of a mannequin 1.75 m tall. Each starts at its joint, and its front is +x. */

import type { BufferGeometry } from "three";
import { CapsuleGeometry } from "three";

import type { Triple } from "../client";
import { PHALANX } from "./fingers";
import { ellipsoid, loft, merge, rod, shaded } from "./shapes";

/** Pieces that run along +z between two points, and the length that each is modelled at. */
export const LENGTHS = {
  pelvis: 0.16,
  belly: 0.16,
  chest: 0.35,
  neck: 0.15,
  upperArm: 0.29,
  forearm: 0.26,
  thigh: 0.42,
  shin: 0.41,
};

export type Stretched = keyof typeof LENGTHS;
/** A hand is one piece, unless its fingers are captured: then it is a palm and their bones. */
type HandPart = `${"left" | "right"}${"Hand" | "Palm"}` | "phalanx";
export type Part = Stretched | HandPart | "head" | "foot" | "toes";

/** Metres from the wrist to the end of a palm, and of a mitten that stands for the fingers too. */
const [KNUCKLES, MITTEN] = [0.104, 0.17];

const shell = (...pieces: BufferGeometry[]) => shaded(1, ...pieces);
const dark = (...pieces: BufferGeometry[]) => shaded(0.045, ...pieces);

export function modelParts(detail: number): Record<Part, BufferGeometry> {
  const ball = (radius: number) => ellipsoid([0, 0, 0], [radius, radius, radius], 0.7 * detail);
  return {
    pelvis: shell(
      loft([
        [-0.085, 0.02, 0.012], [-0.07, 0.06, 0.035, -0.005], [-0.02, 0.098, 0.085, -0.012],
        [0.04, 0.108, 0.148, -0.01], [0.085, 0.1, 0.152, -0.003], [0.125, 0.09, 0.134],
        [0.135, 0.07, 0.11],
      ], detail, 0.15),
    ),
    belly: dark(
      loft([
        [-0.11, 0.05, 0.08], [-0.06, 0.084, 0.12], [0.01, 0.086, 0.119], [0.08, 0.088, 0.122],
        [0.14, 0.06, 0.09],
      ], detail, 0.15),
    ),
    chest: merge(
      shell(
        loft([
          [0.035, 0.07, 0.1], [0.048, 0.095, 0.128, 0.002], [0.12, 0.106, 0.142, 0.006],
          [0.22, 0.12, 0.162, 0.012], [0.3, 0.108, 0.168, 0.006], [0.36, 0.078, 0.155, -0.004],
          [0.395, 0.055, 0.09, -0.008], [0.412, 0.03, 0.04, -0.008],
        ], detail, 0.2),
      ),
      dark(ellipsoid([0.121, 0, 0.25], [0.012, 0.026, 0.026], 0.6 * detail)),
    ),
    neck: dark(loft([[0, 0.056, 0.06], [0.08, 0.043, 0.043], [0.18, 0.046, 0.044]], detail)),
    head: merge(
      shell(
        loft([
          [-0.052, 0.012, 0.012, 0.062], [-0.038, 0.042, 0.038, 0.046], [0.005, 0.076, 0.062, 0.024],
          [0.07, 0.099, 0.078, 0.01], [0.125, 0.092, 0.075, 0.005], [0.163, 0.058, 0.048, 0.002],
          [0.178, 0.008, 0.007],
        ], detail),
      ),
      shaded(0.008, ellipsoid([0.068, 0, 0.054], [0.056, 0.062, 0.079], Math.max(0.4, detail))),
    ),
    upperArm: merge(
      dark(ball(0.052)),
      shell(
        loft([
          [-0.025, 0.02, 0.02], [-0.005, 0.052, 0.05], [0.05, 0.058, 0.055], [0.12, 0.051, 0.048],
          [0.19, 0.047, 0.044], [0.255, 0.038, 0.037], [0.268, 0.026, 0.026],
        ], detail),
      ),
    ),
    forearm: merge(
      dark(ball(0.038)),
      shell(
        loft([
          [0.016, 0.026, 0.026], [0.03, 0.039, 0.037], [0.085, 0.044, 0.04], [0.17, 0.034, 0.029],
          [0.235, 0.028, 0.022], [0.246, 0.018, 0.014],
        ], detail),
      ),
    ),
    leftHand: merge(dark(ball(0.024)), shell(...hand(1, detail))),
    rightHand: merge(dark(ball(0.024)), shell(...hand(-1, detail))),
    leftPalm: merge(dark(ball(0.024)), shell(palm(1, KNUCKLES, detail))),
    rightPalm: merge(dark(ball(0.024)), shell(palm(-1, KNUCKLES, detail))),
    phalanx: shell(
      new CapsuleGeometry(PHALANX.radius, PHALANX.length, Math.ceil(3 * detail), detail < 1 ? 5 : 10)
        .translate(0, PHALANX.length / 2, 0),
    ),
    thigh: merge(
      dark(ball(0.072)),
      shell(
        loft([
          [0.012, 0.055, 0.05], [0.04, 0.083, 0.076], [0.13, 0.086, 0.078, 0.005],
          [0.27, 0.07, 0.064, 0.006], [0.375, 0.054, 0.052], [0.392, 0.036, 0.036],
        ], detail),
      ),
    ),
    shin: merge(
      dark(ball(0.051)),
      shell(
        loft([
          [0.02, 0.036, 0.036], [0.038, 0.052, 0.05], [0.13, 0.062, 0.056, -0.011],
          [0.26, 0.043, 0.04, -0.005], [0.372, 0.033, 0.03], [0.388, 0.022, 0.02],
        ], detail),
      ),
    ),
    // Lofted from heel to toe and then laid flat, so a ring's `forward` is how far down it lies.
    foot: merge(
      dark(ball(0.033)),
      shell(
        loft([
          [-0.068, 0.012, 0.012, 0.056], [-0.052, 0.029, 0.03, 0.05], [0, 0.036, 0.037, 0.044],
          [0.05, 0.034, 0.041, 0.046], [0.12, 0.022, 0.047, 0.058], [0.14, 0.016, 0.04, 0.06],
        ], detail, 0.3).rotateY(Math.PI / 2),
      ),
    ),
    toes: shell(
      loft([
        [-0.012, 0.014, 0.038], [0.005, 0.02, 0.047], [0.042, 0.016, 0.04, 0.003],
        [0.066, 0.006, 0.016, 0.008],
      ], detail, 0.3).rotateY(Math.PI / 2),
    ),
  };
}

function palm(side: 1 | -1, end: number, detail: number): BufferGeometry {
  return loft(
    [[0.012, 0.018, 0.011], [0.035, 0.036, 0.017], [end - 0.018, 0.042, 0.015], [end, 0.036, 0.008]],
    detail,
    0.3,
  ).rotateX((-side * Math.PI) / 2);
}

/** A relaxed hand as it lies in a T-pose: along +y (left) or -y, palm down, thumb forward. */
function hand(side: 1 | -1, detail: number): BufferGeometry[] {
  if (detail < 0.5) return [palm(side, MITTEN, detail)];

  const digit = (radius: number, ...points: Triple[]) => {
    const knuckles = points.map(([x, y, z]): Triple => [x, side * y, z]);
    return knuckles.slice(1).flatMap((knuckle, i) => [
      rod(knuckles[i], knuckle, radius),
      ellipsoid(knuckle, [radius, radius, radius], 0),
    ]);
  };
  const fingers = [0.9, 1, 0.94, 0.76].flatMap((length, i) => {
    const x = 0.029 - 0.0195 * i;
    const reach = (metres: number) => 0.09 + metres * length;
    return digit(0.0098, [x, 0.09, 0], [1.1 * x, reach(0.05), -0.006], [1.16 * x, reach(0.088), -0.024]);
  });
  const thumb = digit(0.0115, [0.018, 0.032, -0.004], [0.054, 0.066, -0.016], [0.066, 0.1, -0.026]);
  return [palm(side, KNUCKLES, detail), ...fingers, ...thumb];
}
