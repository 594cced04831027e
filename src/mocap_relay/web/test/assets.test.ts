/** Avatars, stages and props, with their files served over HTTP. */

import assert from "node:assert/strict";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import type { InstancedMesh, Mesh, Object3D, SkinnedMesh, Texture } from "three";
import { Box3, Quaternion, Raycaster, Vector3 } from "three";

import type { Member, Pose } from "../src/client";
import { Joint, JOINTS, World } from "../src/client";
import { Kind } from "../src/client/wire";
import { QUALITIES } from "../src/scene/quality";
import { Stage } from "../src/scene/stage";
import type { Build } from "./doll";
import { doll, JAW_DROP, NAMING_NAMES, performer, SKELETON } from "./doll";
import { block, paintWithWebP } from "./gltf-writer";
import { near, poseAt, seeded } from "./support";

const files = new Map<string, Buffer>();
const requests: string[] = [];
const server = createServer(({ url, headers }, response) => {
  requests.push(url!);
  const file = files.get(decodeURIComponent(url!).replace("/show/assets/", ""));
  response.writeHead(headers.authorization !== "Bearer secret" ? 401 : file ? 200 : 404).end(file);
});
before(() => new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve)));
after(() => server.close().closeAllConnections());
// The loader reports its progress as a browser would.
Object.assign(globalThis, { ProgressEvent: Event });

class Show {
  readonly world = new World();
  readonly troubles: string[] = [];
  readonly stage = new Stage({
    assets: {
      base: new URL(`http://127.0.0.1:${(server.address() as AddressInfo).port}/show/?world=a`),
      token: "secret",
    },
    onTrouble: (message) => this.troubles.push(message),
  });
  now = 100;

  enter(name: string, pose: Pose, more: Partial<Member> = {}): number {
    const slot = this.world.members.size;
    const member = { slot, name, kind: "performer", size: 0, audience: false, avatar: "", ...more };
    this.world.applyRoster({ removed: [], added: [member] });
    this.world.push(slot, pose, this.now);
    return slot;
  }

  express(name: string, kind: number, bytes: number[]): void {
    this.world.takeExpression({ kind, name, time: -1, content: Uint8Array.from(bytes) }, this.now);
  }

  draw(seconds = 0): void {
    this.stage.update(this.world, (this.now += seconds), new Vector3(), QUALITIES.lowest);
    this.stage.updateMatrixWorld();
  }

  async until(done: () => unknown): Promise<void> {
    for (let tries = 0; this.draw(), !done(); tries++) {
      assert.ok(tries < 4000, `it never happened; ${this.troubles}`);
      await sleep(5);
    }
  }

  get skins(): SkinnedMesh[] {
    return this.stage.getObjectsByProperty("isSkinnedMesh", true) as SkinnedMesh[];
  }

  /** The meshes that came from `block`. */
  get blocks(): Object3D[] {
    return this.stage.getObjectsByProperty("name", "mesh_0");
  }

  get mannequinHeads(): number {
    const meshes = this.stage.getObjectsByProperty("isInstancedMesh", true) as InstancedMesh[];
    return meshes.find(({ geometry }) => geometry.attributes.middle)!.count;
  }
}

function skinned(mesh: Mesh): Vector3[] {
  return Array.from({ length: mesh.geometry.attributes.position.count }, (_, i) =>
    mesh.getVertexPosition(i, new Vector3()).applyMatrix4(mesh.matrixWorld),
  );
}

/** Rodrigues' formula, which shares nothing with the quaternions under test. */
function turned(point: Vector3, vector: number[]): Vector3 {
  const angle = Math.hypot(...vector);
  const axis = new Vector3(...vector).normalize();
  return point
    .clone()
    .multiplyScalar(Math.cos(angle))
    .addScaledVector(axis.clone().cross(point), Math.sin(angle))
    .addScaledVector(axis, axis.dot(point) * (1 - Math.cos(angle)));
}

const BUILDS: Record<string, Build> = {
  ...Object.fromEntries(NAMING_NAMES.map((naming) => [`${naming}'s names`, { naming }])),
  "an A-pose": { naming: "unreal", aPose: true },
  "a giant in centimetres, facing askew": {
    naming: "mixamo",
    aPose: true,
    unit: 0.01,
    size: 30,
    facing: 2,
  },
  "no chest or toes": { naming: "vroid", without: ["chest", "left_toes", "right_toes"] },
  "feet that hang from the root": { naming: "rigify", loose: ["left_foot", "right_foot"] },
  "VRM 0": { vrm: 0, size: 0.8 },
  "VRM 1": { vrm: 1, size: 1.1, without: ["chest"] },
};

