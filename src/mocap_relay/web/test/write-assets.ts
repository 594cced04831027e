/** Writes the browser tests' assets into a folder, and prints what the dolls' vertices hang from. */

import { writeFileSync } from "node:fs";
import { join } from "node:path";

import { doll } from "./doll";
import { block } from "./gltf-writer";

const write = (name: string, bytes: Buffer) => writeFileSync(join(process.argv[2], name), bytes);

const { file, vertices } = doll({
  naming: "mixamo",
  aPose: true,
  unit: 0.01,
  size: 1.4,
  facing: 2,
});
write("doll.glb", file.glb());
write("doll.vrm", doll({ vrm: 1, size: 0.8 }).file.glb());
write("broken.glb", file.glb().subarray(0, 4000));
const boards = block([-4, -0.3, -3], [4, 0, 3], "boards.png");
write("stage.gltf", boards.gltf("stage.bin"));
write("stage.bin", boards.binary);
console.log(JSON.stringify(vertices.map(({ joint, offset }) => [joint, ...offset])));
