/** Hands and faces, from the wire to the mannequin. */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { Matrix4, Quaternion, Vector3 } from "three";

import { World } from "../src/client";
import { MalformedMessage } from "../src/client/reader";
import { Kind } from "../src/client/wire";
import { faceOf, translate } from "../src/scene/blend-shapes";
import { features } from "../src/scene/faces";
import { fingerTurn, placeFingers } from "../src/scene/fingers";
import { near } from "./support";

const golden = JSON.parse(
  readFileSync(new URL("../../../../testing/golden/world.json", import.meta.url), "utf8"),
);

test("the golden hands and face decode, and relax when they stop", () => {
  const world = new World();
  world.facts.set("shapes", golden.shapes);
  for (const { hex, name } of [golden.hands, golden.face]) {
    const bytes = Buffer.from(hex.replaceAll(" ", ""), "hex");
    const message = { kind: bytes[0], time: 5, name, content: bytes.subarray(9 + bytes[7]) };
    world.takeExpression(message, 10);
    const short = { ...message, content: message.content.subarray(0, -1) };
    assert.throws(() => world.takeExpression(short, 10), MalformedMessage);
  }
  const { hands, face } = world.expression("Ann", 5, 11);
  assert.equal(hands[0], null);
  for (let joint = 0; joint < 15; joint++) {
    const turn = fingerTurn(hands[1]!, joint, new Quaternion());
    near(turn.toArray(), golden.hands.right[joint] ?? golden.hands.others);
  }
  assert.deepEqual([...face!.keys()], Object.keys(golden.face.weights));
  near([...face!.values()], Object.values<number>(golden.face.weights));
  assert.deepEqual(world.expression("Ann", 5, 11.6), { hands: [null, null], face: null });
});

test("a face is shown at its body's time, and a held one does not drift toward the next", () => {
  const world = new World();
  world.facts.set("shapes", ["A"]);
  for (const [time, weight] of [
    [1, 0],
    [1.04, 255],
    [1.54, 51],
  ]) {
    world.takeExpression(
      { kind: Kind.face, name: "Ann", time, content: Uint8Array.of(0, weight) },
      2,
    );
  }
  const open = (time: number) => world.expression("Ann", time, 2).face!.get("A") ?? 0;
  near([0.5, 1.01, 1.4, 1.49, 3].map(open), [0, 0.25, 1, 0.6, 0.2]);
});

test("a mannequin's finger bends at its knuckle toward the palm", () => {
  for (const side of [0, 1]) {
    const hand = new Float32Array(45);
    hand[3 * 6] = (side ? 1 : -1) * (Math.PI / 2);
    const joints: Vector3[] = [];
    const wrist = new Matrix4().makeTranslation(0, 0, 1);
    placeFingers(hand, side, wrist, (bone) =>
      joints.push(new Vector3().setFromMatrixPosition(bone)),
    );
    near(joints[8].sub(joints[6]).toArray(), [0, 0, -0.069], 2e-3);
    near(joints[11].sub(joints[9]).toArray(), [0, side ? -0.065 : 0.065, 0], 2e-3);
  }
});

test("ARKit's and VRM's shapes stand in for each other, in any letter case", () => {
  const face = (weights: object) => faceOf(new Map(Object.entries(weights)), 0, 0, 0);
  const shown = (weights: object, has: string) =>
    Object.fromEntries(translate(face(weights), new Set(has.split(" "))));
  const arkit = { eyeBlink_L: 1, MouthSmileLeft: 1, mouthSmileRight: 1, JAWOPEN: 0.5 };
  assert.deepEqual(shown(arkit, "aa blink blinkleft happy"), { blinkleft: 1, happy: 1, aa: 0.5 });
  assert.deepEqual(shown({ Blink_R: 1, Fun: 1 }, "blinkright relaxed"), {
    blinkright: 1,
    relaxed: 1,
  });
  assert.deepEqual(shown({ A: 1, jawOpen: 0.5 }, "jawopen"), { jawopen: 0.5 });
  for (const weights of [
    arkit,
    { Blink_L: 1, Joy: 1, A: 0.625 },
    { blinkLeft: 1, happy: 1, aa: 0.625 },
  ]) {
    const { left, right, middle } = features(face(weights));
    near([left[0], left[3], right[3], middle[0]], [0, 1, 1, 0.5]);
    assert.ok(right[0] > 0.5);
  }
});
