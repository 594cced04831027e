/** A glTF or VRM file. Import this lazily: it brings the loader, which most shows never need. */

import type { VRM } from "@pixiv/three-vrm";
import type { Material, Object3D } from "three";
import { Light, LoadingManager, Mesh, MeshStandardMaterial, SkinnedMesh, Texture } from "three";
import type { GLTF, GLTFLoaderPlugin, GLTFParser } from "three/addons/loaders/GLTFLoader.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { clone } from "three/addons/utils/SkeletonUtils.js";

import type { AssetFolder } from "./asset-folder";

const GLB = { magic: "glTF", jsonLength: 12, json: 20 };
/** Their decoders are separate downloads that the page does not carry. */
const UNSUPPORTED = [
  // The loader does not fall back on a file's uncompressed meshes, as it does on its other images.
  { title: "Draco", extension: "KHR_draco_mesh_compression", listedIn: "extensionsUsed" },
  { title: "KTX2", extension: "KHR_texture_basisu", listedIn: "extensionsRequired" },
] as const;
/** There is no environment to reflect, so full metal would be black. */
const MOST_METAL = 0.5;

/** What is read of a file before the loader sees it. */
interface Manifest {
  buffers?: { uri?: string }[];
  images?: { uri?: string }[];
  extensionsUsed?: string[];
  extensionsRequired?: string[];
}

/** One user's copy. It shares the model's geometry and textures. */
export interface Instance {
  scene: Object3D;
  vrm?: VRM;
  dispose(): void;
}

type Parse = (sharing?: GLTF) => Promise<GLTF>;

export class Model {
  private constructor(
    private readonly original: GLTF,
    private readonly parseAgain: Parse,
  ) {}

  /** Throws an error whose message says what is wrong with the file. */
  static async parse(bytes: ArrayBuffer, name: string, folder: AssetFolder): Promise<Model> {
    const manifest = readManifest(bytes);
    for (const { uri } of [...(manifest.buffers ?? []), ...(manifest.images ?? [])]) {
      if (uri !== undefined) folder.follow(uri, name);
    }
    for (const { title, extension, listedIn } of UNSUPPORTED) {
      if (manifest[listedIn]?.includes(extension)) {
        throw new Error(`it needs ${title} compression, so export it without`);
      }
    }
    const unread: string[] = [];
    const manager = new LoadingManager().setURLModifier((link) => folder.follow(link, name));
    manager.onError = (url) => unread.push(url);
    const parse = await parserFor(bytes, manifest, () =>
      new GLTFLoader(manager).setRequestHeader(folder.headers),
    );
    const original = await parse().catch((error: Error) => error);
    if (unread.length) {
      const file = /^https?:/.test(unread[0]) && unread[0].split("/").pop();
      throw new Error(`${file ? `its file ${file}` : "an image in it"} is missing or damaged`);
    }
    if (original instanceof Error) throw new Error(`it is damaged (${original.message})`);
    if (!original.scene || !meshesOf(original.scene).length) throw new Error("it has no mesh");
    return new Model(original, parse);
  }

  /** A copy that stands as it was saved. */
  copy(): Instance {
    const scene = prepared(clone(this.original.scene));
    return { scene, dispose: () => release(scene) };
  }

  /** A copy to animate. A VRM's expressions and springs cannot be cloned, so it is parsed again. */
  async embody(): Promise<Instance> {
    if (!this.original.userData.vrm) return this.copy();
    const { scene, userData, parser } = await this.parseAgain(this.original);
    const shared = meshesOf(this.original.scene);
    meshesOf(scene).forEach((mesh, i) => (mesh.geometry = shared[i].geometry));
    const dispose = () => {
      release(scene);
      for (const material of materialsOf(scene)) material.dispose();
      // A texture with a transform is a copy, and the graphics card keeps its image while any lasts.
      const { associations } = this.original.parser;
      for (const texture of texturesOf(parser)) if (!associations.has(texture)) texture.dispose();
    };
    return { scene: prepared(scene), vrm: userData.vrm, dispose };
  }

  dispose(): void {
    for (const { geometry } of meshesOf(this.original.scene)) geometry.dispose();
    for (const material of materialsOf(this.original.scene)) material.dispose();
    for (const texture of texturesOf(this.original.parser)) texture.dispose();
  }
}

function readManifest(bytes: ArrayBuffer): Manifest {
  const text = (start: number, length?: number) =>
    new TextDecoder().decode(new Uint8Array(bytes, start, length));
  try {
    const binary = text(0, GLB.magic.length) === GLB.magic;
    const length = binary ? new DataView(bytes).getUint32(GLB.jsonLength, true) : undefined;
    const manifest = JSON.parse(text(binary ? GLB.json : 0, length));
    if (manifest.asset.version.startsWith("2.")) return manifest;
  } catch {
    // However it fails, the cure is the same.
  }
  throw new Error("it is not a whole glTF 2 or VRM file");
}

async function parserFor(
  bytes: ArrayBuffer,
  { extensionsUsed = [] }: Manifest,
  newLoader: () => GLTFLoader,
): Promise<Parse> {
  const uses = (pattern: RegExp) => extensionsUsed.some((name) => pattern.test(name));
  const vrm = uses(/^VRM/) ? await import("@pixiv/three-vrm") : null;
  const meshopt = uses(/meshopt/)
    ? await import("three/addons/libs/meshopt_decoder.module.js")
    : null;
  return (sharing) => {
    const loader = newLoader();
    if (meshopt) loader.setMeshoptDecoder(meshopt.MeshoptDecoder);
    if (vrm) {
      loader.register((parser) => new vrm.VRMLoaderPlugin(parser, { autoUpdateHumanBones: false }));
    }
    if (sharing) loader.register((parser) => share(parser, sharing.parser));
    return loader.parseAsync(bytes, "");
  };
}

/** A plugin's own `loadTexture` would be asked only after the built-in ones for WebP and Meshopt. */
function share(parser: GLTFParser, original: GLTFParser): GLTFLoaderPlugin {
  const load = parser.getDependency.bind(parser);
  parser.getDependency = (type, index) =>
    type === "texture" || type === "bufferView"
      ? original.getDependency(type, index)
      : load(type, index);
  return { name: "sharing" };
}

/** The venue lights everything: a file's own lamps would recompile every shader as they came and went. */
function prepared(scene: Object3D): Object3D {
  scene.traverse((node) => {
    if (node instanceof Light) node.visible = false;
    if (node instanceof Mesh) node.castShadow = node.receiveShadow = true;
  });
  for (const material of materialsOf(scene)) {
    if (material instanceof MeshStandardMaterial) {
      material.metalness = Math.min(material.metalness, MOST_METAL);
    }
  }
  return scene;
}

function release(scene: Object3D): void {
  scene.removeFromParent();
  for (const mesh of meshesOf(scene)) if (mesh instanceof SkinnedMesh) mesh.skeleton.dispose();
}

function texturesOf({ associations }: GLTFParser): Texture[] {
  return [...associations.keys()].filter((part) => part instanceof Texture);
}

function meshesOf(scene: Object3D): Mesh[] {
  return scene.getObjectsByProperty("isMesh", true) as Mesh[];
}

function materialsOf(scene: Object3D): Material[] {
  return meshesOf(scene).flatMap(({ material }) => material);
}
