/** Rigid objects. A kind with no look of its own is drawn as a plain ball. */

import {
  Color,
  DataTexture,
  Group,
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

import type { Figure } from "../client";
import { Batch } from "./batch";
import { Trails } from "./trails";

const DEFAULT_SIZE = 0.2;
const WHITE = new Color("#ffffff");
const LEATHER = [232, 108, 32];
const RUBBER = [26, 16, 12];

export class Props extends Group {
  private readonly basketballs: Batch;
  private readonly others: Batch;
  private readonly trails = new Trails();

  constructor() {
    super();
    const sphere = new SphereGeometry(0.5, 32, 20);
    const map = basketballSkin();
    const leather = { map, emissiveMap: map, emissive: "#555555", roughness: 0.6 };
    this.basketballs = new Batch(this, sphere, new MeshStandardMaterial(leather));
    this.others = new Batch(
      this,
      sphere,
      new MeshStandardMaterial({ color: "#d9dfea", roughness: 0.5 }),
    );
    this.add(this.trails);
  }

  update(objects: Figure[], eye: Vector3): void {
    this.basketballs.clear();
    this.others.clear();
    for (const { member, pose } of objects) {
      const placement = new Matrix4().compose(
        new Vector3().fromArray(pose.positions),
        new Quaternion().fromArray(pose.rotations),
        new Vector3().setScalar(member.size || DEFAULT_SIZE),
      );
      (member.kind === "basketball" ? this.basketballs : this.others).add(placement, WHITE);
    }
    this.trails.update(
      objects.filter(({ member }) => member.kind === "basketball"),
      eye,
    );
  }
}

/** Eight panels: two great circles, and an oval on each side. */
function basketballSkin(width = 512, height = 256): DataTexture {
  const pixels = new Uint8Array(4 * width * height).fill(255);
  for (let i = 0; i < width * height; i++) {
    const longitude = (2 * Math.PI * ((i % width) + 0.5)) / width;
    const latitude = Math.PI * ((Math.floor(i / width) + 0.5) / height - 0.5);
    const meridian = Math.abs(Math.cos(latitude) * Math.sin(longitude));
    const oval = Math.abs(Math.abs(latitude) - 0.66 - 0.2 * Math.cos(2 * longitude));
    const leather = MathUtils.smoothstep(
      Math.min(Math.abs(latitude), meridian, oval),
      0.022,
      0.038,
    );
    for (let c = 0; c < 3; c++) pixels[4 * i + c] = MathUtils.lerp(RUBBER[c], LEATHER[c], leather);
  }
  const texture = new DataTexture(pixels, width, height);
  texture.colorSpace = SRGBColorSpace;
  texture.generateMipmaps = true;
  texture.magFilter = LinearFilter;
  texture.minFilter = LinearMipmapLinearFilter;
  texture.needsUpdate = true;
  return texture;
}
