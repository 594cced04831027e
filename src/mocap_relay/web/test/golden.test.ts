/** The bytes that the Python and C# decoders are checked against too. */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { acknowledgement, Decoder } from "../src/client/decoder";
import { MalformedMessage } from "../src/client/reader";
import { near } from "./support";

interface GoldenRecord {
  slot: number;
  time: number;
  cut: boolean;
  predicted: boolean;
  rigid: boolean;
  positions: number[][];
  rotations: number[][];
  confidences: number[];
}

const golden: {
  streams: Record<string, { hex: string; time: number; records: GoldenRecord[] }[]>;
  malformed: { why: string; hex: string }[];
  acknowledgement: { time: number; hex: string };
} = JSON.parse(
  readFileSync(new URL("../../../../testing/golden/protocol.json", import.meta.url), "utf8"),
);

for (const [name, messages] of Object.entries(golden.streams)) {
  test(`the golden stream "${name}" decodes`, () => {
    const decoder = new Decoder();
    for (const message of messages) {
      const { ticks, records } = decoder.decode(Buffer.from(message.hex, "hex"))!;
      assert.deepEqual([ticks, records.length], [message.time, message.records.length]);
      records.forEach(({ slot, pose }, i) => {
        const { positions, rotations, ...exact } = message.records[i];
        const { cut, predicted, rigid } = pose;
        const time = Math.round(1e4 * pose.time);
        const confidences = [...pose.confidences];
        assert.deepEqual({ slot, time, cut, predicted, rigid, confidences }, exact);
        near(pose.positions, positions.flat(), 1e-4);
        near(pose.rotations, rotations.flat(), 1e-4);
      });
    }
  });
}

test("the golden malformed messages are refused", () => {
  for (const { why, hex } of golden.malformed) {
    assert.throws(() => new Decoder().decode(Buffer.from(hex, "hex")), MalformedMessage, why);
  }
});

test("the golden acknowledgement matches", () => {
  const { time, hex } = golden.acknowledgement;
  assert.equal(Buffer.from(acknowledgement(time)).toString("hex"), hex);
});
