import assert from "node:assert/strict";
import { test } from "node:test";

import { Vector3 } from "three";

import type { Onlooker, Report } from "../src/client/reports";
import { toCsv } from "../src/control/logic/csv";
import type { Sample } from "../src/control/logic/history";
import { columns, withSample } from "../src/control/logic/history";
import { sourcesOf } from "../src/control/logic/nodes";
import { partsOf } from "../src/control/logic/parts";
import { tally, withBurst } from "../src/control/logic/reactions";
import { changesOf, fieldsOf } from "../src/control/logic/role-form";
import { duration } from "../src/control/logic/units";
import { warningsOf } from "../src/control/logic/warnings";
import { fullestView, seat } from "../src/control/monitor/seating";
import { diagnostic, performer, REPORT, role } from "./reports";

const DRIVER = { rate_hz: "59.5", loss_percent: "2.0", bad_packets: "0" };
const report = (fields: Partial<Report>): Report => ({ ...REPORT, ...fields });

test("text that a spreadsheet would run or convert is marked as text, and numbers are not", () => {
  const cells = (...row: (string | number | null)[]) => toCsv([row]).slice(1, -2);
  for (const name of ["=1+1", "+1", "-1", "@A1", " =1", "＝1", "007", "3/4", "TRUE", "Mar 1"]) {
    assert.equal(cells(name), `'${name}`);
  }
  assert.equal(cells("Zoë", "Mary", "踊り", -1.5, null, ""), "Zoë,Mary,踊り,-1.5,,");
  assert.equal(cells('a "b", c', "a;=1", "a\n=1"), `"a ""b"", c","a;'=1","a\n'=1"`);
});

test("a row keeps its key and place when its performer is cast under another name", () => {
  const company = [performer(), performer({ source: "vmc", name: "Bo" })];
  const before = partsOf(report({ company }));
  const roles = [role({ name: "Extra", source: "", id: "" }), role({ name: "Zed" })];
  company[0] = performer({ name: "Zed", role: "Zed" });
  const after = partsOf(report({ company, cast: { roles, cues: [] } }));
  assert.deepEqual(
    after.map(({ name }) => name),
    ["Zed", "Bo", "Extra"],
  );
  assert.equal(after[0].key, before[0].key);
});

test("a form changes only the fields that were edited", () => {
  const before = fieldsOf(role({ yaw: 1, position: { x: 0.12345, y: 0, z: 0 } }));
  assert.deepEqual(changesOf(before, before), {});
  assert.deepEqual(changesOf(before, { ...before, turn: "-90", performer: "" }), {
    yaw: -Math.PI / 2,
    source: "",
    id: "",
  });
});

test("a source has its driver's figures while they are fresh, and else the stage's", () => {
  const driver = (age: number) =>
    diagnostic("suit_1", { hardware_id: "suit", values: DRIVER, age });
  const company = [performer(), performer({ source: "remote/Bo", rate: 30 })];
  const [remote, suit] = sourcesOf(
    report({ company, diagnostics: [driver(1)], services: ["suit_1/calibrate"] }),
  );
  assert.deepEqual([remote.rate, remote.ok, remote.calibration], [30, true, null]);
  assert.deepEqual(
    [suit.rate, suit.loss, suit.latency, suit.calibration],
    [59.5, 0.02, 0.004, "suit_1/calibrate"],
  );
  const [dead] = sourcesOf(report({ diagnostics: [driver(9)] }));
  assert.deepEqual([dead.ok, dead.rate], [false, null]);
});

test("a frozen role's silence, a dead node and a filling disk are each warned of once", () => {
  const warnings = warningsOf(
    report({
      cast: { roles: [role({ frozen: true })], cues: [] },
      company: [performer({ role: "Hamlet", state: "frozen", silent_for: 3 })],
      diagnostics: [
        diagnostic("stage", { ok: false, message: "Hamlet's performer is missing" }),
        diagnostic("boxing", { age: 9 }),
        diagnostic("body"),
      ],
      recording: { take: "a", seconds: 1, bytes: 1, free_bytes: 3e8, problem: "", takes: [] },
    }),
  );
  assert.deepEqual(
    warnings.map(({ subject }) => subject),
    ["Hamlet", "boxing", "The disk"],
  );
});

test("charts get about a sample a second, in order, with a break where reports stopped", () => {
  const at = (...times: number[]) =>
    times.reduce((samples, time) => withSample(samples, report({ time })), [] as Sample[]);
  assert.deepEqual(columns(at(1, 1.2, 2, 30), ["spectators"]), [
    [1, 2, 29, 30],
    [0, 0, null, 0],
  ]);
  assert.deepEqual(columns(at(1, 5, 6, 3), [])[0], [1, 3]);
});

test("durations never round up to sixty seconds", () => {
  assert.deepEqual(
    [duration(59.99, true), duration(3600), duration(-1)],
    ["0:59.9", "1:00:00", "0:00"],
  );
});

test("spectators who share a camera sit apart, and the monitor faces the most of them", () => {
  const at = (id: number, x: number, y: number): Onlooker => ({
    id: String(id),
    name: "",
    role: "spectator",
    view: { position: [x, y, 2], direction: [-x, -y, 0] },
  });
  const crowd = Array.from({ length: 30 }, (_, id) => at(id + 1, 0, -8));
  const seats = seat([at(0, 90, 0), ...crowd], new Vector3());
  assert.ok(seats[0].position.length() < 10.01);
  for (const a of seats) {
    assert.ok(seats.every((b) => a === b || a.position.distanceTo(b.position) > 0.7));
  }
  const aim = fullestView(seats, new Vector3());
  assert.ok(aim.y < -7 && Math.abs(aim.x) < 0.5);
});

test("reactions add up for five seconds", () => {
  const burst = (time: number, name: string, count: number) => ({
    ...{ stream: "s", sequence: 1, kind: "reaction", performer: "" },
    ...{ time, details: { name, count } },
  });
  const events = [burst(0, "laugh", 9), burst(2, "laugh", 3), burst(3, "applause", 4)];
  const bursts = events.reduce(withBurst, []);
  assert.deepEqual(tally(bursts, 4).flat(), ["applause", 4, "laugh", 12]);
  assert.deepEqual(tally(bursts, 6).flat(), ["applause", 4, "laugh", 3]);
  assert.deepEqual(tally(bursts, 8), []);
});