for (const [title, build] of Object.entries(BUILDS)) {
  test(`every vertex is where the pose puts it, for an avatar with ${title}`, async () => {
    const { file, vertices } = doll(build);
    files.set("a doll #1", file.glb());
    const random = seeded(3);
    const steps = SKELETON.map(({ name }) =>
      [0, 0, 0].map(() => (build.without?.includes(name) ? 0 : Math.round(60 * random() - 30))),
    );
    const turns = steps.map((vector) => vector.map((step) => 0.025 * step));
    const [show, scale] = [new Show(), 0.9];
    show.enter(
      "Ann",
      performer(scale, 2, (joint) => turns[joint]),
      { avatar: "a doll #1" },
    );
    show.express("Ann", Kind.hands, [3, ...steps.slice(JOINTS.length).flat()]);
    await show.until(() => show.skins.length);

    skinned(show.skins[0]).forEach((actual, i) => {
      let point = vertices[i].offset;
      for (let joint = vertices[i].joint; joint >= 0; joint = SKELETON[joint].parent) {
        point = turned(point, turns[joint]).add(new Vector3(...SKELETON[joint].offset));
      }
      near(
        actual.toArray(),
        [2 + scale * point.x, 1 + scale * point.y, scale * (0.95 + point.z)],
        2e-4,
      );
    });
    assert.deepEqual([show.troubles, show.mannequinHeads], [[], 0]);
  });
}

test("a short-legged avatar is as tall as its wearer, and keeps its soles on the floor", async () => {
  const { file, vertices } = doll({ naming: "mixamo", legs: 0.5 });
  files.set("stout.glb", file.glb());
  const bend = (joint: number) => [0, [-1, 2, -1, 0][(joint - Joint.left_upper_leg) % 4] ?? 0, 0];
  const squat = performer(1, 4, bend);
  squat.positions.forEach(
    (_, i) => i % 3 === 2 && (squat.positions[i] -= 0.83 * (1 - Math.cos(1))),
  );
  const show = new Show();
  for (const pose of [performer(), squat]) show.enter("Ann", pose, { avatar: "stout.glb" });
  await show.until(() => show.skins.length === 2);
  const [standing, squatting] = show.skins.map(skinned);
  for (const points of [standing, squatting]) near(new Box3().setFromPoints(points).min.z, 0, 1e-4);
  const crown = vertices.findIndex(({ joint }) => joint === Joint.head);
  near(standing[crown].z - (vertices[crown].offset.z * 1.58) / (1.58 - 0.415), 1.58, 1e-4);
});

test("wearers share one download and its geometry, but have their own mouths", async () => {
  for (const build of [{ naming: "mixamo" }, { vrm: 0 }, { vrm: 1 }] as Build[]) {
    const { file, vertices } = doll(build);
    files.set("shared", file.glb());
    requests.length = 0;
    const show = new Show();
    const names = ["arkit", "vmc", "voice", "both"];
    names.forEach((name, i) => show.enter(name, performer(1, i), { avatar: "shared" }));
    show.world.facts.set("shapes", ["jawOpen", "A", "Blink"]);
    show.express("arkit", Kind.face, [0, 51]);
    show.express("vmc", Kind.face, [1, 255]);
    show.express("both", Kind.face, [2, 255]);
    show.stage.mouths.set("voice", 0.5).set("both", 1);
    await show.until(() => show.skins.length === 4);

    const crown = vertices.findIndex(({ joint }) => joint === Joint.head);
    const points = show.skins.map((skin) => skinned(skin)[crown]).sort((a, b) => a.x - b.x);
    const open = points.map(({ z }) => (1.58 + vertices[crown].offset.z - z) / JAW_DROP);
    near(open, build.naming ? [0.2, 0.8, 0.4, 0] : [0.2, 1, 0.5, 0], 1e-3);
    assert.equal(new Set(show.skins.map(({ geometry }) => geometry)).size, 1);
    assert.deepEqual(requests, ["/show/assets/shared"]);
  }
});

test("a VRM's wearers share a WebP image, which is freed after the last of them", async () => {
  let decoded = 0;
  const createImageBitmap = async () => ({ width: 2, height: 2, serial: ++decoded });
  Object.assign(globalThis, { self: globalThis, createImageBitmap });
  const { file } = doll({ vrm: 1 });
  paintWithWebP(file, "skin.webp");
  files.set("painted.vrm", file.glb()).set("skin.webp", Buffer.from("RIFF"));
  const show = new Show();
  for (const name of ["Ann", "Bo", "Cy"]) show.enter(name, performer(), { avatar: "painted.vrm" });
  await show.until(() => show.skins.length === 3);

  const maps = show.skins.map(({ material }) => ([material].flat()[0] as any).map as Texture);
  assert.deepEqual([decoded, new Set(maps.map(({ source }) => source)).size], [1, 1]);
  const kept = new Set(maps);
  for (const map of maps) map.addEventListener("dispose", () => kept.delete(map));
  show.world.applyRoster({ removed: [...show.world.members.keys()], added: [] });
  for (const seconds of [1, 31, 0]) show.draw(seconds);
  assert.equal(kept.size, 0);
});

