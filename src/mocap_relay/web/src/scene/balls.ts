/** The games' objects. A kind with no look of its own is drawn as a plain ball. */

import {
  Color,
  DataTexture,
  Group,
  IcosahedronGeometry,
  LinearFilter,
  LinearMipmapLinearFilter,
  MathUtils,
  Matrix4,
  MeshStandardMaterial,
  Quaternion,
  SphereGeometry,
  SRGBColorSpace,
  Vector3,
} from "three";

import type { Figure, Triple } from "../client";
import { Batch } from "./batch";
import { Trails } from "./trails";

const DEFAULT_SIZE = 0.2;
const WHITE = new Color("#ffffff");

/** A ball's two colours, and how much of the second shows in each direction from its centre. */
interface Skin {
  colours: [Triple, Triple];
  blend: (longitude: number, latitude: number) => number;
  trail: string;
}

const SKINS: Record<string, Skin> = {
  basketball: {
    colours: [
      [26, 16, 12],
      [232, 108, 32],
    ],
    blend: eightPanels,
    trail: "#ff9440",
  },
  football: {
    colours: [
      [22, 26, 36],
      [244, 246, 250],
    ],
    blend: pentagons(),
    trail: "#cfe6ff",
  },
};

export class Balls extends Group {
  private readonly balls = new Map<string, { batch: Batch; trails: Trails }>();
  private readonly others: Batch;

  constructor() {
    super();
    const sphere = new SphereGeometry(0.5, 32, 20);
    for (const [kind, skin] of Object.entries(SKINS)) {
      const map = painted(skin);
      const leather = { map, emissiveMap: map, emissive: "#555555", roughness: 0.6 };
      const trails = new Trails(skin.trail);
      const batch = new Batch(this, sphere, new MeshStandardMaterial(leather));
      this.balls.set(kind, { batch, trails });
      this.add(trails);
    }
    this.others = new Batch(
      this,
      sphere,
      new MeshStandardMaterial({ color: "#d9dfea", roughness: 0.5 }),
    );
  }

  update(objects: Figure[], eye: Vector3): void {
    this.others.clear();
    for (const [kind, { batch, trails }] of this.balls) {
      batch.clear();
      trails.update(
        objects.filter(({ member }) => member.kind === kind),
        eye,
      );
    }
    for (const { member, pose } of objects) {
      const placement = new Matrix4().compose(
        new Vector3().fromArray(pose.positions),
        new Quaternion().fromArray(pose.rotations),
        new Vector3().setScalar(member.size || DEFAULT_SIZE),
      );
      (this.balls.get(member.kind)?.batch ?? this.others).add(placement, WHITE);
    }
  }
}

/** Two great circles, and an oval on each side. */
function eightPanels(longitude: number, latitude: number): number {
  const meridian = Math.abs(Math.cos(latitude) * Math.sin(longitude));
  const oval = Math.abs(Math.abs(latitude) - 0.66 - 0.2 * Math.cos(2 * longitude));
  return MathUtils.smoothstep(Math.min(Math.abs(latitude), meridian, oval), 0.022, 0.038);
}

/** One around each corner of an icosahedron: where that corner is much nearer than the next. */
function pentagons(): Skin["blend"] {
  const { position } = new IcosahedronGeometry().attributes;
  const corners = Array.from({ length: position.count }, (_, i) =>
    new Vector3().fromBufferAttribute(position, i),
  ).filter((corner, i, all) => all.findIndex((each) => each.distanceTo(corner) < 0.01) === i);
  const way = new Vector3();
  return (longitude, latitude) => {
    way.setFromSphericalCoords(1, Math.PI / 2 - latitude, longitude);
    let [nearest, next] = [-1, -1];
    for (const corner of corners) {
      const closeness = corner.dot(way);
      next = Math.max(next, Math.min(nearest, closeness));
      nearest = Math.max(nearest, closeness);
    }
    return 1 - MathUtils.smoothstep(nearest - next, 0.26, 0.29);
  };
}

function painted({ colours, blend }: Skin, width = 512, height = 256): DataTexture {
  const pixels = new Uint8Array(4 * width * height).fill(255);
  for (let i = 0; i < width * height; i++) {
    const longitude = (2 * Math.PI * ((i % width) + 0.5)) / width;
    const latitude = Math.PI * ((Math.floor(i / width) + 0.5) / height - 0.5);
    const share = blend(longitude, latitude);
    for (let c = 0; c < 3; c++) {
      pixels[4 * i + c] = MathUtils.lerp(colours[0][c], colours[1][c], share);
    }
  }
  const texture = new DataTexture(pixels, width, height);
  texture.colorSpace = SRGBColorSpace;
  texture.generateMipmaps = true;
  texture.magFilter = LinearFilter;
  texture.minFilter = LinearMipmapLinearFilter;
  texture.needsUpdate = true;
  return texture;
}
