/** The audience's reactions of the last few seconds. */

import type { ShowEvent } from "../../client";

/** Seconds. */
const REACTION_WINDOW = 5;

export interface Burst {
  name: string;
  count: number;
  time: number;
}

export function withBurst(bursts: Burst[], { details, time }: ShowEvent): Burst[] {
  const count = typeof details.count === "number" ? details.count : 1;
  return [...recent(bursts, time), { name: String(details.name), count, time }];
}

/** Each reaction and its count, in an order that holds still. */
export function tally(bursts: Burst[], now: number): [name: string, count: number][] {
  const counts = new Map<string, number>();
  for (const { name, count } of recent(bursts, now)) {
    counts.set(name, (counts.get(name) ?? 0) + count);
  }
  return [...counts].sort(([a], [b]) => a.localeCompare(b));
}

function recent(bursts: Burst[], now: number): Burst[] {
  return bursts.filter(({ time }) => now - time < REACTION_WINDOW);
}
