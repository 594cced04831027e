/** One wearer's copy of a glTF or VRM avatar. */

import type { VRM } from "@pixiv/three-vrm";
import type { Mesh, Object3D } from "three";
import { MathUtils, Matrix4, SkinnedMesh, Vector3 } from "three";

import { Joint } from "../client";
import type { Weights } from "./blend-shapes";
import { plainName, translate } from "./blend-shapes";
import { MASK, maskFront } from "./faces";
import { findHumanoid, lineage } from "./humanoid";
import type { Body } from "./mannequins";
import type { Instance, Model } from "./model";
import { MODEL_HEIGHTS } from "./physique";
import { Puppet } from "./puppet";

/** Not zero, since hair springs invert the head's matrix. */
const VANISHED = 1e-3;
/** Seconds. Springs are unstable over longer steps. */
const LONGEST_STEP = 0.05;
/** Degrees. A VRM scales this down to its own eyes' range. */
const FULL_GAZE = 90;

/** What takes a pass over every vertex, and so is found once for each model. */
interface Measures {
  floor: number;
  /** From a mannequin's head to this one's bone. */
  mask: Matrix4;
}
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
    this.puppet.standOn(measured.get(model)!.floor);
    this.mask = measured.get(model)!.mask;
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

function measure(meshes: Mesh[], { bones, rest }: Puppet): Measures {
  const [head, origin] = [bones[Joint.head]!, rest[Joint.head]!];
  const skull: Vector3[] = [];
  const point = new Vector3();
  let floor = rest[Joint.left_foot]!.z;
  for (const mesh of meshes) {
    const onHead = headTest(mesh, head);
    for (let i = 0; i < mesh.geometry.attributes.position.count; i++) {
      floor = Math.min(floor, mesh.getVertexPosition(i, point).applyMatrix4(mesh.matrixWorld).z);
      if (onHead(i)) skull.push(point.clone().sub(origin));
    }
  }
  if (!Number.isFinite(floor)) throw new Error("it has a vertex that is not a number");
  const mask = fitMask(skull, (origin.z - floor) / MODEL_HEIGHTS.head);
  mask.premultiply(new Matrix4().makeTranslation(origin));
  return { floor, mask: mask.premultiply(head.matrixWorld.clone().invert()) };
}

/** Whether a vertex moves mostly with the head. */
function headTest(mesh: Mesh, head: Object3D): (vertex: number) => boolean {
  if (!(mesh instanceof SkinnedMesh)) {
    const carried = lineage(mesh).includes(head);
    return () => carried;
  }
  const { skinIndex, skinWeight } = mesh.geometry.attributes;
  const carried = mesh.skeleton.bones.map((bone) => lineage(bone).includes(head));
  return (vertex) =>
    [0, 1, 2, 3].some(
      (k) => skinWeight.getComponent(vertex, k) >= 0.5 && carried[skinIndex.getComponent(vertex, k)],
    );
}

/** Sizes the mask to the front of a head, and moves it forward until nothing pokes through. */
function fitMask(skull: Vector3[], usualSize: number): Matrix4 {
  // Hair hangs behind and below, and hats spread above.
  const cheeks = skull.filter(({ x, z }) => x > 0 && z > 0 && z < 2 * MASK.z * usualSize);
  const width = cheeks.reduce((most, { y }) => Math.max(most, Math.abs(y)), 0);
  const size = MathUtils.clamp((0.9 * width) / MASK.width, usualSize, 2.5 * usualSize);
  const pokes = skull.map(({ x, y, z }) => x - size * maskFront(y / size, z / size));
  const forward = pokes.reduce((most, poke) => (poke > most ? poke : most), -0.03 * size);
  return new Matrix4().makeScale(size, size, size).setPosition(forward + 0.003 * size, 0, 0);
}
