// Plays a BVH or glTF file with three.js, and prints where its bones are at the given times.
// Run it from the web page's folder, with this text on stdin: node --input-type=module - FILE TIME...
import { readFileSync } from "node:fs";
import { AnimationMixer, Box3, Group, Vector3 } from "three";
import { BVHLoader } from "three/addons/loaders/BVHLoader.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

globalThis.ProgressEvent ??= class {};
const [file, ...times] = process.argv.slice(2);
const content = readFileSync(file);
let scene, clip;
if (file.endsWith(".bvh")) {
  const read = new BVHLoader().parse(content.toString());
  scene = new Group().add(read.skeleton.bones[0]);
  scene.scale.setScalar(0.01);
  clip = read.clip;
} else {
  const read = await new GLTFLoader().parseAsync(new Uint8Array(content).buffer, "");
  [scene, clip] = [read.scene, read.animations[0]];
}
const mixer = new AnimationMixer(scene);
mixer.clipAction(clip).play();
const frames = times.map((time) => {
  mixer.setTime(Number(time));
  scene.updateMatrixWorld(true);
  const bones = [];
  scene.traverse((node) => {
    if (node.isBone && node.name !== "ENDSITE") bones.push(node.getWorldPosition(new Vector3()).toArray());
  });
  const box = new Box3().setFromObject(scene, true);
  return { bones, skin: [box.min.toArray(), box.max.toArray()] };
});
console.log(JSON.stringify(frames));
