/** Modelling in code, so that a show needs no assets. Everything is in metres, z up. */

import type { MeshStandardMaterialParameters } from "three";
import {
  BoxGeometry,
  BufferAttribute,
  BufferGeometry,
  CatmullRomCurve3,
  CylinderGeometry,
  Mesh,
  MeshStandardMaterial,
  Quaternion,
  SphereGeometry,
  Vector3,
} from "three";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";

import type { Triple } from "../client";

/** A cross-section: its height, half its depth (x), half its width (y), and its centre's x. */
export type Ring = [z: number, depth: number, width: number, forward?: number];

/** Takes glTF's up (+Y) to +z, and its front (+Z) to +x. */
export const FROM_GLTF = new Quaternion(0.5, 0.5, 0.5, 0.5);

const SIDES = 24;
const STEPS_PER_RING = 4;

/**
 * A closed, smooth surface through rising rings. `detail` runs from 0 to 1, and `boxiness`
 * from 0 (ellipses) toward 1 (rectangles).
 */
export function loft(rings: Ring[], detail: number, boxiness = 0): BufferGeometry {
  const outline = new CatmullRomCurve3(
    rings.map(([z, depth, width]) => new Vector3(depth, width, z)),
  );
  const spine = new CatmullRomCurve3(
    rings.map(([z, , , forward = 0]) => new Vector3(forward, 0, z)),
  );
  const sides = Math.max(6, 2 * Math.round((SIDES * detail) / 2));
  const steps = (rings.length - 1) * Math.max(1, Math.round(STEPS_PER_RING * detail));
  const squared = (value: number) => Math.sign(value) * Math.abs(value) ** (1 - boxiness);

  const positions: number[] = [];
  const faces: number[] = [];
  for (let step = 0; step <= steps; step++) {
    const { x: depth, y: width, z } = outline.getPoint(step / steps);
    const forward = spine.getPoint(step / steps).x;
    for (let side = 0; side < sides; side++) {
      const angle = (2 * Math.PI * side) / sides;
      positions.push(
        forward + depth * squared(Math.cos(angle)),
        width * squared(Math.sin(angle)),
        z,
      );
      const here = step * sides + side;
      const next = step * sides + ((side + 1) % sides);
      if (step < steps) faces.push(here, next, next + sides, here, next + sides, here + sides);
    }
  }
  const top = steps * sides;
  for (let side = 1; side < sides - 1; side++) {
    faces.push(0, side + 1, side, top, top + side, top + side + 1);
  }
  const geometry = new BufferGeometry().setIndex(faces);
  geometry.setAttribute("position", new BufferAttribute(new Float32Array(positions), 3));
  geometry.computeVertexNormals();
  return geometry;
}

export function ellipsoid(centre: Triple, radii: Triple, detail: number): BufferGeometry {
  const sides = Math.max(6, Math.round(SIDES * detail));
  return new SphereGeometry(1, sides, Math.ceil(0.6 * sides)).scale(...radii).translate(...centre);
}

/** An open tube between two points. */
export function rod(from: Triple, to: Triple, radius: number, sides = 6): BufferGeometry {
  const along = new Vector3(...to).sub(new Vector3(...from));
  const length = along.length();
  return new CylinderGeometry(radius, radius, length, sides, 1, true)
    .translate(0, length / 2, 0)
    .applyQuaternion(new Quaternion().setFromUnitVectors(new Vector3(0, 1, 0), along.normalize()))
    .translate(...from);
}

/** Gives every vertex one grey level, which multiplies the colour that it is drawn in. */
export function shaded(level: number, ...pieces: BufferGeometry[]): BufferGeometry {
  const geometry = merge(...pieces);
  const levels = new Float32Array(3 * geometry.attributes.position.count).fill(level);
  return geometry.setAttribute("color", new BufferAttribute(levels, 3));
}

export function merge(...pieces: BufferGeometry[]): BufferGeometry {
  return mergeGeometries(pieces.map((piece) => piece.deleteAttribute("uv")));
}

export function solid(look: MeshStandardMaterialParameters, ...pieces: BufferGeometry[]): Mesh {
  const mesh = new Mesh(merge(...pieces), new MeshStandardMaterial(look));
  mesh.castShadow = true;
  return mesh;
}

export function box(size: Triple, centre: Triple): BufferGeometry {
  return new BoxGeometry(...size).translate(...centre);
}
