/** Writes glTF files by hand, so that nothing of the loader's is on both sides of a test. */

import { BoxGeometry, Vector3 } from "three";

const COMPONENTS = { SCALAR: 1, VEC2: 2, VEC3: 3, VEC4: 4, MAT4: 16 };

export class GltfWriter {
  readonly json: Record<string, any> = {
    asset: { version: "2.0" },
    scenes: [{ nodes: [0] }],
    nodes: [],
    accessors: [],
    bufferViews: [],
  };
  binary: Buffer = Buffer.alloc(0);

  accessor(type: keyof typeof COMPONENTS, values: number[], integers = false): number {
    const data = Buffer.from((integers ? Uint16Array : Float32Array).from(values).buffer);
    const size = COMPONENTS[type];
    const bound = (pick: (...values: number[]) => number) =>
      Array.from({ length: size }, (_, k) => pick(...values.filter((_, i) => i % size === k)));
    const view = { buffer: 0, byteOffset: this.binary.length, byteLength: data.length };
    this.binary = padded(Buffer.concat([this.binary, data]), 0);
    this.json.accessors.push({
      bufferView: this.json.bufferViews.push(view) - 1,
      componentType: integers ? 5123 : 5126,
      count: values.length / size,
      type,
      min: bound(Math.min),
      max: bound(Math.max),
    });
    return this.json.accessors.length - 1;
  }

  points(points: Vector3[]): number {
    return this.accessor(
      "VEC3",
      points.flatMap((point) => point.toArray()),
    );
  }

  /** A `.gltf`, whose `binary` lies at `uri`. */
  gltf(uri?: string): Buffer {
    const buffers = [{ byteLength: this.binary.length, uri }];
    return Buffer.from(JSON.stringify({ ...this.json, buffers }));
  }

  glb(): Buffer {
    const json = padded(this.gltf(), 0x20);
    const words = (...values: number[]) => Buffer.from(Uint32Array.from(values).buffer);
    const length = 28 + json.length + this.binary.length;
    const [text, data] = [words(json.length, 0x4e4f534a), words(this.binary.length, 0x004e4942)];
    return Buffer.concat([words(0x46546c67, 2, length), text, json, data, this.binary]);
  }
}

function padded(bytes: Buffer, fill: number): Buffer {
  return Buffer.concat([bytes, Buffer.alloc(-bytes.length & 3, fill)]);
}

/** The 36 corners of a box's triangles. */
export function boxCorners(low: Vector3, high: Vector3): Vector3[] {
  const { position } = new BoxGeometry().toNonIndexed().translate(0.5, 0.5, 0.5).attributes;
  const size = high.clone().sub(low);
  return Array.from({ length: position.count }, (_, i) =>
    new Vector3().fromBufferAttribute(position, i).multiply(size).add(low),
  );
}

/** A box between two corners in glTF's axes, perhaps with an image all over it. */
export function block(low: number[], high: number[], image?: string): GltfWriter {
  const file = new GltfWriter();
  const corners = boxCorners(new Vector3(...low), new Vector3(...high));
  const attributes = {
    POSITION: file.points(corners),
    TEXCOORD_0: file.accessor(
      "VEC2",
      corners.flatMap(({ x, z }) => [x, z]),
    ),
  };
  file.json.nodes.push({ mesh: 0 });
  file.json.meshes = [{ primitives: [{ attributes, material: 0 }] }];
  file.json.materials = [{ pbrMetallicRoughness: image ? { baseColorTexture: { index: 0 } } : {} }];
  if (image) Object.assign(file.json, { textures: [{ source: 0 }], images: [{ uri: image }] });
  return file;
}

/** Gives the first material a WebP image, with the idle transform that VRoid gives every texture. */
export function paintWithWebP({ json }: GltfWriter, uri: string): void {
  const extensions = { KHR_texture_transform: { offset: [0, 0], scale: [1, 1] } };
  json.materials[0].pbrMetallicRoughness.baseColorTexture = { index: 0, extensions };
  json.textures = [{ extensions: { EXT_texture_webp: { source: 0 } } }];
  json.images = [{ uri }];
  json.extensionsUsed.push("EXT_texture_webp", "KHR_texture_transform");
  json.extensionsRequired = ["EXT_texture_webp"];
}
