/** One wearer's copy of a glTF or VRM avatar. */

import type { VRM } from "@pixiv/three-vrm";
import type { Matrix4, Mesh, Object3D, Vector3 } from "three";
import { MathUtils } from "three";

import { Joint } from "../client";
import type { Weights } from "./blend-shapes";
import { plainName, translate } from "./blend-shapes";
import type { Measures } from "./fitting";
import { measure } from "./fitting";
import { findHumanoid } from "./humanoid";
import type { Body } from "./mannequins";
import type { Instance, Model } from "./model";
import { Puppet } from "./puppet";

/** Not zero, since hair springs invert the head's matrix. */
const VANISHED = 1e-3;
/** Seconds. Springs are unstable over longer steps. */
const LONGEST_STEP = 0.05;
/** Degrees. A VRM scales this down to its own eyes' range. */
const FULL_GAZE = 90;

const measured = new WeakMap<Model, Measures>();

export class Avatar {
  readonly puppet: Puppet;
  private readonly head: Object3D;
  private readonly headScale: Vector3;
  private readonly mask: Matrix4;
  private readonly shapes: Shapes;
  private springScale = 1;
  private drawnAt: number | null = null;

  /** Throws if the model has no usable skeleton. */
  constructor(
    model: Model,
    private readonly instance: Instance,
  ) {
    const { scene, vrm } = instance;
    const meshes = scene.getObjectsByProperty("isMesh", true) as Mesh[];
    this.puppet = new Puppet(scene, findHumanoid(scene, vrm));
    this.head = this.puppet.bones[Joint.head]!;
    this.headScale = this.head.scale.clone();
    if (!measured.has(model)) measured.set(model, measure(meshes, this.puppet));
    const { floor, surplus, mask } = measured.get(model)!;
    this.puppet.setHeight(floor, surplus);
    this.mask = mask;
    this.shapes = shapesOf(meshes, vrm);
    // Their bounds are those of the rest pose.
    for (const mesh of meshes) mesh.frustumCulled = false;
    for (const { settings } of vrm?.springBoneManager?.joints ?? []) {
      settings.gravityDir.applyQuaternion(this.puppet.upright.quaternion);
    }
  }

  update({ pose, hands = [null, null], headless }: Body, face: Weights, now: number): void {
    this.puppet.strike(pose, hands);
    this.head.scale.copy(this.headScale).multiplyScalar(headless ? VANISHED : 1);
    const weights = translate(face, this.shapes);
    for (const [shape, setters] of this.shapes) {
      for (const set of setters) set(weights.get(shape) ?? 0);
    }
    if (this.instance.vrm) this.animate(this.instance.vrm, weights, now);
  }

  /** Where a picture of the face goes. */
  placeMask(): Matrix4 {
    this.head.updateWorldMatrix(true, false);
    return this.head.matrixWorld.clone().multiply(this.mask);
  }

  dispose(): void {
    this.puppet.removeFromParent();
    this.instance.dispose();
  }

  private animate(vrm: VRM, weights: Weights, now: number): void {
    const of = (shape: string) => FULL_GAZE * (weights.get(shape) ?? 0);
    if (vrm.lookAt) {
      vrm.lookAt.yaw = of("lookleft") - of("lookright");
      vrm.lookAt.pitch = of("lookdown") - of("lookup");
    }
    this.scaleSprings(vrm);
    if (this.drawnAt === null) {
      this.puppet.updateMatrixWorld(true);
      vrm.springBoneManager?.reset();
    }
    vrm.update(MathUtils.clamp(now - (this.drawnAt ?? now), 0, LONGEST_STEP));
    this.drawnAt = now;
  }

  /** Their settings are in the world's metres, and do not follow the model's scale. */
  private scaleSprings({ springBoneManager: springs }: VRM): void {
    const growth = this.puppet.scale.x / this.springScale;
    this.springScale = this.puppet.scale.x;
    if (!springs || growth === 1) return;
    for (const { settings } of springs.joints) {
      settings.hitRadius *= growth;
      settings.stiffness *= growth;
      settings.gravityPower *= growth;
    }
    for (const { shape } of springs.colliders) {
      if ("radius" in shape) (shape.radius as number) *= growth;
    }
  }
}

/** What sets each shape, by its plain name. */
type Shapes = Map<string, ((weight: number) => void)[]>;

/** A VRM's expressions come before its bare morph targets, which they may be made of. */
function shapesOf(meshes: Mesh[], vrm?: VRM): Shapes {
  const shapes: Shapes = new Map();
  for (const { morphTargetDictionary = {}, morphTargetInfluences } of meshes) {
    for (const [name, index] of Object.entries(morphTargetDictionary)) {
      // A target that was saved half applied, such as a body's build, stays so at the least.
      const least = morphTargetInfluences![index];
      const set = (weight: number) => (morphTargetInfluences![index] = weight || least);
      shapes.set(plainName(name), [...(shapes.get(plainName(name)) ?? []), set]);
    }
  }
  for (const expression of vrm?.expressionManager?.expressions ?? []) {
    // Exporters write every preset, even those that do nothing.
    if (!expression.binds.length) continue;
    shapes.set(plainName(expression.expressionName), [(weight) => (expression.weight = weight)]);
  }
  if (vrm?.lookAt) for (const way of ["left", "right", "up", "down"]) shapes.set(`look${way}`, []);
  return shapes;
}
