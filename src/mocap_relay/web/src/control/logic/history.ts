/** The gateway's load through the night. */

import type { Check } from "../../client/checks";
import { list, number, orNull } from "../../client/checks";
import type { Report } from "../../client/reports";
import type { Cell } from "./csv";

/** Twelve hours, at one a second. */
const MOST_SAMPLES = 43_200;
/** Seconds. Reports also come after each change, which would crowd the samples. */
const SHORTEST_STEP = 0.7;
const LONGEST_STEP = 5;

export const FIGURES = [
  "sent_kb_s",
  "received_kb_s",
  "cpu_percent",
  "memory_mb",
  "spectators",
] as const;
export type Figure = (typeof FIGURES)[number];

/** The time, then each of `FIGURES`. */
export type Sample = [number, ...(number | null)[]];

export const sample: Check<Sample> = (value) => {
  const [time, ...figures] = list(orNull(number))(value);
  return [number(time), ...figures];
};

export function withSample(samples: Sample[], { time, load, spectator_count }: Report): Sample[] {
  // A clock that is set back must not stop the samples, which a chart needs in order.
  const last = samples.at(-1)?.[0] ?? -Infinity;
  if (Math.abs(time - last) < SHORTEST_STEP) return samples;
  const kept = samples.slice(1 - MOST_SAMPLES).filter(([earlier]) => earlier < time);
  const figures = { ...load, spectators: spectator_count };
  return [...kept, [time, ...FIGURES.map((figure) => figures[figure])]];
}

/** Times, then a column for each figure. A gap in the samples breaks the line. */
export function columns(samples: Sample[], figures: Figure[]): [number[], ...(number | null)[][]] {
  const broken = samples.flatMap((each, i): Sample[] =>
    i > 0 && each[0] - samples[i - 1][0] > LONGEST_STEP ? [[each[0] - 1], each] : [each],
  );
  const column = (figure: Figure) => {
    const index = 1 + FIGURES.indexOf(figure);
    return broken.map((each) => each[index] ?? null);
  };
  return [broken.map(([time]) => time), ...figures.map(column)];
}

export function historyRows(samples: Sample[]): Cell[][] {
  return [
    ["time", ...FIGURES],
    ...samples.map(([time, ...figures]) => [new Date(1000 * time), ...figures]),
  ];
}
