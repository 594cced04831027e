import assert from "node:assert/strict";
import { test } from "node:test";

import type { InstancedMesh } from "three";
import { Box3, Color, PerspectiveCamera, Raycaster, Vector3 } from "three";

import { Joint } from "../src/client";
import { connectionFor } from "../src/page/address";
import { frame } from "../src/scene/framing";
import { modelParts } from "../src/scene/mannequin-parts";
import { Mannequins, placeParts } from "../src/scene/mannequins";
import { Palette } from "../src/scene/palette";
import { Governor } from "../src/scene/quality";
import { Venue } from "../src/scene/venue";
import { performer } from "./doll";
import { near, seeded } from "./support";

test("a mannequin stands on the floor at its performer's height and span", () => {
  const parts = modelParts(1);
  for (const scale of [0.6, 1, 1.2]) {
    const bounds = new Box3();
    placeParts(performer(scale), (part, placement) => {
      parts[part].computeBoundingBox();
      bounds.union(parts[part].boundingBox!.clone().applyMatrix4(placement));
    });
    near([bounds.min.z, bounds.max.z, bounds.max.y - 1], [0, 1.75 * scale, 0.91 * scale], 0.02);
  }
});

test("lost limbs are not drawn", () => {
  const pose = performer(1);
  pose.confidences.fill(0, Joint.left_upper_leg).fill(0, Joint.left_lower_arm, Joint.left_hand + 1);
  const drawn: string[] = [];
  placeParts(pose, (part) => drawn.push(part));
  assert.deepEqual(drawn, [
    "pelvis",
    "belly",
    "chest",
    "neck",
    "head",
    "upperArm",
    "forearm",
    "rightHand",
  ]);
});

test("bones of no length give no NaN", () => {
  placeParts(performer(0), (_, { elements }) => assert.ok(elements.every(Number.isFinite)));
});

test("five hundred bodies take as many draw calls as one", () => {
  const census = (count: number) => {
    const mannequins = new Mannequins();
    mannequins.update(Array(count).fill({ pose: performer(1), colour: new Color() }), 1);
    return (mannequins.children as InstancedMesh[]).map((mesh) => mesh.count / count).sort();
  };
  assert.deepEqual(census(500), census(1));
});

test("the ring and board stand where the arena and the rules put them", () => {
  const venue = new Venue();
  venue.arrange((game) => ({ game, position: [1, 2, 0], yaw: Math.PI / 2 }), new Box3());
  venue.updateMatrixWorld();
  const hit = (from: Vector3, along: Vector3) =>
    new Raycaster(from, along).intersectObject(venue.hoop)[0].point;
  near(hit(new Vector3(1, 2 - 0.235, 5), new Vector3(0, 0, -1)).z, 3.048, 0.002);
  near(hit(new Vector3(1, 2, 3.038), new Vector3(0.01, -1, 0).normalize()).y, 2 - 0.225, 0.002);
  near(hit(new Vector3(1.5, 0, 3.6), new Vector3(0, 1, 0)).y, 2.375, 0.002);
});

test("framing shows every point, on wide and tall screens, and no more than it must", () => {
  const random = seeded(4);
  for (const aspect of [0.45, 1, 2.2]) {
    const points = Array.from(
      { length: 12 },
      () => new Vector3(9 * random(), 6 * random(), 4 * random()),
    );
    const back = new Vector3(-0.5, -1, 0.3).normalize();
    const { target, distance } = frame(points, back, 40, aspect);
    const camera = new PerspectiveCamera(40, aspect);
    camera.up.set(0, 0, 1);
    camera.position.copy(target).addScaledVector(back, distance);
    camera.lookAt(target);
    camera.updateMatrixWorld();
    const spots = points.map((point) => point.clone().project(camera));
    near(Math.max(...spots.flatMap(({ x, y }) => [Math.abs(x), Math.abs(y)])), 0.75, 0.15);
  }
});

test("colours differ, and stay with their names", () => {
  const palette = new Palette();
  palette.cast(["b", "c", "d"]);
  const kept = palette.of("d");
  palette.cast(["a", "c", "d", "e"]);
  assert.equal(palette.of("d"), kept);
  assert.equal(new Set(["a", "c", "d", "e"].map((name) => palette.of(name))).size, 4);
});

test("quality falls on a slow renderer, but not for one hitch", () => {
  const after = (gaps: number[]) => {
    const governor = new Governor("high");
    for (const gap of gaps) governor.frame(gap);
    return governor.quality;
  };
  assert.equal(after([30, ...Array(300).fill(1 / 30)]), "high");
  assert.equal(after(Array(20).fill(0.1)), "medium");
  assert.equal(after(Array(200).fill(0.1)), "lowest");
});

test("the socket is beside the page, and the token stays out of its address", () => {
  const page = new URL("https://show.example/night/?world=a%20b#token=x.y");
  const { client, ...address } = connectionFor(page);
  assert.deepEqual(address, { url: "wss://show.example/night/ws", world: "a b", token: "x.y" });
  assert.match(client!, /^\d+(-\d+){3}$/);
});
