/** What is drawn over the front of a head: a mannequin's features, or a webcam picture. */

import type { Color, Matrix4 } from "three";
import {
  BufferAttribute,
  DynamicDrawUsage,
  Group,
  InstancedBufferAttribute,
  InstancedMesh,
  LinearFilter,
  MathUtils,
  Mesh,
  MeshBasicMaterial,
  RingGeometry,
  SRGBColorSpace,
  Texture,
} from "three";

import type { Weights } from "./blend-shapes";
import { translate } from "./blend-shapes";

/** The front of an ellipsoid, in metres from a mannequin's head joint. It is 2 wide to 3 high. */
export const MASK = { x: 0.036, z: 0.06, depth: 0.092, width: 0.078, height: 0.117 };
/** The share of the ellipsoid's outline that the mask covers. */
const RIM = 0.92;
const MOST_FACES = 256;

/** The x of the mask in front of a point, or NaN beyond its rim. */
export function maskFront(y: number, z: number): number {
  const reach = Math.hypot(y / MASK.width, (z - MASK.z) / MASK.height);
  return reach > RIM + 1e-6 ? NaN : MASK.x + MASK.depth * Math.sqrt(1 - reach * reach);
}

/** As in a photograph, u runs toward the wearer's left and v runs down. It fades at the rim. */
function mask(): RingGeometry {
  const geometry = new RingGeometry(0, 1, 16, 5);
  const { position, uv } = geometry.attributes;
  const colour = new BufferAttribute(new Float32Array(4 * position.count), 4);
  for (let i = 0; i < position.count; i++) {
    const [across, up] = [position.getX(i), position.getY(i)];
    const [y, z] = [RIM * MASK.width * across, MASK.z + RIM * MASK.height * up];
    position.setXYZ(i, maskFront(y, z), y, z);
    uv.setXY(i, (1 + across) / 2, (1 - up) / 2);
    colour.setXYZW(i, 1, 1, 1, 1 - MathUtils.smoothstep(Math.hypot(across, up), 0.85, 1));
  }
  return geometry.setAttribute("color", colour);
}

const SHAPES = new Set([
  ...["jawopen", "mouthpucker", "mouthfunnel", "browinnerup", "lookleft", "lookright"],
  ...["lookup", "lookdown"],
  ...["eyeblink", "eyesquint", "eyewide", "browdown", "browouterup"].flatMap(sided),
  ...["mouthsmile", "mouthfrown", "mouthstretch"].flatMap(sided),
]);

function sided(shape: string): string[] {
  return [`${shape}left`, `${shape}right`];
}

/**
 * For each side: how open the eye is, the lift of the brow's inner and outer ends, and that of the
 * mouth's corner. Then the mouth's opening and width, and the gaze to the left and up.
 */
export function features(face: Weights): Record<"left" | "right" | "middle", number[]> {
  const weights = translate(face, SHAPES);
  const of = (shape: string) => weights.get(shape) ?? 0;
  const [left, right] = ["left", "right"].map((side) => [
    (1 - of(`eyeblink${side}`)) * (1 - 0.45 * of(`eyesquint${side}`) + 0.3 * of(`eyewide${side}`)),
    of("browinnerup") - of(`browdown${side}`),
    of(`browouterup${side}`) - 0.2 * of(`browdown${side}`),
    of(`mouthsmile${side}`) - of(`mouthfrown${side}`),
  ]);
  const stretch =
    of("mouthstretchleft") + of("mouthstretchright") + Math.max(0, left[3] + right[3]);
  const round = Math.max(of("mouthpucker"), 0.7 * of("mouthfunnel"));
  const middle = [
    Math.max(of("jawopen"), 0.25 * round),
    (1 + 0.15 * Math.min(stretch, 2)) * (1 - 0.55 * round),
    of("lookleft") - of("lookright"),
    of("lookup") - of("lookdown"),
  ];
  return { left, right, middle };
}

const PARTS = ["left", "right", "middle"] as const;
const VARYINGS = "varying vec4 vLeft, vRight, vMiddle; varying vec2 spot;";

