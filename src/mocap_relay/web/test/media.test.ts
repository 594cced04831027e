/** The arithmetic of voice and pictures. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { PerspectiveCamera, Vector3 } from "three";

import { Switch } from "../src/media/devices";
import { levelOf } from "../src/media/format";
import { Gate } from "../src/media/gate";
import { Playout } from "../src/media/playout";
import { cropFor, facesInView, restAfter } from "../src/media/portrait";
import { near, seeded } from "./support";

const tone = (amplitude: number) =>
  Float32Array.from({ length: 960 }, (_, i) => amplitude * Math.sin((2 * Math.PI * i) / 48));

test("a level is the RMS below full scale", () => {
  assert.deepEqual([1, 0.1, 0, 5].map(tone).map(levelOf), [3, 23, 127, 0]);
});

test("the gate sends a word with its start and its tail, evenly stamped, and no silence", () => {
  const [gate, random] = [new Gate(), seeded(2)];
  const sent = Array.from({ length: 100 }, (_, n) =>
    gate.pass(tone(n >= 30 && n < 40 ? 0.1 : 0.001), 0.02 * n + (n && 0.03 * random())),
  );
  const wanted = Array.from({ length: 2 + 10 + 15 }, (_, n) => 0.02 * (28 + n));
  near(
    sent.flat().map(({ time }) => time),
    wanted,
  );
  assert.equal(gate.pass(tone(0.1), 50).at(-1)!.time, 50);
});

/** The starts of packets that take these times to arrive, with the audio clock 100 s behind. */
function play(lags: number[], bodyDelay: number): (number | null)[] {
  const playout = new Playout();
  let now = 0;
  return lags.map((lag, n) => {
    const time = 100 + 0.02 * n;
    now = Math.max(now, time + lag);
    return playout.place(time, now, now - 100, bodyDelay);
  });
}

test("voice plays without a seam at its body's delay, whatever the jitter within it", () => {
  const random = seeded(3);
  const starts = play(
    Array.from({ length: 200 }, () => 0.03 + 0.1 * random()),
    0.2,
  );
  near(
    starts as number[],
    starts.map((_, n) => 0.2 + 0.02 * n),
  );
});

test("after a stall nothing is lost or overlaps, and the delay comes down again", () => {
  const starts = play(
    Array.from({ length: 1000 }, (_, n) => (n === 50 ? 0.6 : 0.04)),
    0,
  );
  assert.ok(starts.slice(0, 100).every((start) => start !== null));
  const played = starts.filter((start) => start !== null);
  assert.ok(played.slice(1).every((start, n) => start - played[n] > 0.0199));
  assert.ok(starts[50]! >= 1.6 && starts.at(-1)! - 0.02 * 999 < 0.2);
  assert.deepEqual(play([3], 0), [null]);
});

test("a crop is a portrait, inside the frame and around the face", () => {
  const box = (...given: Parameters<typeof cropFor>) => Object.values(cropFor(...given));
  near(box(640, 480, null), [208, 72, 224, 336]);
  near(box(640, 480, { x: 580, y: 0, width: 60, height: 120 }), [524, 0, 116, 174]);
  near(box(100, 800, null), [0, 325, 100, 150]);
});

test("pictures of any size keep within the gateway's limits", () => {
  for (const bytes of [300, 1500, 4000]) {
    assert.ok((8 * (bytes + 64)) / restAfter(bytes) <= 150_000 && 1 / restAfter(bytes) <= 15);
  }
  near(restAfter(300, 0.05), 0.5);
});

test("only near faces that are in view and turned this way are looked at", () => {
  const camera = new PerspectiveCamera(60, 1);
  camera.updateMatrixWorld();
  const person = (name: string, x: number, z: number, facing = 1) => ({
    name,
    head: new Vector3(x, 0, z),
    gaze: new Vector3(0, 0, facing),
  });
  const people = [person("second", 1, -4), person("first", 0, -2), person("far", 0, -20)];
  people.push(person("away", 0, -3, -1), person("aside", 4, -2), person("behind", 0, 2, -1));
  assert.deepEqual(facesInView(people, camera), ["first", "second"]);
});

test("a device's late failure does not switch off its successor", () => {
  const runs: { signal: AbortSignal; fail(why: string): void }[] = [];
  const told: string[] = [];
  const device = new (class extends Switch {
    protected async start(signal: AbortSignal, fail: (why: string) => void) {
      runs.push({ signal, fail });
    }
  })((message) => told.push(message));
  for (const on of [true, false, true, true]) device.set(on);
  runs[0].fail("late");
  assert.deepEqual(
    [device.on, told, runs.map(({ signal }) => signal.aborted)],
    [true, [], [true, false]],
  );
  runs[1].fail("unplugged");
  assert.deepEqual([device.on, told], [false, ["unplugged"]]);
});
