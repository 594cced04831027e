/** Ribbons behind fast balls. They follow the received poses, so any frame rate draws the same arc. */

import {
  AdditiveBlending,
  BufferAttribute,
  BufferGeometry,
  DoubleSide,
  DynamicDrawUsage,
  MathUtils,
  Mesh,
  MeshBasicMaterial,
  Vector3,
} from "three";

import type { Figure } from "../client";

const SECONDS = 0.7;
/** Metres a second at which a trail starts to show, and shows fully. A carried ball has none. */
const SPEEDS = [2, 3.5] as const;
const MOST_POINTS = 2048;

export class Trails extends Mesh {
  private readonly points = attribute(3);
  private readonly colours = attribute(4);
  private used = 0;

  constructor(color: string) {
    const look = { color, vertexColors: true, transparent: true, toneMapped: false };
    super(
      new BufferGeometry(),
      new MeshBasicMaterial({
        ...look,
        blending: AdditiveBlending,
        depthWrite: false,
        side: DoubleSide,
      }),
    );
    // Each point is three vertices across the ribbon: a bright middle and two clear edges.
    const faces = [];
    for (let i = 0; i < 3 * (MOST_POINTS - 1); i += 3) {
      for (const v of [i, i + 1]) faces.push(v, v + 1, v + 4, v, v + 4, v + 3);
    }
    this.geometry
      .setIndex(faces)
      .setAttribute("position", this.points)
      .setAttribute("color", this.colours);
    this.frustumCulled = false;
  }

  update(balls: Figure[], eye: Vector3): void {
    this.used = 0;
    for (const ball of balls) this.follow(ball, eye);
    this.geometry.setDrawRange(0, 12 * Math.max(0, this.used - 1));
    this.points.needsUpdate = this.colours.needsUpdate = true;
  }

  private follow({ member, pose, time, track }: Figure, eye: Vector3): void {
    const path = [pose, ...track.before(pose.time - 1e-3, SECONDS)];
    if (this.used + path.length + 1 > MOST_POINTS) return;
    const places = path.map(({ positions }) => new Vector3().fromArray(positions));
    const across = new Vector3();
    // Points of no width at both ends keep one ball's ribbon apart from the next one's.
    this.put(places[0], across, 0);
    for (let i = 0; i < path.length - 1; i++) {
      const along = places[i].clone().sub(places[i + 1]);
      const speed = along.length() / (path[i].time - path[i + 1].time);
      const fresh = Math.max(0, 1 - (time - path[i].time) / SECONDS);
      across
        .subVectors(eye, places[i])
        .cross(along)
        .setLength(member.size * (0.12 + 0.4 * fresh));
      this.put(places[i], across, 0.9 * fresh ** 1.5 * MathUtils.smoothstep(speed, ...SPEEDS));
    }
    this.put(places[places.length - 1], across.setScalar(0), 0);
  }

  private put({ x, y, z }: Vector3, across: Vector3, opacity: number): void {
    for (const side of [-1, 0, 1]) {
      const vertex = 3 * this.used + side + 1;
      this.points.setXYZ(vertex, x + side * across.x, y + side * across.y, z + side * across.z);
      this.colours.setXYZW(vertex, 1, 1, 1, side === 0 ? opacity : 0);
    }
    this.used++;
  }
}

function attribute(size: number): BufferAttribute {
  return new BufferAttribute(new Float32Array(3 * MOST_POINTS * size), size).setUsage(
    DynamicDrawUsage,
  );
}
