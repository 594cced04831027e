/** A 16-foot boxing ring, about its centre. Its canvas is level with the boxers' own floors. */

import { Group, RingGeometry } from "three";
import { RoundedBoxGeometry } from "three/addons/geometries/RoundedBoxGeometry.js";

import type { Triple } from "../client";
import { box, rod, solid } from "./shapes";

export const ROPES = { half: 2.45, heights: [0.46, 0.76, 1.07, 1.37] };
const CORNERS = ["#e5323f", "#e8edf5", "#2f6df0", "#e8edf5"];
const APRON = 0.5;
const POST = { out: 0.3, height: 1.47 };

export class BoxingRing extends Group {
  constructor() {
    super();
    const { half, heights } = ROPES;
    const signs = [
      [-1, 1],
      [1, 1],
      [1, -1],
      [-1, -1],
    ];
    const corner = (i: number, z: number, out = 0): Triple => [
      signs[i % 4][0] * (half + out),
      signs[i % 4][1] * (half + out),
      z,
    ];
    const sides = [0, 1, 2, 3];
    const width = 2 * (half + APRON);
    const mats = [
      solid({ color: "#18233f", roughness: 0.9 }, box([width, width, 0.008], [0, 0, 0])),
      solid({ color: "#9fb0cb", roughness: 0.9 }, box([2 * half, 2 * half, 0.016], [0, 0, 0])),
      solid({ color: "#6f83a8" }, new RingGeometry(1, 1.1, 64).translate(0, 0, 0.012)),
    ];
    mats.forEach((mat, layer) => {
      [mat.castShadow, mat.receiveShadow] = [false, true];
      // Millimetres apart, they would flicker from afar.
      Object.assign(mat.material, { polygonOffset: true, polygonOffsetUnits: -4 * (layer + 1) });
    });
    const ropes = solid(
      { color: "#f4f6fa", emissive: "#3a3f4a", roughness: 0.6 },
      ...sides.flatMap((i) => heights.map((z) => rod(corner(i, z), corner(i + 1, z), 0.014, 8))),
    );
    const steel = solid(
      { color: "#9aa6ba", roughness: 0.4, metalness: 0.3 },
      ...sides.flatMap((i) => [
        box([0.09, 0.09, POST.height], corner(i, POST.height / 2, POST.out)),
        ...heights.map((z) => rod(corner(i, z), corner(i, z, POST.out), 0.012)),
      ]),
    );
    const pads = CORNERS.map((color, i) =>
      solid(
        { color, roughness: 0.55 },
        new RoundedBoxGeometry(0.2, 0.2, 1.15, 2, 0.06).translate(...corner(i, 0.92)),
      ),
    );
    this.add(...mats, ropes, steel, ...pads);
  }
}
