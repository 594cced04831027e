import assert from "node:assert/strict";
import { test } from "node:test";

import type { ClientOptions } from "../src/client";
import { Client } from "../src/client";
import { EventLedger } from "../src/client/ledger";
import { ballRecord, FakePlatform, KEY, little, near, seeded, state } from "./support";

const ROSTER = {
  type: "roster",
  removed: [],
  added: [{ slot: 0, name: "ball", kind: "basketball", size: 0.24 }],
};
const event = (stream: string, sequence: number) => ({
  type: "event",
  stream,
  sequence,
  time: 1,
  kind: "shot",
});

function start(options: Partial<ClientOptions> = {}) {
  const host = new FakePlatform();
  const heard: string[] = [];
  const client = new Client(host, {
    url: "ws://127.0.0.1/ws",
    onEvent: ({ stream, sequence }) => heard.push(`${stream}${sequence}`),
    onMissed: ({ stream, first, last }) => heard.push(`${stream}${first}-${last}`),
    ...options,
  });
  return { host, client, heard };
}

test("the first hello carries the options, and asks for no history", () => {
  const { host, client } = start({ world: "gym", token: "t", interest: { rate: 30 } });
  host.socket.welcome();
  assert.deepEqual(host.socket.json("hello"), [
    { type: "hello", version: 1, world: "gym", token: "t", interest: { rate: 30 } },
  ]);
  assert.equal(client.status.state, "live");
});

test("events come exactly once across a reconnection", () => {
  const { host, heard } = start();
  host.socket.welcome({ a: 4 });
  for (const sequence of [4, 5, 5]) host.socket.say(event("a", sequence));
  host.socket.listener.closed(1006);
  host.awaitRetry();
  host.socket.welcome({ a: 10, b: 1 });
  assert.deepEqual(host.socket.json("hello")[0].seen, { a: 5 });
  host.socket.say({ type: "missed", stream: "a", first: 6, last: 8 });
  for (const sequence of [5, 8, 9, 10]) host.socket.say(event("a", sequence));
  host.socket.say(event("b", 1));
  assert.deepEqual(heard, ["a5", "a6-8", "a9", "a10", "b1"]);
});

test("the ledger resumes even from nothing, and keeps the 256 liveliest streams", () => {
  const ledger = new EventLedger();
  ledger.welcome({});
  assert.equal(JSON.stringify(ledger.seen), "{}");
  for (let i = 1; i <= 300; i++) for (const stream of ["busy", `s${i}`]) ledger.accept(stream, i);
  assert.equal(Object.keys(ledger.seen!).length, 256);
  assert.equal(ledger.seen!.busy, 300);
});

test("a welcome forgets the roster, facts and poses", () => {
  const { host, client } = start();
  host.socket.welcome();
  host.socket.say(ROSTER);
  host.socket.say({
    type: "fact",
    key: "score/a",
    value: { game: "a", players: [], points: [], attempts: [] },
  });
  host.socket.listener.received(state(1, [ballRecord(0, KEY, [1, 1, 1])]));
  host.socket.listener.closed(1001);
  host.awaitRetry();
  assert.deepEqual([client.world.sample(1).length, client.world.scores.length], [1, 1]);
  host.socket.welcome();
  assert.deepEqual([client.world.sample(1), client.world.scores], [[], []]);
});

test("state is acknowledged within 0.1 s, at most ten times a second, down to the last message", () => {
  const { host } = start();
  host.socket.welcome();
  for (let frame = 1; frame <= 62; frame++) {
    host.advance(1 / 60);
    host.socket.listener.received(state(frame, []));
  }
  host.advance(1);
  const sent = host.socket.sent.filter(({ data }) => typeof data !== "string");
  near(sent[0].at, 1 / 60);
  sent.slice(1).forEach(({ at }, i) => near(at - sent[i].at, 0.1));
  assert.deepEqual([...sent.at(-1)!.data], [5, ...little(62, 6)]);
});

test("interest is throttled, the last one arrives, and it survives a reconnection", () => {
  const { host, client } = start();
  host.socket.welcome();
  for (let rate = 1; rate <= 100; rate++) {
    client.setInterest({ rate });
    host.advance(0.01);
  }
  host.advance(0.5);
  const sent = host.socket.json("interest");
  assert.ok(sent.length <= 6);
  assert.equal(sent.at(-1)!.rate, 100);
  host.socket.listener.closed(1006);
  host.awaitRetry();
  host.socket.welcome();
  assert.deepEqual(host.socket.json("hello")[0].interest, { rate: 100 });
});

