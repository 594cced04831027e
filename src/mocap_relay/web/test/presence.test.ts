/** Taking part: the client's messages against the golden bytes, and holding props. */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Quaternion, Vector3 } from "three";

import type { ClientOptions, Place, ShowEvent, Voice } from "../src/client";
import { Client, JOINTS, Media } from "../src/client";
import { readNamed, writeMove, writeTrackers } from "../src/client/named";
import { MalformedMessage } from "../src/client/reader";
import { about, UP } from "../src/page/presence/frames";
import { Grip } from "../src/page/presence/grip";
import { deed, isForAudience } from "../src/page/wording";
import type { FakeSocket } from "./support";
import { FakePlatform, near } from "./support";

const golden = (name: string) =>
  JSON.parse(
    readFileSync(new URL(`../../../../testing/golden/${name}.json`, import.meta.url), "utf8"),
  );
const WORLD = golden("world");
const bytes = (hex: string) => Uint8Array.from(Buffer.from(hex.replaceAll(" ", ""), "hex"));
const binary = ({ sent }: FakeSocket) =>
  sent.flatMap(({ data }) => (typeof data === "string" ? [] : [data]));
const you = (x: number | null) => ({
  type: "you",
  name: "Ann",
  channel: "audience",
  place: x === null ? null : { position: [x, 0, 0], yaw: 0 },
});

function join(options: Partial<ClientOptions> = {}) {
  const host = new FakePlatform();
  const client = new Client(host, { url: "wss://host/show/ws", ...options });
  const reconnect = () => {
    host.socket.listener.closed(1006);
    host.awaitRetry();
    host.socket.welcome();
  };
  return { host, client, reconnect };
}

function joinMedia() {
  const voices: Voice[] = [];
  const pictures: unknown[] = [];
  const { host, client } = join({ onStatus: () => media.follow() });
  const media: Media = new Media(host, client, {
    onVoice: (voice) => voices.push(voice),
    onPicture: (...picture) => pictures.push(picture),
  });
  const main = host.socket;
  main.welcome({}, { ticket: "first", time: WORLD.own_voice.time / 1e4 });
  host.socket.welcome();
  return { host, main, media, voices, pictures };
}

test("trackers and a prop's move are written as the golden bytes", () => {
  const { move } = WORLD;
  assert.deepEqual(writeMove(move.time / 1e4, move.name, move, move.size), bytes(move.hex));
  const [{ time, height, joints, positions, rotations, hex }] = golden("protocol").upstream;
  const entries = joints.map((joint: number, i: number) => [
    JOINTS[joint],
    { position: positions[i], rotation: rotations[i] },
  ]);
  const written = Buffer.from(
    writeTrackers(time / 1e4, height, Object.fromEntries(entries.reverse())),
  );
  const wanted = Buffer.from(hex, "hex");
  assert.deepEqual(
    [written.length, written.subarray(0, 14)],
    [wanted.length, wanted.subarray(0, 14)],
  );
  for (const start of [14, 43, 72]) {
    for (let at = start; at < start + 28; at += 4)
      near(written.readFloatLE(at), wanted.readFloatLE(at));
    assert.equal(written[start + 28], 2);
  }
});

test("any name survives, and a short or garbled one is refused", () => {
  const name = "50% Zoë 𝄞\n";
  const written = writeMove(1, name, WORLD.move, 1);
  assert.deepEqual(Buffer.from(written.subarray(9, -32)), Buffer.from(name));
  assert.equal(readNamed(written).name, name);
  for (const hex of ["06 0000", "06 000000000000 0500 41", "06 000000000000 0100 ff"]) {
    assert.throws(() => readNamed(bytes(hex)), MalformedMessage);
  }
});

test("the golden voice and picture are heard, seen and sent", () => {
  const { host, media, voices, pictures } = joinMedia();
  const { voice, picture, own_voice } = WORLD;
  assert.equal(host.socket.url, "wss://host/show/media");
  for (const { hex } of [voice, picture]) host.socket.listener.received(bytes(hex));
  const { name, level } = voice;
  assert.deepEqual(voices, [{ name, level, time: voice.time / 1e4, opus: bytes(voice.opus) }]);
  assert.deepEqual(pictures, [[picture.name, bytes(picture.jpeg)]]);
  media.sendVoice(0, own_voice.level, bytes(own_voice.opus));
  assert.deepEqual(binary(host.socket), [bytes(own_voice.hex)]);
});

test("a face on the main connection reaches the world", () => {
  const { host, client } = join();
  host.socket.welcome();
  host.socket.say({ type: "fact", key: "shapes", value: WORLD.shapes });
  const blank = structuredClone(client.world.expression("Ann", WORLD.face.time / 1e4, 0));
  host.socket.listener.received(bytes(WORLD.face.hex));
  assert.notDeepEqual(client.world.expression("Ann", WORLD.face.time / 1e4, 0), blank);
  assert.equal(client.status.state, "live");
});

test("a backlog drops pictures before voice, and one that lasts is a dead line", () => {
  const { host, main, media } = joinMedia();
  const { socket } = host;
  for (socket.backlog of [0, 2000, 9000]) {
    media.sendPicture(0, bytes("ffd8"));
    media.sendVoice(0, 30, bytes("f8"));
  }
  assert.deepEqual(
    binary(socket).map(([kind]) => kind),
    [7, 6, 6],
  );
  host.advance(4);
  main.say({ type: "pong", id: 1, time: 0 });
  host.advance(3);
  assert.deepEqual([socket.closed, main.closed], [true, false]);
});

