/** From devices and keys to a head and hands. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { Euler, Quaternion, Vector3 } from "three";

import type { Place } from "../src/client";
import { readController } from "../src/page/presence/controller";
import type { Frame } from "../src/page/presence/frames";
import {
  forwardOf,
  fromXr,
  headOf,
  SIGN,
  wristOfGrip,
  wristOfHand,
  XR_AXES,
  yawOf,
} from "../src/page/presence/frames";
import { PlayArea } from "../src/page/presence/play-area";
import { Walker } from "../src/page/presence/walker";
import { near } from "./support";

const QUARTER = Math.PI / 2;
const STILL = { forward: 0, left: 0, run: false };
const PLACE: Place = { position: [5, 1, 0], yaw: QUARTER, seated: false };
const turned = (x: number, y: number, z: number) =>
  new Quaternion().setFromEuler(new Euler(x, y, z, "YXZ"));
const unturned = ({ rotation }: Frame) => near(rotation.angleTo(new Quaternion()), 0, 1e-4);

test("devices in a T-pose give joints that are not turned", () => {
  const head = headOf(fromXr(new Vector3(0, 1.7, 0), new Quaternion()));
  near([...head.position], [-0.1, 0, 1.64]);
  unturned(head);
  for (const side of ["left", "right"] as const) {
    const sign = SIGN[side];
    const fist = new Vector3(-0.8 * sign, 1.4, 0);
    // The thumb (-z) is forward, and the grip's y runs back along the arm.
    const wrist = wristOfGrip(fromXr(fist, turned(0, 0, -sign * QUARTER)), side);
    unturned(wrist);
    near([...wrist.position], [-0.02, 0.74 * sign, 1.435]);
    // A tracked hand's -z runs along its fingers.
    unturned(wristOfHand(fromXr(fist, turned(0, sign * QUARTER, 0)), side));
  }
});

test("a camera is posed by the same axes as the trackers", () => {
  const [point, turn] = [new Vector3(1, 2, 3), turned(0.3, 1, -0.2)];
  const frame = fromXr(point, turn);
  near([...frame.position], [...point.applyQuaternion(XR_AXES)]);
  near(
    [...forwardOf(frame)],
    [...new Vector3(0, 0, -1).applyQuaternion(turn).applyQuaternion(XR_AXES)],
  );
});

test("a headset anywhere in its room arrives at the place, turns on the spot and walks its gaze", () => {
  const eyes = fromXr(new Vector3(0.7, 1.66, -1), turned(0, 2, 0));
  const area = new PlayArea();
  const head = () => headOf(area.toWorld(eyes));
  area.goTo(PLACE, eyes);
  near([...head().position, yawOf(head())], [5, 1, 1.6, QUARTER]);
  for (const left of [-1, -1, -0.5, -1, 0, -1, 0, -1]) area.turn(left, eyes);
  near([...head().position, yawOf(head())], [5, 1, 1.6, 0]);
  assert.equal(area.walk(0.1, 0, eyes, 1), false);
  area.walk(1, 0, eyes, 1);
  near([...head().position], [6.6, 1, 1.6]);
});

function walk(rate: number) {
  const walker = new Walker();
  walker.goTo(PLACE);
  const steps = Array.from({ length: 6 * rate }, () =>
    walker.step({ ...STILL, forward: 1 }, 1 / rate),
  );
  return { walker, steps: steps.slice(2 * rate) };
}

test("a walk goes as far at any rate, with level eyes", () => {
  for (const rate of [10, 30, 144]) {
    const { x, y, z } = walk(rate).walker.eyes.position;
    near([x, z], [5, 1.64]);
    near(y, 1.1 + 1.4 * 5.85, 0.06);
  }
});

test("the arms swing against each other, and the head dips when they are furthest apart", () => {
  const { steps } = walk(60);
  const apart = steps.map((step) =>
    Math.abs(step.left_hand.position.y - step.right_hand.position.y),
  );
  const heights = steps.map(({ head }) => head.position.z);
  assert.ok(apart[heights.indexOf(Math.min(...heights))] > 0.35);
  assert.ok(apart[heights.indexOf(Math.max(...heights))] < 0.05);
});

test("someone seated stays facing the stage, and stands up to walk", () => {
  const walker = new Walker();
  walker.goTo({ ...PLACE, seated: true });
  walker.look(3, 0);
  const after = (intent = STILL) =>
    Array.from({ length: 90 }, () => walker.step(intent, 1 / 30)).at(-1)!;
  const { head, left_hand } = after();
  near([...head.position], [5, 1.14, 1.15], 0.01);
  assert.ok(left_hand.position.y > head.position.y && yawOf(head) > QUARTER);
  assert.ok(after({ ...STILL, forward: 1 }).head.position.z > 1.5);
  assert.equal(walker.seat, null);
});

test("a controller's stick is its third and fourth axes, or else its touchpad", () => {
  const stickOf = (...axes: number[]) => {
    const source = { handedness: "left", gripSpace: {}, gamepad: { axes, buttons: [] } };
    const transform = { position: new Vector3(), orientation: new Quaternion() };
    const frame = { session: { inputSources: [source] }, getPose: () => ({ transform }) };
    return readController(frame as any, {} as XRReferenceSpace, "left", false)!.stick;
  };
  for (const stick of [stickOf(0.5, -1), stickOf(0, 0, 0.5, -1), stickOf(0, 0, 0.5, -1, 0.2)]) {
    assert.deepEqual(stick, { forward: 1, left: -0.5 });
  }
});