test("a VRM's hair hangs toward our floor", async () => {
  files.set("hair.vrm", doll({ vrm: 1, size: 2 }).file.glb());
  const show = new Show();
  show.enter("Ann", performer(), { avatar: "hair.vrm" });
  await show.until(() => show.skins.length);
  for (let frame = 0; frame < 60; frame++) show.draw(1 / 30);
  near(
    show.stage.getObjectByName("tip")!.getWorldPosition(new Vector3()).toArray(),
    [2, 1, 1.53],
    1e-3,
  );
});

test("in a crowd the cast and the nearest wear their avatars, and idle models are freed", async () => {
  files.set("crowd.glb", doll({ naming: "mixamo" }).file.glb());
  const show = new Show();
  for (let i = 0; i < 100; i++) {
    show.enter(`guest ${i}`, performer(1, 3 + i), { avatar: "crowd.glb", audience: true });
  }
  show.enter("Hamlet", performer(1, -9), { avatar: "crowd.glb" });
  await show.until(() => show.skins.length === QUALITIES.lowest.avatars);
  const places = show.skins.map((skin) => Math.round(skinned(skin)[0].x));
  assert.deepEqual([places.sort(), show.mannequinHeads], [[-9, 3, 4, 5], 97]);
  assert.ok(show.stage.sights.every(({ x }) => x === -9));

  let freed = false;
  show.skins[0].geometry.addEventListener("dispose", () => (freed = true));
  show.world.applyRoster({ removed: [...show.world.members.keys()], added: [] });
  show.draw(1);
  assert.deepEqual([show.skins.length, freed], [0, false]);
  show.draw(31);
  show.draw();
  assert.ok(freed);
});

test("an avatar that cannot be used leaves a mannequin and one message", async () => {
  const good = doll({ naming: "mixamo" }).file;
  const draco = block([0, 0, 0], [1, 1, 1]);
  draco.json.extensionsUsed = ["KHR_draco_mesh_compression"];
  const ktx2 = block([0, 0, 0], [1, 1, 1]);
  ktx2.json.extensionsUsed = ktx2.json.extensionsRequired = ["KHR_texture_basisu"];
  const cases: [Buffer | null, RegExp][] = [
    [null, /not in the asset folder/],
    [Buffer.from("<html>"), /not a whole glTF/],
    [good.glb().subarray(0, 100), /not a whole glTF/],
    [good.glb().subarray(0, -5000), /damaged/],
    [good.gltf("absent.bin"), /its file absent.bin is missing/],
    [draco.glb(), /needs Draco/],
    [ktx2.glb(), /needs KTX2/],
    [block([0, 0, 0], [1, 1, 1]).glb(), /no skeleton/],
    [doll({}).file.glb(), /no bone is named as its hips, head/],
    [doll({ naming: "unreal", without: ["left_lower_leg"] }).file.glb(), /its left lower leg\./],
    [doll({ vrm: 1, without: ["left_foot"] }).file.glb(), /leftFoot/],
  ];
  for (const [bytes, cause] of cases) {
    files.delete("bad.glb");
    if (bytes) files.set("bad.glb", bytes);
    const show = new Show();
    for (const name of ["Ann", "Bo"]) show.enter(name, performer(), { avatar: "bad.glb" });
    await show.until(() => show.troubles.length);
    show.draw(1);
    assert.deepEqual([show.troubles.length, show.mannequinHeads, show.skins.length], [1, 2, 0]);
    assert.match(
      show.troubles[0],
      /^The avatar bad.glb cannot be shown: .* a mannequin instead\.$/,
    );
    assert.match(show.troubles[0], cause);
  }
});

test("a file that was missing is shown once it is there", async () => {
  const show = new Show();
  show.enter("Ann", performer(), { avatar: "late.glb" });
  await show.until(() => show.troubles.length);
  files.set("late.glb", doll({ naming: "mixamo" }).file.glb());
  show.draw(31);
  await show.until(() => show.skins.length);
  assert.equal(show.troubles.length, 1);
});

