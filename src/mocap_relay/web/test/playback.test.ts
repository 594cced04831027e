import assert from "node:assert/strict";
import { test } from "node:test";

import type { Pose } from "../src/client";
import { World } from "../src/client";
import { Track } from "../src/client/track";
import { near, poseAt, seeded } from "./support";

const PLAIN = { size: 0, audience: false, avatar: "" };

/** The gateway's clock is nothing like the local one. */
const EPOCH = 1.8e9;

function trackOf(first: Pose, ...rest: Pose[]): Track {
  const track = new Track(first, first.time);
  for (const pose of rest) track.push(pose, pose.time);
  return track;
}

interface Source {
  joints: number;
  rate: number;
  latency(time: number): number;
  x(time: number): number;
}

/** Plays sources through a world, and returns what a 90 Hz screen shows of each. */
function play(seconds: number, ...sources: Source[]) {
  const world = new World();
  world.applyRoster({
    removed: [],
    added: sources.map((_, slot) => ({ slot, name: "", kind: "", ...PLAIN })),
  });
  const arrivals = sources.flatMap(({ joints, rate, latency, x }, slot) => {
    let due = 0;
    return Array.from({ length: seconds * rate }, (_, i) => {
      due = Math.max(due, i / rate + latency(i / rate));
      return { due, slot, pose: poseAt(EPOCH + i / rate, x(i / rate), joints) };
    });
  });
  arrivals.sort((a, b) => a.due - b.due);
  const frames: { now: number; shown: { x: number; delay: number }[] }[] = [];
  for (let now = 0, next = 0; now < seconds; now += 1 / 90) {
    for (; arrivals[next]?.due <= now; next++)
      world.push(arrivals[next].slot, arrivals[next].pose, arrivals[next].due);
    const figures = world.sample(now).sort((a, b) => a.member.slot - b.member.slot);
    const shown = figures.map(({ pose, time }) => ({
      x: pose.positions[0],
      delay: now + EPOCH - time,
    }));
    frames.push({ now, shown });
  }
  return (from: number, to = seconds) =>
    frames.filter(({ now }) => now >= from && now < to).map(({ shown }) => shown);
}

test("a track interpolates, predicts for 0.1 s, then holds", () => {
  const track = trackOf(poseAt(1, 0), poseAt(1.1, 1), poseAt(1.2, 3));
  near(
    [0, 1.05, 1.15, 1.25, 1.3, 9].map((time) => track.at(time).positions[0]),
    [0, 0.5, 2, 4, 5, 5],
  );
});

test("rotations take the short way, whichever sign they come with", () => {
  const newer = poseAt(2, 0);
  newer.rotations.set([0, 0, -Math.sin(0.4), -Math.cos(0.4)]);
  near(trackOf(poseAt(1, 0), newer).at(1.5).rotations, [0, 0, -Math.sin(0.2), -Math.cos(0.2)]);
});

test("nothing moves into or on from a cut, even one on a record too old to show", () => {
  const plain = trackOf(poseAt(1, 0), poseAt(1.1, 5, 1, { cut: true }));
  const hidden = trackOf(poseAt(1, 0), poseAt(1, 9, 1, { cut: true }), poseAt(1.1, 5));
  for (const track of [plain, hidden]) {
    near(
      [1.09, 1.1, 1.2].map((time) => track.at(time).positions[0]),
      [0, 5, 5],
    );
    assert.equal([...track.before(2, 2)].length, 1);
  }
});

test("neither predicted gaps nor a stale first pose lengthen the delay", () => {
  const track = new Track(poseAt(-30, 0), 0);
  for (let i = 0; i < 120; i++) track.push(poseAt(i / 60, 0), i / 60);
  for (let i = 0; i < 3; i++)
    track.push(poseAt(2.3 + 0.4 * i, 0, 1, { predicted: true }), 2.3 + 0.4 * i);
  near(track.wantedDelay, 1 / 60, 0.002);
});

test("a track that nobody draws stays bounded", () => {
  const track = trackOf(
    poseAt(0, 0),
    ...Array.from({ length: 6000 }, (_, i) => poseAt((i + 1) / 60, 0)),
  );
  assert.ok([...track.before(100, 100)].length < 130);
});

test("jitter is absorbed, at no more than 10% off speed, and the delay falls again after it", () => {
  const random = seeded(2);
  const latency = (time: number) => 0.01 + (time > 2 && time < 8 ? 0.15 * random() : 0);
  const frames = play(16, { joints: 22, rate: 60, latency, x: (time) => time });
  const jittery = frames(4, 16).map(([{ x }]) => x);
  jittery.slice(1).forEach((x, i) => near(90 * (x - jittery[i]), 1, 0.101));
  for (const [{ delay }] of frames(6, 8)) near(delay, 0.17, 0.02);
  for (const [{ delay }] of frames(15)) near(delay, 0.01 + 1 / 60, 0.002);
});

test("a held ball stays in the hands, whichever of them arrives later", () => {
  const x = (time: number) => Math.sin(4 * time);
  for (const [body, ball] of [
    [0.01, 0.09],
    [0.09, 0.01],
  ]) {
    const frames = play(
      4,
      { joints: 22, rate: 60, latency: () => body, x },
      { joints: 1, rate: 120, latency: () => ball, x },
    );
    for (const [hands, held] of frames(1)) near(held.x, hands.x, 0.002);
  }
});

test("a slow performer far from the ball delays nobody else", () => {
  const frames = play(
    4,
    { joints: 22, rate: 60, latency: () => 0.01, x: () => 0 },
    { joints: 1, rate: 60, latency: () => 0.02, x: () => 0 },
    { joints: 22, rate: 20, latency: () => 0.3, x: () => 20 },
  );
  for (const shown of frames(3))
    near(
      shown.map(({ delay }) => delay),
      [0.037, 0.037, 0.35],
      0.003,
    );
});

test("a rename keeps the poses, and a reused slot does not", () => {
  const world = new World();
  const added = (name: string) => [{ slot: 3, name, kind: "performer", ...PLAIN }];
  world.applyRoster({ removed: [], added: added("Zoë") });
  world.push(3, poseAt(1, 0), 1);
  world.applyRoster({ removed: [], added: added("Chloë") });
  assert.deepEqual(
    world.sample(1).map(({ member }) => member.name),
    ["Chloë"],
  );
  world.applyRoster({ removed: [3], added: added("Noor") });
  assert.deepEqual(world.sample(1), []);
});
