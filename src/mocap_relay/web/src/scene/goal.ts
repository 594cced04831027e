/** A football goal. The origin is the middle of the goal line, and the net is toward +x. */

import type { BufferGeometry, MeshStandardMaterial } from "three";
import { Color, Group } from "three";

import type { Triple } from "../client";
import { box, rod, solid } from "./shapes";

export const GOAL = { halfWidth: 3.66, height: 2.44, beam: 0.12, depth: 2 };
const MESH = 0.2;
const CHEER_SECONDS = 1.5;
const [CALM, GOLD] = [new Color("#30343c"), new Color("#ffc400")];

export class Goal extends Group {
  private readonly net = solid({ color: "#c8d0de" }, ...netCords());
  private scoredAt = -Infinity;

  constructor() {
    super();
    const { halfWidth, height, beam, depth } = GOAL;
    const y = halfWidth + beam / 2;
    const frame = solid(
      { color: "#ffffff", emissive: "#555a66", roughness: 0.35 },
      box([beam, 2 * y + beam, beam], [beam / 2, 0, height + beam / 2]),
      ...[-y, y].flatMap((side) => [
        box([beam, beam, height], [beam / 2, side, height / 2]),
        rod([depth, side, 0], [depth, side, height], 0.025),
        rod([0, side, height], [depth, side, height], 0.02),
      ]),
    );
    this.net.castShadow = false;
    this.add(frame, this.net);
  }

  /** Lights the net. */
  cheer(now: number): void {
    this.scoredAt = now;
  }

  update(now: number): void {
    const left = Math.max(0, 1 - (now - this.scoredAt) / CHEER_SECONDS);
    (this.net.material as MeshStandardMaterial).emissive.lerpColors(CALM, GOLD, left);
  }
}

function netCords(): BufferGeometry[] {
  const { halfWidth: y, height, beam, depth } = GOAL;
  const across = (from: number, to: number) => {
    const gaps = Math.round((to - from) / MESH);
    return Array.from({ length: gaps + 1 }, (_, i) => from + ((to - from) * i) / gaps);
  };
  const cord = (...knots: Triple[]) => knots.slice(1).map((to, i) => rod(knots[i], to, 0.006, 3));
  return [
    ...across(-y, y).map((at) => cord([beam, at, height], [depth, at, height], [depth, at, 0])),
    ...across(0, height).map((z) =>
      cord([beam, -y, z], [depth, -y, z], [depth, y, z], [beam, y, z]),
    ),
    ...across(beam, depth).map((x) => cord([x, -y, 0], [x, -y, height], [x, y, height], [x, y, 0])),
  ].flat();
}