test("the clock trusts the quickest ping, and latency is counted from capture", () => {
  const { host, client } = start();
  const gateway = () => host.now() + 5000;
  host.socket.welcome();
  for (const [i, [out, back]] of [
    [0.01, 0.09],
    [0.005, 0.005],
    [0.08, 0.01],
  ].entries()) {
    host.advance(0.25 * i + out - host.now());
    const time = gateway();
    host.advance(back);
    host.socket.say({ type: "pong", id: host.socket.json("ping").at(-1)!.id, time });
  }
  near(client.clock.at(host.now()), gateway());
  near(client.clock.roundTrip, 0.01);
  host.socket.listener.received(
    state(Math.round(1e4 * (gateway() - 0.03)), [ballRecord(0, KEY, [0, 0, 0])]),
  );
  near(client.meter.read(2).latency!, 0.03, 1e-4);
});

test("a final refusal is reported, and nothing is tried again", () => {
  for (const code of [1009, 4400, 4401, 4403, 4404, 4409]) {
    const { host, client } = start();
    host.socket.listener.opened();
    if (code !== 1009) host.socket.say({ type: "error", code, message: "because" });
    host.socket.listener.closed(code === 4404 ? 1006 : code);
    const message = code === 1009 ? "a message was too large" : "because";
    assert.deepEqual(client.status, { state: "refused", refusal: { code, message } });
    assert.equal(host.timers.size, 0);
  }
});

test("retries grow to a limit, wait longest for a full gateway, and reset once steady", () => {
  const { host } = start();
  const retryAfter = (code: number) => {
    host.socket.listener.closed(code);
    return host.awaitRetry();
  };
  assert.ok(retryAfter(4429) >= 4);
  for (let failures = 0; failures < 15; failures++) {
    const longest = Math.min(0.5 * 1.25 ** failures, 8);
    near(retryAfter(4408), 0.75 * longest, 0.25 * longest);
  }
  host.socket.welcome();
  assert.ok(retryAfter(1006) >= 4, "a gateway that welcomes and then hangs up is not hammered");
  host.socket.welcome();
  host.advance(5.5);
  assert.ok(retryAfter(1006) <= 0.5);
});

test("six seconds of silence end a connection", () => {
  const { host, client } = start();
  const { socket } = host;
  host.advance(3);
  socket.welcome();
  host.advance(5.9);
  assert.equal(client.status.state, "live");
  host.advance(0.2);
  assert.ok(socket.closed);
  host.awaitRetry();
});

test("malformed state causes a reconnection, as does a delta for a removed slot", () => {
  const { host, client } = start();
  host.socket.welcome();
  host.socket.listener.received(state(1, [ballRecord(0, KEY, [1, 1, 1])]));
  host.socket.say({ ...ROSTER, removed: [0] });
  host.socket.listener.received(state(2, [ballRecord(0, 0, [1, 1, 1])]));
  assert.equal(client.status.state, "reconnecting");
  host.awaitRetry();
});

test("unknown types are ignored, and closing leaves nothing running", () => {
  const { host, client } = start();
  host.socket.welcome();
  for (const type of ["chat", "constructor", "__proto__"]) host.socket.say({ type });
  assert.equal(client.status.state, "live");
  client.close();
  assert.deepEqual([host.socket.closed, host.timers.size], [true, 0]);
});

test("JSON of the wrong shape never throws", () => {
  const random = seeded(5);
  const pick = <T>(values: T[]) => values[Math.floor(random() * values.length)];
  const junk = [null, 1, -1, 1e300, "", "x", [], [null], [[]], {}, { a: null }, true, undefined];
  const good = [
    ROSTER,
    event("a", 1),
    { type: "pong", id: 1, time: 1 },
    { type: "fact", key: "score/a", value: {} },
    { type: "fact", key: "arena/a", value: {} },
    { type: "welcome", world: "", role: "", name: "", time: 1, seen: {} },
  ];
  const states = new Set<string>();
  for (let trial = 0; trial < 3000; trial++) {
    const { host, client } = start();
    host.socket.welcome();
    const message = pick(good);
    const text = JSON.stringify(
      random() < 0.1 ? [pick(junk)] : { ...message, [pick(Object.keys(message))]: pick(junk) },
    );
    host.socket.listener.received(random() < 0.1 ? text.slice(1, -1) : text);
    assert.deepEqual([client.world.scores, client.world.arena("a")], [[], null]);
    states.add(client.status.state);
  }
  assert.deepEqual([...states].sort(), ["live", "reconnecting"]);
});
