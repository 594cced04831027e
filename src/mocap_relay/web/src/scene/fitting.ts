/** Finds an avatar's soles and face. It takes a pass over every vertex, so do it once for a model. */

import type { Mesh, Object3D } from "three";
import { MathUtils, Matrix4, SkinnedMesh, Vector3 } from "three";

import { Joint } from "../client";
import { MASK, maskFront } from "./faces";
import { lineage } from "./humanoid";
import { MODEL_HEIGHTS } from "./physique";
import type { Puppet } from "./puppet";

/** Metres on a head of the usual size: between samples of its surface, and from it to the mask. */
const SPACING = 0.015;
const GAP = 0.004;
const MOST_STEPS = 16;

export interface Measures {
  /** The height of the soles at rest. */
  floor: number;
  /** From a mannequin's head to this one's bone. */
  mask: Matrix4;
}

/** The puppet must be at rest. */
export function measure(meshes: Mesh[], { bones, rest }: Puppet): Measures {
  const [head, origin] = [bones[Joint.head]!, rest[Joint.head]!];
  const point = new Vector3();
  let floor = rest[Joint.left_foot]!.z;
  const heads = meshes.map((mesh) => {
    const onHead = headTest(mesh, head);
    return Array.from({ length: mesh.geometry.attributes.position.count }, (_, i) => {
      floor = Math.min(floor, mesh.getVertexPosition(i, point).applyMatrix4(mesh.matrixWorld).z);
      return onHead(i) ? point.clone().sub(origin) : null;
    });
  });
  if (!Number.isFinite(floor)) throw new Error("it has a vertex that is not a number");
  const size = (origin.z - floor) / MODEL_HEIGHTS.head;
  const skull = meshes.flatMap((mesh, i) => [...surface(mesh, heads[i], SPACING * size)]);
  const mask = fitMask(skull, size).premultiply(new Matrix4().makeTranslation(origin));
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

/** Some of a mesh's vertices, and points across their larger triangles: a blocky face has no others. */
function* surface({ geometry: { index } }: Mesh, vertices: (Vector3 | null)[], spacing: number) {
  yield* vertices.filter((vertex) => vertex !== null);
  for (let i = 0; i < (index?.count ?? vertices.length); i += 3) {
    const [a, b, c] = [i, i + 1, i + 2].map((corner) => vertices[index?.getX(corner) ?? corner]);
    if (!a || !b || !c) continue;
    const steps = Math.min(MOST_STEPS, Math.max(a.distanceTo(b), a.distanceTo(c)) / spacing);
    for (let u = 1; u < steps; u++) {
      for (let v = 0; v <= u; v++) yield a.clone().lerp(b.clone().lerp(c, v / u), u / steps);
    }
  }
}

/** Sizes the mask to the front of a head, and moves it forward until nothing pokes through. */
function fitMask(skull: Vector3[], usualSize: number): Matrix4 {
  // Hair hangs behind and below, and hats spread above.
  const cheeks = skull.filter(({ x, z }) => x > 0 && z > 0 && z < 2 * MASK.z * usualSize);
  const width = cheeks.reduce((most, { y }) => Math.max(most, Math.abs(y)), 0);
  const size = MathUtils.clamp((0.9 * width) / MASK.width, usualSize, 2.5 * usualSize);
  const pokes = skull.map(({ x, y, z }) => x - size * maskFront(y / size, z / size));
  const forward = pokes.reduce((most, poke) => (poke > most ? poke : most), -MASK.x * size);
  return new Matrix4().makeScale(size, size, size).setPosition(forward + GAP * size, 0, 0);
}