/** Lengths are centimetres on the face, and each shape is a signed distance. */
const FEATURES = /* glsl */ `
  float lips(vec2 p, vec2 radii) {
    float across = min(abs(p.x) / radii.x, 1.0);
    vec2 beyond = abs(p) - radii * vec2(1.0, sqrt(1.0 - across * across));
    return length(max(beyond, 0.0)) + min(max(beyond.x, beyond.y), 0.0) - 0.18;
  }
  float stroke(vec2 p, vec2 from, vec2 to) {
    vec2 along = to - from;
    return distance(p, from + along * clamp(dot(p - from, along) / dot(along, along), 0.0, 1.0));
  }
  float glow() {
    vec4 side = spot.x > 0.0 ? vLeft : vRight;
    vec2 p = vec2(abs(spot.x), spot.y);
    vec2 gaze = vec2(0.8 * sign(spot.x), 0.5) * vMiddle.zw;
    vec2 lids = vec2(1.2 - 0.25 * side.x, 0.2 + side.x);
    float eye = (length((p - vec2(2.7, 7.0) - gaze) / lids) - 1.0) * min(lids.x, lids.y);
    float brow = stroke(p, vec2(1.6, 9.5 + 0.9 * side.y), vec2(3.8, 9.4 + 0.8 * side.z)) - 0.2;
    float wide = 2.0 * vMiddle.y, corner = min(p.x / wide, 1.1);
    float line = 2.0 - 0.9 * vMiddle.x + (0.15 + 1.1 * side.w) * (corner * corner - 0.35);
    float mouth = lips(vec2(p.x, p.y - line), vec2(wide, 1.4 * vMiddle.x));
    return clamp(0.5 - min(min(eye, brow), mouth) / max(length(fwidth(spot)), 1e-4), 0.0, 1.0);
  }
`;

/** Every mannequin's eyes, brows and mouth, in one draw call. Add the nearest first. */
export class Features extends InstancedMesh<RingGeometry, MeshBasicMaterial> {
  constructor() {
    const look = { transparent: true, depthWrite: false, toneMapped: false };
    super(mask(), new MeshBasicMaterial(look), MOST_FACES);
    const each = (size: number) =>
      new InstancedBufferAttribute(new Float32Array(size * MOST_FACES), size).setUsage(
        DynamicDrawUsage,
      );
    for (const part of PARTS) this.geometry.setAttribute(part, each(4));
    this.instanceColor = each(3);
    this.frustumCulled = false;
    this.material.onBeforeCompile = (shader) => {
      shader.vertexShader = `attribute vec4 ${PARTS}; ${VARYINGS}\n${shader.vertexShader}`.replace(
        "#include <begin_vertex>",
        "$&\nvLeft = left; vRight = right; vMiddle = middle; spot = 100.0 * position.yz;",
      );
      shader.fragmentShader = shader.fragmentShader
        .replace("void main() {", `${VARYINGS}${FEATURES}\n$&`)
        .replace(
          "#include <color_fragment>",
          "$&\ndiffuseColor = vec4(0.55 + 0.45 * diffuseColor.rgb, glow());",
        );
    };
  }

  begin(): void {
    this.count = 0;
    this.instanceMatrix.needsUpdate = this.instanceColor!.needsUpdate = true;
    for (const part of PARTS) this.geometry.attributes[part].needsUpdate = true;
  }

  draw(head: Matrix4, face: Weights, colour: Color): void {
    if (this.count === MOST_FACES) return;
    const values = features(face);
    for (const part of PARTS)
      this.geometry.attributes[part].array.set(values[part], 4 * this.count);
    this.setMatrixAt(this.count, head);
    this.setColorAt(this.count++, colour);
  }
}

export interface Portrait {
  name: string;
  picture: ImageBitmap;
  /** Places the mask, as a mannequin's head is placed. */
  head: Matrix4;
}

export class Pictures extends Group {
  private readonly geometry = mask();
  private readonly masks = new Map<string, Mesh<RingGeometry, MeshBasicMaterial>>();

  update(portraits: Portrait[]): void {
    for (const [name, { material }] of this.masks) {
      if (portraits.some((portrait) => portrait.name === name)) continue;
      material.map?.dispose();
      material.dispose();
      this.remove(this.masks.get(name)!);
      this.masks.delete(name);
    }
    for (const { name, picture, head } of portraits) {
      const { matrix, material } = this.masks.get(name) ?? this.create(name);
      matrix.copy(head);
      if (material.map?.image === picture) continue;
      // A texture cannot change its size, and a closed bitmap no longer tells what that was.
      material.map?.dispose();
      material.map = Object.assign(new Texture(picture), {
        colorSpace: SRGBColorSpace,
        flipY: false,
        generateMipmaps: false,
        minFilter: LinearFilter,
        needsUpdate: true,
      });
    }
  }

  private create(name: string) {
    const look = { transparent: true, vertexColors: true, toneMapped: false };
    const mesh = new Mesh(this.geometry, new MeshBasicMaterial(look));
    mesh.matrixAutoUpdate = false;
    this.add(mesh);
    this.masks.set(name, mesh);
    return mesh;
  }
}
