import assert from "node:assert/strict";
import { test } from "node:test";

import { partsOf } from "../src/control/logic/parts";
import { Room } from "../src/control/room";
import { performer, REPORT, role } from "./reports";
import { FakePlatform } from "./support";

function start(as = "operator") {
  const host = new FakePlatform();
  const room = new Room(host, { url: "ws://127.0.0.1/ws" });
  const join = () => {
    host.socket.listener.opened();
    host.socket.say({ type: "welcome", world: "mocap", role: as, name: "Sam", time: 1000 });
  };
  const report = (fields = {}) => host.socket.say({ type: "status", ...REPORT, ...fields });
  const answer = (id: number, success = true, message = "") =>
    host.socket.say({ type: "result", id, success, message });
  const requests = () => host.socket.json("call").map(({ request }) => request as any);
  join();
  return { host, room, join, report, answer, requests };
}

test("answers find their calls in any order, and a failure stays until it is put right", async () => {
  const { room, answer } = start();
  const calls = [room.act("Record", "recorder/start"), room.act("Cue", "stage/cue")];
  answer(2);
  answer(1, false, "the disk is full");
  assert.deepEqual(
    (await Promise.all(calls)).map(({ success }) => success),
    [false, true],
  );
  assert.deepEqual(room.failures.value, [{ action: "Record", message: "the disk is full" }]);

  const again = room.act("Record", "recorder/start");
  answer(3);
  await again;
  assert.deepEqual([room.failures.value, room.pending.value], [[], []]);
});

test("a call is never held over to the next connection, which monitors again", async () => {
  const { host, room, join } = start();
  const cut = room.act("Cue 1", "stage/cue");
  host.socket.listener.closed(1006);
  assert.match((await cut).message, /may have been done/);
  assert.match((await room.act("Cue 2", "stage/cue")).message, /no connection/);
  host.awaitRetry();
  join();
  assert.deepEqual(host.socket.json("call"), []);
  assert.deepEqual(host.socket.json("monitor"), [{ type: "monitor", on: true }]);
});

test("a spectator starts to monitor when an operator promotes them", () => {
  const { host } = start("spectator");
  assert.deepEqual(host.socket.json("monitor"), []);
  host.socket.say({ type: "role", role: "operator", name: "Sam" });
  assert.equal(host.socket.json("monitor").length, 1);
});

test("reports that stop are noticed while the connection stands", () => {
  const { host, room, report } = start();
  report();
  host.advance(3);
  assert.equal(room.late.value, false);
  host.advance(2);
  assert.deepEqual([room.late.value, room.connection.value.state], [true, "live"]);
  report();
  assert.equal(room.late.value, false);
});

test("a second change to a role keeps a first that no report shows yet", async () => {
  const { host, room, report, answer, requests } = start();
  report({ company: [performer()] });
  const [part] = partsOf(room.report.value!);
  const both = [
    room.changeRole("Hide", part, { hidden: true }),
    room.changeRole("Freeze", part, { frozen: true }),
  ];
  [1, 2].forEach((id) => answer(id));
  await Promise.all(both);
  host.advance(3);
  report({
    cast: { roles: [role({ name: "Ada" })], cues: [] },
    company: [performer({ role: "Ada" })],
  });
  void room.changeRole("Rename", partsOf(room.report.value!)[0], { name: "Ghost" });
  assert.deepEqual(
    requests().map(({ replaces, role }) => [replaces, role.name, role.hidden, role.frozen]),
    [
      ["", "Ada", true, false],
      ["Ada", "Ada", true, true],
      ["Ada", "Ghost", false, false],
    ],
  );
});

test("a refused change is not built upon", async () => {
  const { room, report, answer, requests } = start();
  report({ cast: { roles: [role()], cues: [] } });
  const [part] = partsOf(room.report.value!);
  const refused = room.changeRole("Rename", part, { name: "" });
  answer(1, false, "a role needs a name");
  await refused;
  void room.changeRole("Hide", part, { hidden: true });
  assert.deepEqual(requests()[1], { replaces: "Hamlet", role: role({ hidden: true }) });
});

test("seeking just after a pause does not start the replay again", () => {
  const { room, requests } = start();
  const replay = {
    take: "a",
    mode: "watch",
    position: 1,
    duration: 9,
    speed: 2,
    paused: false,
    loop: true,
  };
  void room.controlReplay("Pause", replay, { paused: true });
  void room.controlReplay("Seek", replay, { position: 0 });
  assert.deepEqual(requests()[1], { paused: true, loop: true, speed: 0, seek: true, position: 0 });
});

test("a warning is logged once, and an acknowledged one that comes again is new", () => {
  const { room, report } = start();
  const lost = { company: [performer({ state: "lost" })] };
  report(lost);
  room.acknowledged.value = room.warnings.value.map(({ key }) => key);
  report(lost);
  assert.equal(room.acknowledged.value.length, 1);
  report({ company: [performer()] });
  report(lost);
  assert.deepEqual(room.acknowledged.value, []);
  assert.deepEqual(
    room.log.value.filter(({ subject }) => subject === "Ada").map(({ topic }) => topic),
    ["problem", "stage", "problem"],
  );
});

test("the cue list follows whoever fires, and outlasts a reload with the log and the charts", () => {
  const { host, room, report } = start();
  report({ cast: { roles: [], cues: ["dark", "dawn", "dark", "bows"] } });
  const standbys = ["dark", "thunder", "dawn", "dark", "dawn"].map((name, i) => {
    host.socket.say({
      type: "event",
      stream: "s",
      sequence: i + 1,
      time: 1,
      kind: "cue",
      details: { name },
    });
    return room.standby.value;
  });
  assert.deepEqual(standbys, [1, 1, 2, 3, 2]);

  const reloaded = start().room;
  for (const unusable of [null, "x", { ...room.memory, version: 2 }]) reloaded.recall(unusable);
  assert.equal(reloaded.standby.value, 0);
  reloaded.recall(JSON.parse(JSON.stringify(room.memory)));
  assert.deepEqual(reloaded.memory, room.memory);
});
