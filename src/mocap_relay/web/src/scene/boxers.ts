/** Boxers' gloves, and the flash where one lands. */

import {
  AdditiveBlending,
  Color,
  Group,
  Matrix4,
  Mesh,
  MeshBasicMaterial,
  MeshStandardMaterial,
  Quaternion,
  Vector3,
} from "three";

import type { Figure, Triple } from "../client";
import { Confidence, Joint } from "../client";
import { Batch } from "./batch";
import { ellipsoid, merge, rod } from "./shapes";

const LEATHER = new Color("#c4121f");
const ONE = new Vector3(1, 1, 1);

export class Gloves extends Group {
  private readonly hands = [Joint.left_hand, Joint.right_hand].map((wrist, i) => {
    // As a hand lies in a T-pose. It is long enough to hide the mannequin's open fingers.
    const y = i ? -1 : 1;
    const shape = merge(
      ellipsoid([0, 0.105 * y, -0.008], [0.074, 0.1, 0.064], 0.7),
      ellipsoid([0.058, 0.08 * y, -0.02], [0.032, 0.055, 0.032], 0.5),
      ellipsoid([0, 0.01 * y, 0], [0.048, 0.06, 0.043], 0.5),
    );
    return { wrist, batch: new Batch(this, shape, new MeshStandardMaterial({ roughness: 0.3 })) };
  });

  update(boxers: string[], bodies: Figure[]): void {
    const gloved = bodies.filter(({ member }) => boxers.includes(member.name));
    for (const { wrist, batch } of this.hands) {
      batch.clear();
      for (const { pose } of gloved) {
        if (pose.confidences[wrist] === Confidence.lost) continue;
        const placement = new Matrix4().compose(
          new Vector3().fromArray(pose.positions, 3 * wrist),
          new Quaternion().fromArray(pose.rotations, 4 * wrist),
          ONE,
        );
        batch.add(placement, LEATHER);
      }
    }
  }
}

const BURSTS = {
  hit: { colour: "#ffc93a", radius: 0.42 },
  block: { colour: "#6fb7ff", radius: 0.24 },
};
const BURST_SECONDS = 0.45;
const RAYS = 22;
const MOST_BURSTS = 4;

export class Impacts extends Group {
  private readonly bursts = Array.from({ length: MOST_BURSTS }, () => {
    const look = { blending: AdditiveBlending, transparent: true, depthWrite: false };
    const mesh = new Mesh(rays(), new MeshBasicMaterial({ ...look, toneMapped: false }));
    this.add(mesh);
    return { mesh, at: -Infinity, radius: 0 };
  });

  burst(position: Triple, kind: keyof typeof BURSTS, now: number): void {
    const oldest = this.bursts.reduce((a, b) => (b.at < a.at ? b : a));
    [oldest.at, oldest.radius] = [now, BURSTS[kind].radius];
    oldest.mesh.position.fromArray(position);
    oldest.mesh.material.color.set(BURSTS[kind].colour);
  }

  update(now: number): void {
    for (const { mesh, at, radius } of this.bursts) {
      const age = Math.min((now - at) / BURST_SECONDS, 1);
      mesh.visible = age < 1;
      mesh.scale.setScalar(radius * (1 - 0.5 * (1 - age) ** 3));
      mesh.material.opacity = 1 - age * age;
    }
  }
}

/** Spread evenly over a unit sphere, along a golden spiral. */
function rays() {
  return merge(
    ...Array.from({ length: RAYS }, (_, i) => {
      const polar = Math.acos(1 - (2 * i + 1) / RAYS);
      const way = new Vector3().setFromSphericalCoords(1, polar, 2.4 * i);
      return rod(way.clone().multiplyScalar(0.5).toArray(), way.toArray(), 0.022, 4);
    }),
  );
}
