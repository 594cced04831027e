import assert from "node:assert/strict";
import { test } from "node:test";

import { Quaternion, Vector3 } from "three";

import type { Triple } from "../src/client";
import { JOINTS, PARENTS } from "../src/client";
import { acknowledgement, Decoder } from "../src/client/decoder";
import { MalformedMessage } from "../src/client/reader";
import { ballRecord, KEY, little, near, RIGID, seeded, state, triples } from "./support";

const AGE = 0x08;
const BONES = 0x10;
const CONFIDENCES = 0x20;
const STILL: Triple = [0, 0, 0];

function randomBody(random: () => number) {
  const triple = (most: number) => STILL.map(() => Math.round((2 * random() - 1) * most)) as Triple;
  const root = triple(50_000);
  const bones = JOINTS.map(() => triple(400));
  const turns = JOINTS.map(() => triple(2 ** Math.floor(9 * random())));
  const record = [
    ...[0, KEY | BONES | CONFIDENCES],
    ...little(2 ** 22 - 1, 3),
    ...bones.flat().flatMap((millimetres) => little(millimetres, 2)),
    ...little(0xaaa_aaaa_aaaa, 6),
    ...triples(root, ...turns),
  ];
  return { root, bones, turns, record };
}

test("random bodies decode to what three.js computes from the same numbers", () => {
  const random = seeded(7);
  for (let trial = 0; trial < 50; trial++) {
    const { root, bones, turns, record } = randomBody(random);
    const { pose } = new Decoder().decode(state(1, [record]))!.records[0];
    const world: { at: Vector3; turn: Quaternion }[] = [];
    JOINTS.forEach((name, j) => {
      const vector = new Vector3(...turns[j]).multiplyScalar(
        /hand|toes/.test(name) ? 0.036 : 0.012,
      );
      const turn = new Quaternion().setFromAxisAngle(vector.clone().normalize(), vector.length());
      const at = new Vector3(...root).multiplyScalar(0.002);
      const parent = world[PARENTS[j]];
      if (parent) {
        at.set(...bones[j])
          .divideScalar(1000)
          .applyQuaternion(parent.turn)
          .add(parent.at);
        turn.premultiply(parent.turn);
      }
      world.push({ at, turn });
    });
    near(
      pose.positions,
      world.flatMap(({ at }) => at.toArray()),
      1e-4,
    );
    near(
      pose.rotations,
      world.flatMap(({ turn }) => turn.toArray()),
    );
  }
});

test("deltas add up, a key starts again, and an age carries to the next record", () => {
  const records = [
    [0, RIGID | KEY | AGE, 0xc8, 0x01, ...triples([500, 0, -1], STILL)],
    ballRecord(0, 0, [-2, 1, 0]),
    ballRecord(0, KEY, [1, 1, 1]),
  ];
  const poses = new Decoder()
    .decode(state(17_981_784_002_500, records))!
    .records.map(({ pose }) => pose);
  near(
    poses.flatMap(({ positions }) => [...positions]),
    [1, 0, -0.002, 0.996, 0.002, -0.002, 0.002, 0.002, 0.002],
  );
  for (const { time } of poses) near(time, 1_798_178_400.23);
});

test("a joint outside the mask is lost and unturned, and bones outlive a key", () => {
  const decoder = new Decoder();
  const { bones, record } = randomBody(seeded(3));
  decoder.decode(state(1, [record]));
  const { pose } = decoder.decode(state(2, [[0, KEY, ...triples(STILL, STILL, STILL)]], 0b11))!
    .records[0];
  assert.deepEqual([...pose.confidences], [2, 2, ...Array(20).fill(0)]);
  near(
    pose.positions.subarray(3, 6),
    bones[1].map((millimetres) => millimetres / 1000),
  );
});

test("a kind from a later version is ignored", () => {
  assert.equal(new Decoder().decode(Uint8Array.of(99, 1, 2)), null);
});

test("an acknowledgement holds all 48 bits", () => {
  assert.deepEqual([...acknowledgement(0xf1e2_d3c4_b5a6)], [5, 0xa6, 0xb5, 0xc4, 0xd3, 0xe2, 0xf1]);
});

const ball = ballRecord(0, KEY, STILL);
const MALFORMED: [Uint8Array, RegExp][] = [
  [new Uint8Array(), /ends early/],
  [state(1, [ball.slice(0, -1)]), /ends early/],
  [state(1, [[...ball, 0]]), /left over/],
  [state(1, [[0x80, 0x20, ...ball.slice(1)]]), /slot 4096/],
  [state(1, [[0x80, 0x80, 0x80, 0x80, ...ball]]), /varint/],
  [state(1, [], 0b10), /lacks joint 0/],
  [state(1, [], 2 ** 22 + 1), /out of range/],
  [state(1, [[0, KEY | BONES, ...little(2 ** 22, 3)]]), /out of range/],
  [state(1, [[0, KEY | CONFIDENCES, ...little(3, 6)]]), /confidence/],
  [state(1, [ballRecord(0, KEY | 0x80, STILL)]), /0x80/],
  [state(1, [ballRecord(0, 0, STILL)]), /not a key/],
];

test("each malformation is named", () => {
  for (const [bytes, cause] of MALFORMED) assert.throws(() => new Decoder().decode(bytes), cause);
});

test("a damaged message is refused, or decodes to finite poses", () => {
  const random = seeded(11);
  const below = (limit: number) => Math.floor(random() * limit);
  const outcomes = { refused: 0, decoded: 0 };
  for (let trial = 0; trial < 5000; trial++) {
    const bytes = [...state(5, [ballRecord(1, KEY, [9, 9, 9]), randomBody(random).record])];
    for (let edits = 1 + below(3); edits > 0; edits--) {
      bytes.splice(below(bytes.length), random() < 0.8 ? 1 : below(20), below(256));
    }
    try {
      for (const { pose } of new Decoder().decode(Uint8Array.from(bytes))?.records ?? []) {
        assert.ok(pose.positions.every(Number.isFinite) && pose.rotations.every(Number.isFinite));
      }
      outcomes.decoded++;
    } catch (error) {
      if (!(error instanceof MalformedMessage)) throw error;
      outcomes.refused++;
    }
  }
  assert.ok(outcomes.refused > 1000 && outcomes.decoded > 1000, JSON.stringify(outcomes));
});
