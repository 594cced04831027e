/** A venue's own furniture: its glTF stage, or else plain seats. */

import { Box3, Color, Group, Matrix4, MeshStandardMaterial, Vector3 } from "three";

import type { Place, Venue } from "../client/venue";
import { Batch } from "./batch";
import type { Library } from "./library";
import type { Instance, Model } from "./model";
import { box, FROM_GLTF, merge, shaded } from "./shapes";

const PLUSH = new Color("#7d1f33");
const RISER = new Color("#2a3145");
/** Metres of floor that a raised place gets, along and across its facing. */
const RISER_SIZE = [1.1, 0.8] as const;

export class Scenery extends Group {
  /** Around every seat and spawn point. */
  readonly reach = new Box3();
  /** The height of the lowest point of the glTF stage, or `null` without one. */
  bottom: number | null = null;
  private readonly set = new Group();
  private readonly seats = new Batch(
    this,
    seat(),
    new MeshStandardMaterial({ vertexColors: true }),
  );
  private readonly risers = new Batch(
    this,
    box([1, 1, 1], [0.1, 0, -0.5]),
    new MeshStandardMaterial(),
  );
  private venue: Venue | null = null;
  private model: Model | null = null;
  private instance?: Instance;

  constructor(private readonly library: Library) {
    super();
    this.set.quaternion.copy(FROM_GLTF);
    this.add(this.set);
  }

  update(venue: Venue | null): void {
    const model = this.library.get(venue?.stage ?? "", "stage");
    if (venue === this.venue && model === this.model) return;
    if (model !== this.model) this.build(model);
    [this.venue, this.model] = [venue, model];

    const { seats = [], spawns = [] } = venue ?? {};
    const places = [...seats, ...spawns];
    this.reach.setFromPoints(places.map(({ position }) => new Vector3(...position)));
    this.seats.clear();
    this.risers.clear();
    if (model) return;
    for (const place of seats) this.seats.add(placed(place), PLUSH);
    for (const place of places.filter(({ position }) => position[2] > 0)) {
      this.risers.add(placed(place).scale(new Vector3(...RISER_SIZE, place.position[2])), RISER);
    }
  }

  private build(model: Model | null): void {
    this.instance?.dispose();
    this.instance = model?.copy();
    this.bottom = null;
    if (!this.instance) return;
    // A roof would put the whole stage in shadow.
    this.instance.scene.traverse((node) => (node.castShadow = false));
    this.set.add(this.instance.scene);
    this.bottom = new Box3().setFromObject(this.set).min.z;
  }
}

function placed({ position, yaw }: Place): Matrix4 {
  return new Matrix4().makeRotationZ(yaw).setPosition(...position);
}

/** It faces +x, with the sitter's hips over the origin. */
function seat() {
  const back = box([0.07, 0.46, 0.48], [0, 0, 0.24]).rotateY(-0.14).translate(-0.21, 0, 0.4);
  const sides = [-0.25, 0.25].map((y) => box([0.36, 0.035, 0.44], [-0.04, y, 0.22]));
  return merge(shaded(1, box([0.42, 0.46, 0.08], [0.02, 0, 0.38]), back), shaded(0.2, ...sides));
}
