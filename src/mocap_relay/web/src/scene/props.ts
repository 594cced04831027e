/** The props that a show declares: plain shapes or models, and the marks around the one pointed at. */

import type { BufferGeometry } from "three";
import {
  Box3,
  BoxGeometry,
  Color,
  CylinderGeometry,
  Group,
  Matrix4,
  MeshBasicMaterial,
  MeshStandardMaterial,
  Quaternion,
  SphereGeometry,
  Vector3,
} from "three";

import type { Figure, Triple } from "../client";
import type { PropInfo } from "../client/venue";
import { Batch } from "./batch";
import type { Library } from "./library";
import type { Instance, Model } from "./model";
import { FROM_GLTF, merge, rod } from "./shapes";

const PLAIN = { shape: "box", model: "", colour: "", group: "" };
const PLAIN_COLOUR = "#d9dfea";
const MARK_COLOUR = new Color("#ffe27a");
/** Seconds over which a released prop rejoins the world's picture of it, which runs late. */
const LETTING_GO = 0.3;

export interface Placement {
  position: Vector3;
  rotation: Quaternion;
  size: number;
}

export interface ShownProp extends Placement {
  name: string;
}

/** What the viewer is doing with the props. */
export interface Handling {
  held: Map<string, Placement>;
  highlighted: string | null;
}

export class Props extends Group {
  shown: ShownProp[] = [];
  private readonly shapes = new Map<string, Batch>();
  private readonly marks = new Batch(this, corners(), new MeshBasicMaterial({ toneMapped: false }));
  private models = new Map<string, { model: Model; instance: Instance; holder: Group }>();
  /** Each prop that moves with a held one: where it lies in that one's frame. */
  private grips = new Map<string, { leader: string; offset: Matrix4 }>();
  private readonly lastHeld = new Map<string, { placement: Placement; at: number }>();

  constructor(private readonly library: Library) {
    super();
    const material = new MeshStandardMaterial({ roughness: 0.55 });
    const shapes = {
      box: new BoxGeometry(),
      sphere: new SphereGeometry(0.5, 32, 20),
      cylinder: new CylinderGeometry(0.5, 0.5, 1, 32).rotateX(Math.PI / 2),
    };
    for (const [name, geometry] of Object.entries(shapes)) {
      this.shapes.set(name, new Batch(this, geometry, material));
    }
  }

  update(figures: Figure[], infos: PropInfo[], { held, highlighted }: Handling, now: number): void {
    const byName = new Map(infos.map((info) => [info.name, info]));
    const infoOf = (name: string) => byName.get(name) ?? PLAIN;
    const together = (a: string, b: string) =>
      a === b || (infoOf(a).group !== "" && infoOf(a).group === infoOf(b).group);
    this.shown = this.place(figures.map(placementOf), held, together, now);

    const before = this.models;
    this.models = new Map();
    for (const batch of [...this.shapes.values(), this.marks]) batch.clear();
    for (const prop of this.shown) {
      const { shape, colour, model: file } = infoOf(prop.name);
      const [matrix, model] = [matrixOf(prop), this.library.get(file, "model")];
      if (model) {
        const had = before.get(prop.name);
        const copy = had?.model === model ? had : this.fit(model);
        copy.holder.matrix.copy(matrix);
        this.models.set(prop.name, copy);
      } else {
        const batch = this.shapes.get(shape) ?? this.shapes.get(PLAIN.shape)!;
        batch.add(matrix, new Color(colour || PLAIN_COLOUR));
      }
      if (highlighted && together(prop.name, highlighted)) this.marks.add(matrix, MARK_COLOUR);
    }
    for (const [name, copy] of before) {
      if (this.models.get(name) === copy) continue;
      copy.instance.dispose();
      this.remove(copy.holder);
    }
  }

  /**
   * Moves what is held, and its group. A follower's offset is taken once, from the frame before,
   * because the world's sizes and positions arrive at different delays.
   */
  private place(
    live: ShownProp[],
    held: Handling["held"],
    together: (a: string, b: string) => boolean,
    now: number,
  ): ShownProp[] {
    const seen = new Map([...live, ...this.shown].map((prop) => [prop.name, prop]));
    const [leaders, grips] = [[...held.keys()].filter((name) => seen.has(name)), this.grips];
    this.grips = new Map();
    for (const [name, { at }] of this.lastHeld)
      if (now - at >= LETTING_GO) this.lastHeld.delete(name);

    return live.map((prop) => {
      const { name } = prop;
      const leader = held.has(name) ? name : leaders.find((each) => together(each, name));
      if (leader === undefined) {
        const last = this.lastHeld.get(name);
        return last ? toward(prop, last.placement, 1 - (now - last.at) / LETTING_GO) : prop;
      }
      let grip = grips.get(name);
      if (grip?.leader !== leader) {
        const offset = matrixOf(seen.get(leader)!)
          .invert()
          .multiply(matrixOf(seen.get(name)!));
        grip = { leader, offset };
      }
      this.grips.set(name, grip);
      const scale = new Vector3();
      matrixOf(held.get(leader)!)
        .multiply(grip.offset)
        .decompose(prop.position, prop.rotation, scale);
      prop.size = scale.x;
      this.lastHeld.set(name, { placement: prop, at: now });
      return prop;
    });
  }

  /** Centres a model in a unit cube. */
  private fit(model: Model) {
    const instance = model.copy();
    const fitted = new Group().add(instance.scene);
    fitted.quaternion.copy(FROM_GLTF);
    fitted.updateMatrixWorld(true);
    const bounds = new Box3().setFromObject(fitted, true);
    const scale = 1 / (Math.max(...bounds.getSize(new Vector3())) || 1);
    fitted.scale.setScalar(scale);
    bounds.getCenter(fitted.position).multiplyScalar(-scale);
    const holder = new Group().add(fitted);
    holder.matrixAutoUpdate = false;
    this.add(holder);
    return { model, instance, holder };
  }
}

function placementOf({ member: { name, size }, pose }: Figure): ShownProp {
  const position = new Vector3().fromArray(pose.positions);
  return { name, size, position, rotation: new Quaternion().fromArray(pose.rotations) };
}

function matrixOf({ position, rotation, size }: Placement): Matrix4 {
  return new Matrix4().compose(position, rotation, new Vector3().setScalar(size));
}

function toward(prop: ShownProp, other: Placement, share: number): ShownProp {
  prop.position.lerp(other.position, share);
  prop.rotation.slerp(other.rotation, share);
  prop.size += share * (other.size - prop.size);
  return prop;
}

/** Brackets just outside the corners of a unit cube. */
function corners(): BufferGeometry {
  const rods = Array.from({ length: 8 }, (_, i) => {
    const corner = [1, 2, 4].map((bit) => (i & bit ? 0.55 : -0.55)) as Triple;
    const along = (axis: number) => corner.map((value, k) => (k === axis ? 0.5 * value : value));
    return [0, 1, 2].map((axis) => rod(corner, along(axis) as Triple, 0.018, 4));
  });
  return merge(...rods.flat());
}
