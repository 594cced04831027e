import assert from "node:assert/strict";
import { test } from "node:test";

import { Box3, Raycaster, Vector3 } from "three";

import type { ShowEvent } from "../src/client";
import { Pose, World } from "../src/client";
import { clock, deed } from "../src/page/wording";
import { QUALITIES } from "../src/scene/quality";
import { Replay } from "../src/scene/replay";
import { Stage } from "../src/scene/stage";
import { Venue } from "../src/scene/venue";
import { near } from "./support";

function event(kind: string, time: number, details = {}, performer = "Ada"): ShowEvent {
  return { stream: "s", sequence: 1, kind, time, performer, details };
}

function ball(time: number, position: number[]): Pose {
  const pose = new Pose(1);
  pose.time = time;
  pose.positions.set(position);
  pose.rotations[3] = 1;
  return pose;
}

function worldWithBall(): World {
  const world = new World();
  const ball = { slot: 0, name: "a", kind: "basketball", size: 1, audience: false, avatar: "" };
  world.applyRoster({ removed: [], added: [ball] });
  return world;
}

test("a replay shows the whole shot slowly and smoothly, though it was drawn at 4 Hz", () => {
  const [world, replay] = [worldWithBall(), new Replay()];
  for (let frame = 0; frame < 8 * 60; frame++) {
    const time = frame / 60;
    world.push(0, ball(time, [Math.sin(3 * time), 0, 0]), time);
    if (frame === 120) replay.note(event("shot", 2));
    if (frame === 150) replay.note(event("shot", 2.5, {}, "Bo"));
    if (frame === 300) replay.note(event("basket", 5));
    if (frame % 15 === 0) assert.equal(replay.update(world.sample(time), time), null);
  }
  replay.toggle();
  const [times, kinds]: [number[], string[]] = [[], []];
  for (let now = 10, shown; (shown = replay.update([], now)); now += 0.1) {
    const [{ time, pose }] = shown.figures;
    near(pose.positions[0], Math.sin(3 * time), 0.001);
    times.push(time);
    kinds.push(...shown.events.map(({ kind }) => kind));
  }
  near([times[0], times.at(-1)!], [1.2, 5.5], 0.04);
  near(times[1] - times[0], 0.035, 1e-6);
  assert.deepEqual(kinds, ["shot", "basket"]);
  assert.ok(replay.available && !replay.playing);
});

test("a landing is marked when the picture reaches the shot, unless it is malformed", () => {
  const [world, stage] = [worldWithBall(), new Stage()];
  const markers = (now: number) => {
    world.push(0, ball(now, [0, 0, 1]), now);
    stage.update(world, now, new Vector3(), QUALITIES.lowest);
    return stage.children.filter(({ visible, position }) => visible && position.x === 4).length;
  };
  stage.react(event("shot", 0, { landing: [4, "far"] }));
  stage.react(event("shot", 1, { landing: [4, 0.1, 3] }));
  assert.deepEqual([0, 0.5, 1.2, 20].map(markers), [0, 0, 1, 0]);
});

test("the goal stands where the arena and the laws put it", () => {
  const venue = new Venue();
  const pitch = { game: "football", position: [11, 0, 0] as [number, number, number], yaw: 0 };
  venue.arrange((game) => (game === "football" ? pitch : null), new Box3());
  venue.updateMatrixWorld();
  const mouth = new Vector3(11.02, 0.1, 1.1);
  const hit = (x: number, y: number, z: number) =>
    new Raycaster(mouth, new Vector3(x, y, z)).intersectObject(venue.goal)[0];
  near([hit(0, 1, 0).point.y, hit(0, 0, 1).point.z], [3.66, 2.44], 0.001);
  assert.equal(venue.target("basketball"), undefined);
});

test("the feed and the clock speak plainly", () => {
  assert.equal(deed(event("miss", 0, { long: -0.31, left: 0.02 })), "misses · 31 cm short");
  assert.equal(deed(event("shot", 0, { speed: "fast" })), "shoots");
  assert.equal(deed(event("decision", 0, { points: 3, against: 3 }, "")), "A draw, 3 to 3");
  const score = { game: "boxing", players: [], points: [], attempts: [], round: 2 };
  assert.equal(clock({ ...score, phase: "round", seconds_left: 65 }), "Round 2 · 1:05");
  assert.equal(clock({ ...score, phase: "rest", seconds_left: 9 }), "Rest · 0:09");
});
