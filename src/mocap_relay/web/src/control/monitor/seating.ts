/** Where to draw each member of the audience. */

import { Vector3 } from "three";

import type { Onlooker } from "../../client/reports";

/** Metres. Someone with no camera sits in front of the stage. */
const STALLS = new Vector3(7, 0, 1.2);
const SEAT = { width: 0.8, depth: 1, rise: 0.55, perRow: 11 };
/** Metres. Cameras this close together share a block of seats. */
const TOGETHER = 2.5;
/** Metres from the stage. Someone further off is brought in, to stay larger than a dot. */
const FURTHEST = 10;

export interface Seat {
  id: string;
  name: string;
  /** Of the head. */
  position: Vector3;
  /** Radians about z. */
  facing: number;
}

/** Each is where their camera is. Most leave it to follow the action, and so would coincide. */
export function seat(audience: Onlooker[], stage: Vector3): Seat[] {
  const blocks: { front: Vector3; count: number }[] = [];
  const inOrder = [...audience].sort((a, b) => a.id.localeCompare(b.id, "en", { numeric: true }));
  return inOrder.map(({ id, name, view }) => {
    const offset = view ? new Vector3(...view.position).sub(stage) : STALLS.clone();
    const camera = offset.clampLength(0, FURTHEST).add(stage);
    let block = blocks.find(({ front }) => front.distanceTo(camera) < TOGETHER);
    if (!block) blocks.push((block = { front: camera, count: 0 }));
    const [row, place] = [Math.floor(block.count / SEAT.perRow), block.count++ % SEAT.perRow];
    const back = block.front.clone().sub(stage).setZ(0).normalize();
    const across = (place % 2 ? 1 : -1) * Math.ceil(place / 2) + (row % 2) / 2;
    const position = new Vector3(-back.y, back.x, 0)
      .multiplyScalar(across * SEAT.width)
      .addScaledVector(back, row * SEAT.depth)
      .setZ(row * SEAT.rise)
      .add(block.front);
    const [x, y] = view?.direction ?? [-1, 0];
    return { id, name, position, facing: Math.atan2(y, x) };
  });
}

/** The middle of the largest number of seats that one picture can hold. */
export function fullestView(seats: Pick<Seat, "position">[], stage: Vector3): Vector3 {
  const bearings = seats.map(({ position }) => position.clone().sub(stage).setZ(0));
  const near = (bearing: Vector3) =>
    bearings.filter((other) => other.angleTo(bearing) < Math.PI / 4);
  const group = bearings.map(near).reduce((a, b) => (b.length > a.length ? b : a), []);
  const sum = group.reduce((total, bearing) => total.add(bearing), new Vector3());
  return (sum.lengthSq() > 0 ? sum.divideScalar(group.length) : STALLS.clone())
    .add(stage)
    .setZ(STALLS.z);
}
