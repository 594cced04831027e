/** The board, ring, net and their stand, in the court's frame. */

import type { BufferGeometry } from "three";
import { Group, Mesh, MeshBasicMaterial, TorusGeometry } from "three";
import { RoundedBoxGeometry } from "three/addons/geometries/RoundedBoxGeometry.js";

import type { Triple } from "../client";
import { BOARD, COURT, RING, TARGET } from "./fiba";
import { box, merge, rod, solid } from "./shapes";

const NET_LOOPS = 12;
/** The net's radius at each row of knots, against the ring's. */
const NET_PROFILE = [1, 0.82, 0.66, 0.56, 0.52, 0.52];
const CHEER_SECONDS = 1.2;

export class Hoop extends Group {
  private readonly net = solid({ color: "#f4f6fa", emissive: "#555a66" }, ...netCords());
  private readonly lamp = new Mesh(
    merge(
      ...frame(BOARD.x + 0.02, BOARD.bottom - 0.03, BOARD.width + 0.06, BOARD.height + 0.06, 0.03),
    ),
    new MeshBasicMaterial({ color: "#ffd84d", transparent: true, toneMapped: false }),
  );
  private scoredAt = -Infinity;

  constructor() {
    super();
    const back = BOARD.x + BOARD.thickness;
    const ringZ = RING.height - RING.tube;
    const ringRadius = RING.innerRadius + RING.tube;
    const post = COURT.endLine + 2.2;

    const glass = solid(
      { color: "#a9cdf5", transparent: true, opacity: 0.16, roughness: 0.15, depthWrite: false },
      box(
        [BOARD.thickness, BOARD.width, BOARD.height],
        [back - BOARD.thickness / 2, 0, BOARD.bottom + BOARD.height / 2],
      ),
    );
    glass.castShadow = false;
    const lines = solid(
      { color: "#ffffff", emissive: "#70757f" },
      ...frame(BOARD.x, BOARD.bottom, BOARD.width, BOARD.height, COURT.line),
      ...frame(BOARD.x, RING.height - COURT.line, TARGET.width, TARGET.height, COURT.line),
    );
    const ring = solid(
      { color: "#ff5216", emissive: "#7a1c00", roughness: 0.35 },
      new TorusGeometry(ringRadius, RING.tube, 8, 48).translate(0, 0, ringZ),
      box([BOARD.x - ringRadius, 0.12, 0.02], [(BOARD.x + ringRadius) / 2, 0, ringZ]),
      box([0.02, 0.16, 0.14], [BOARD.x - 0.012, 0, ringZ - 0.06]),
      ...[-1, 1].map((side) =>
        rod([BOARD.x, 0.06 * side, ringZ - 0.12], [0.1, 0.21 * side, ringZ], 0.007),
      ),
    );
    const steel = solid(
      { color: "#9aa6ba", roughness: 0.4, metalness: 0.3 },
      rod([post + 0.2, 0, 0.5], [post - 0.35, 0, 3.08], 0.11, 12),
      box([post - 0.15 - back, 0.14, 0.18], [(post - 0.15 + back) / 2, 0, 3.04]),
      rod([post + 1.2, 0, 0.6], [post - 0.25, 0, 2.9], 0.04, 8),
      ...[-1, 1].map((side) =>
        rod([back + 1.4, 0, 3.1], [back, 0.86 * side, BOARD.bottom + BOARD.height - 0.04], 0.018),
      ),
    );
    const padding = solid(
      { color: "#24457e", roughness: 0.7 },
      new RoundedBoxGeometry(1.6, 1.05, 0.75, 3, 0.07).translate(post + 0.65, 0, 0.375),
      new RoundedBoxGeometry(0.42, 0.6, 1.9, 3, 0.07).translate(post, 0, 0.95),
    );
    this.net.position.z = ringZ;
    this.add(glass, lines, ring, steel, padding, this.net, this.lamp);
  }

  /** Swings the net and lights the board. */
  cheer(now: number): void {
    this.scoredAt = now;
  }

  update(now: number): void {
    const since = Math.min(now - this.scoredAt, CHEER_SECONDS);
    const left = 1 - since / CHEER_SECONDS;
    this.net.scale.z = 1 + 0.35 * left ** 3 * Math.sin(16 * since);
    this.lamp.visible = left > 0;
    this.lamp.material.opacity = Math.sqrt(left);
  }
}

/** Four strips through the board's thickness, measured to their outer edges. */
function frame(
  face: number,
  bottom: number,
  width: number,
  height: number,
  line: number,
): BufferGeometry[] {
  const depth = BOARD.thickness + 0.006;
  const x = face + BOARD.thickness / 2;
  const middle = bottom + height / 2;
  return [-0.5, 0.5].flatMap((side) => [
    box([depth, width, line], [x, 0, middle + side * (height - line)]),
    box([depth, line, height], [x, side * (width - line), middle]),
  ]);
}

function netCords(): BufferGeometry[] {
  const knot = (row: number, turn: number): Triple => {
    const angle = (2 * Math.PI * turn) / NET_LOOPS;
    const radius = (RING.innerRadius + RING.tube) * NET_PROFILE[row];
    const drop = (RING.netLength * row) / (NET_PROFILE.length - 1);
    return [radius * Math.cos(angle), radius * Math.sin(angle), -drop];
  };
  const cords = [];
  for (let row = 0; row < NET_PROFILE.length - 1; row++) {
    for (let turn = row / 2; turn < row / 2 + NET_LOOPS; turn++) {
      for (const lean of [-0.5, 0.5])
        cords.push(rod(knot(row, turn), knot(row + 1, turn + lean), 0.004, 4));
    }
  }
  return cords;
}