test("links may lead anywhere in the asset folder, and nowhere else", async () => {
  const [crate, { port }] = [block([0, 0, 0], [1, 1, 1]), server.address() as AddressInfo];
  files.set("data.bin", crate.binary);
  const open = async (bytes: Buffer, stage = "sets/a.gltf") => {
    files.set("sets/a.gltf", bytes);
    requests.length = 0;
    const show = new Show();
    show.world.facts.set("venue", { stage });
    await show.until(() => show.troubles.length || show.blocks.length);
    return show.troubles.join();
  };
  assert.equal(await open(crate.gltf("../data.bin")), "");
  assert.equal(await open(crate.gltf(`data:;base64,${crate.binary.toString("base64")}`)), "");
  const outside = [
    "../../x",
    "%2e%2e/%2E%2E/x",
    "..%2f..%2fx",
    "..\\..\\x",
    "/x",
    "../../assets2/x",
  ];
  for (const link of [...outside, `//127.0.0.1:${port}/x`, `http://127.0.0.1:${port}/x`]) {
    for (const bytes of [crate.gltf(link), block([0, 0, 0], [1, 1, 1], link).glb()]) {
      assert.match(await open(bytes), /outside the asset folder. You see a bare stage/);
      assert.deepEqual(requests, ["/show/assets/sets/a.gltf"]);
    }
  }
  assert.match(await open(crate.glb(), "../x"), /outside the asset folder/);
  assert.deepEqual(requests, []);
});

test("seats stand until a glTF stage comes, whose +Z is our +x", async () => {
  files.set("set.glb", block([-1, 0, 2], [3, 0.5, 7]).glb());
  const show = new Show();
  show.world.facts.set("venue", {
    stage: "set.glb",
    seats: [{ position: [30, 0, 1], yaw: Math.PI }],
  });
  const under = (x: number) => {
    const ray = new Raycaster(new Vector3(x, 0, 3), new Vector3(0, 0, -1));
    const meshes = show.stage.getObjectsByProperty("isMesh", true).filter(({ visible }) => visible);
    return ray.intersectObjects(meshes, false)[0].point.z;
  };
  show.draw();
  near([under(30), under(29.5)], [1.42, 1]);
  assert.ok(under(30.25) > 1.8, "the backrest is away from the stage");
  assert.ok(show.stage.venue.main.floor.pool.z > 30);
  await show.until(() => show.blocks.length);
  const { min, max } = new Box3().setFromObject(show.blocks[0]);
  near([...min, ...max], [2, -1, 0, 7, 3, 0.5]);
  assert.ok(under(30) < 0, "the seat has gone, and the bare floor is under the set");
});

test("a prop's model is centred in its cube, and a held prop takes its group along", async () => {
  files.set("plank.glb", block([10, 10, 10], [14, 11, 12]).glb());
  const show = new Show();
  const props = [
    { name: "a", group: "g" },
    { name: "b", group: "g" },
    { name: "c", model: "plank.glb" },
  ];
  show.world.facts.set("props", props);
  props.forEach(({ name }, i) => show.enter(name, poseAt(0, i), { kind: "prop", size: 0.5 }));
  await show.until(() => show.blocks.length);
  const { min, max } = new Box3().setFromObject(show.blocks[0]);
  near([...min, ...max], [1.875, -0.25, -0.0625, 2.125, 0.25, 0.0625]);

  const shown = () => show.stage.propsShown.flatMap(({ position, size }) => [...position, size]);
  const rotation = new Quaternion(0, 0, Math.SQRT1_2, Math.SQRT1_2);
  show.stage.held.set("a", { position: new Vector3(0, 0, 1), rotation, size: 1 });
  show.draw();
  // The roster's sizes come before the poses do.
  for (const member of show.world.members.values()) member.size = member.name === "c" ? 0.5 : 1;
  show.draw();
  near(shown(), [0, 0, 1, 1, 0, 2, 1, 1, 2, 0, 0, 0.5]);
  show.stage.held.clear();
  show.draw(1);
  near(shown(), [0, 0, 0, 1, 1, 0, 0, 1, 2, 0, 0, 0.5]);
});

test("a picture lies in front of the face, as a photograph does, but not on one's own", async () => {
  files.set("face.glb", doll({ naming: "mixamo", unit: 0.01, facing: 1 }).file.glb());
  for (const avatar of ["", "face.glb"]) {
    const show = new Show();
    show.enter("Ann", performer(), { avatar });
    const picture = { width: 80, height: 120 } as ImageBitmap;
    show.stage.pictures.set("Ann", picture);
    await show.until(() => !avatar || show.skins.length);
    const hit = (y: number, z: number) =>
      new Raycaster(new Vector3(3, 1 + y, 1.58 + z), new Vector3(-1, 0, 0), 0, 1.2)
        .intersectObjects(show.stage.getObjectsByProperty("isMesh", true))
        .at(0);
    const { object, uv } = hit(0.04, 0.11)!;
    assert.equal((object as Mesh<never, any>).material.map.image, picture);
    assert.ok(uv!.x > 0.6 && uv!.y < 0.4, "her upper left is the picture's upper right");

    Object.assign(show.stage, { self: "Ann", firstPerson: true });
    show.draw();
    for (const mesh of show.stage.getObjectsByProperty("isInstancedMesh", true)) {
      (mesh as InstancedMesh).computeBoundingSphere();
    }
    assert.equal(hit(0.04, 0.11), undefined);
  }
});