test("the media connection comes back by itself, and follows the main one's ticket", () => {
  const { host, main, media } = joinMedia();
  media.lookAt([..."jihgfedcba"]);
  host.socket.listener.closed(1006);
  host.awaitRetry();
  host.socket.welcome();
  assert.deepEqual(host.socket.json("hello"), [{ type: "hello", version: 1, ticket: "first" }]);
  host.advance(0.5);
  assert.deepEqual(
    host.socket.json("looking").map(({ at }) => at),
    [[..."cdefghij"]],
  );

  main.listener.closed(1006);
  assert.deepEqual([host.socket.closed, media.live], [true, false]);
  host.awaitRetry();
  host.socket.welcome({}, { ticket: "second" });
  host.socket.welcome();
  assert.equal(host.socket.json("hello")[0].ticket, "second");
});

test("nothing precedes the welcome, and presence outlasts a reconnection", () => {
  const { host, client, reconnect } = join();
  host.socket.listener.opened();
  client.setPresence({ name: "Ann", place: "seat" });
  client.sendTrackers(0, 0, {});
  assert.deepEqual([client.chat("early"), host.socket.sent.length], [false, 1]);
  host.socket.say({ type: "welcome", world: "", role: "spectator", name: "", time: 0 });
  assert.deepEqual(host.socket.json("presence"), [
    { type: "presence", name: "Ann", place: "seat" },
  ]);
  reconnect();
  assert.deepEqual(host.socket.json("hello")[0].presence, { name: "Ann", place: "seat" });
  assert.deepEqual(host.socket.json("presence"), []);
});

test("a place is reported when it changes, and marked when coming back", () => {
  const places: unknown[] = [];
  const onPlace = ({ position }: Place, returning: boolean) =>
    places.push([position[0], returning]);
  const { host, reconnect } = join({ presence: { place: "spawn" }, onPlace });
  host.socket.welcome();
  for (const x of [null, 1, 1]) host.socket.say(you(x));
  reconnect();
  for (const x of [null, 2, 3]) host.socket.say(you(x));
  assert.deepEqual(places, [
    [1, false],
    [2, true],
    [3, false],
  ]);
});

test("the audience's comings and goings are not news, and reactions are counted", () => {
  const event = (kind: string, details: ShowEvent["details"]) =>
    ({ stream: "", sequence: 1, time: 0, performer: "", kind, details }) satisfies ShowEvent;
  const joins = ["@audience", "xsens"].map((source) => isForAudience(event("join", { source })));
  assert.deepEqual(joins, [false, true]);
  const applause = event("reaction", { name: "applause", count: 12, by: ["Ann", "Bo", "Cy"] });
  assert.equal(deed(applause), "Applause from Ann, Bo and 10 more");
});

function reachForCrate() {
  const { host, client, reconnect } = join();
  const told: string[] = [];
  const prop = (name: string, x: number, y: number) => ({
    name,
    position: new Vector3(x, y, 1),
    rotation: new Quaternion(),
    size: 0.3,
  });
  const shelf = {
    propsShown: [
      prop("far", 3, 0),
      prop("crate", 1, 0),
      prop("fixed", 0.5, 0),
      prop("lid", 0, 1.4),
    ],
    held: new Map(),
  };
  const settle = (holder: string, group = "") => {
    const value = [
      { name: "crate", holder, group },
      { name: "lid", group },
      { name: "far" },
      { name: "fixed", held_by: "performers" },
    ];
    host.socket.say({ type: "fact", key: "props", value });
    host.advance(0.05);
    grip.tick(host.now());
  };
  const grip = new Grip(client, shelf, (message) => told.push(message));
  host.socket.welcome();
  host.socket.say(you(0));
  settle("");
  const hand = { position: new Vector3(0, 0, 1), rotation: new Quaternion() };
  grip.take(grip.pointedAt(hand)!, hand, host.now());
  const asked = () =>
    host.socket.json("prop").map((each) => Object.values(each).slice(1).join(" "));
  const lastMove = () => [
    ...new Float32Array(readNamed(binary(host.socket).at(-1)!).content.slice().buffer),
  ];
  return { host, grip, hand, shelf, told, settle, reconnect, asked, lastMove };
}

test("a prop turns with the hand, scales, groups and ungroups", () => {
  const { host, grip, hand, shelf, settle, asked, lastMove } = reachForCrate();
  grip.follow({ ...hand, rotation: about(UP, Math.PI / 2) });
  grip.scale(2, host.now());
  settle("");
  assert.deepEqual(binary(host.socket), []);
  settle("Ann");
  near(lastMove(), [0, 1, 1, 0, 0, Math.SQRT1_2, Math.SQRT1_2, 0.6]);
  grip.toggleGroup();
  settle("Ann", "g");
  grip.toggleGroup();
  grip.release(host.now());
  assert.deepEqual(asked(), ["grab crate", "group crate lid", "ungroup crate", "release crate"]);
  assert.equal(shelf.held.size, 0);
});

test("a size that the server does not take up goes back to the server's", () => {
  const { host, grip, settle, lastMove } = reachForCrate();
  host.socket.say({ type: "roster", added: [{ slot: 0, name: "crate", kind: "prop", size: 1.2 }] });
  grip.scale(10, host.now());
  settle("Ann");
  near(lastMove()[7], 3);
  host.advance(2);
  settle("Ann");
  near(lastMove()[7], 1.2);
});

test("whoever grabs second lets go, and is told who was first", () => {
  const { host, shelf, told, settle } = reachForCrate();
  assert.equal(shelf.held.size, 1);
  settle("Bo");
  assert.deepEqual([shelf.held.size, told, binary(host.socket)], [0, ["Bo has the crate"], []]);
});

test("a held prop is asked for again after a reconnection", () => {
  const { grip, settle, reconnect, asked } = reachForCrate();
  settle("Ann");
  reconnect();
  settle("");
  assert.deepEqual([grip.name, asked()], ["crate", ["grab crate"]]);
});
