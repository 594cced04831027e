/** Finds an avatar's soles and face. It takes a pass over every vertex, so do it once for a model. */

import type { Mesh, Object3D } from "three";
import { Box3, MathUtils, Matrix4, SkinnedMesh, Vector3 } from "three";

import { Joint } from "../client";
import { MASK, maskFront } from "./faces";
import { lineage } from "./humanoid";
import { MODEL_HEIGHTS } from "./physique";
import type { Puppet } from "./puppet";

/** Metres on a head of the usual size: between samples of its surface, and from it to the mask. */
const SPACING = 0.015;
const GAP = 0.004;
const MOST_STEPS = 16;
/** A face's least and greatest size against the usual, and how much narrower it may be than a mask. */
const SIZES = [0.9, 4];
const NARROWEST = 1.1;
/** Metres above the head joint. No face of human proportions has its middle higher. */
const HIGHEST_FACE = 0.11;

interface Face {
  middle: number;
  size: number;
}

export interface Measures {
  /** The height of the soles at rest. */
  floor: number;
  /** How much higher the face is than a human's would be, as on a cartoon's large head. */
  surplus: number;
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
  const face = findFace(skull, size);
  const mask = fitMask(skull, face)
    .premultiply(new Matrix4().makeTranslation(origin))
    .premultiply(head.matrixWorld.clone().invert());
  return { floor, mask, surplus: Math.max(0, face.middle - HIGHEST_FACE * size) };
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
      (k) =>
        skinWeight.getComponent(vertex, k) >= 0.5 && carried[skinIndex.getComponent(vertex, k)],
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

/** The height of a face's middle above the head joint, and its size against a mannequin's. */
function findFace(skull: Vector3[], usualSize: number): Face {
  // Hair hangs behind, so only the front counts. Its width tells a tall head from a tall hat.
  const front = new Box3().setFromPoints(skull.filter(({ x }) => x > 0));
  if (front.isEmpty()) return { middle: MASK.z * usualSize, size: usualSize };
  const { y: width, z: height } = front.getSize(new Vector3());
  const fit = Math.min(height / MASK.height, (NARROWEST * width) / MASK.width) / 2;
  const size = MathUtils.clamp(fit, SIZES[0] * usualSize, SIZES[1] * usualSize);
  const chin = Math.max(front.min.z, (MASK.z - MASK.height) * size);
  return { middle: chin + MASK.height * size, size };
}

/** Puts the mask over a face, and moves it forward until nothing pokes through. */
function fitMask(skull: Vector3[], { middle, size }: Face): Matrix4 {
  const lift = middle - MASK.z * size;
  const pokes = skull.map(({ x, y, z }) => x - size * maskFront(y / size, (z - lift) / size));
  const forward = pokes.reduce((most, poke) => (poke > most ? poke : most), -MASK.x * size);
  return new Matrix4().makeScale(size, size, size).setPosition(forward + GAP * size, 0, lift);
}
