/** What the gateway tells an operator. The names are those of the ROS messages. */

import type { Check } from "./checks";
import { flag, list, number, optional, orNull, shape, table, text } from "./checks";
import { triple } from "./messages";

/** For a figure that may not be known yet. */
const figure = orNull(number);
const words = optional(text, "");
const many = <T>(item: Check<T>) => optional(list(item), []);

const role = shape({
  name: text,
  source: text,
  id: text,
  position: shape({ x: number, y: number, z: number }),
  yaw: number,
  hidden: flag,
  frozen: flag,
  seen_by: text,
  understudy: text,
  understudy_performer: text,
});
const performer = shape({
  source: text,
  id: text,
  given_name: text,
  name: text,
  role: text,
  state: text,
  inferred: flag,
  rate: figure,
  loss: figure,
  latency: figure,
  silent_for: figure,
});
const take = shape({
  name: text,
  started: number,
  duration: number,
  bytes: number,
  performers: list(text),
});
const recording = shape({
  take: text,
  seconds: number,
  bytes: number,
  free_bytes: number,
  problem: text,
  takes: list(take),
});
const replay = shape({
  take: text,
  mode: text,
  position: number,
  duration: number,
  speed: number,
  paused: flag,
  loop: flag,
});
const diagnostic = shape({
  name: text,
  hardware_id: words,
  ok: flag,
  message: words,
  values: optional(table(String), {}),
  age: number,
});
const spectator = shape({
  id: text,
  name: text,
  role: text,
  gateway: words,
  ping: figure,
  stage_name: words,
  channel: words,
  muted: optional(flag, false),
  place: words,
  speaking: optional(flag, false),
});
const load = shape({
  sent_kb_s: figure,
  received_kb_s: figure,
  cpu_percent: figure,
  memory_mb: figure,
});

const view = shape({ position: triple, direction: triple });
const onlooker = shape({ id: text, name: text, role: text, view: orNull(view) });

export const asAudience = orNull(shape({ count: number, members: list(onlooker) }));
export const report = shape({
  time: number,
  cast: orNull(shape({ roles: list(role), cues: list(text) })),
  company: many(performer),
  recording: orNull(recording),
  replay: orNull(replay),
  diagnostics: many(diagnostic),
  spectators: many(spectator),
  spectator_count: number,
  services: many(text),
  load: optional(load, load({})),
});
export const visit = shape({ time: number, kind: text, name: text, role: text });
export const result = shape({ id: number, success: flag, message: words, link: words });

export type Report = ReturnType<typeof report>;
export type Result = Omit<ReturnType<typeof result>, "id">;
export type Visit = ReturnType<typeof visit>;
export type Role = ReturnType<typeof role>;
export type PerformerStatus = ReturnType<typeof performer>;
export type Replay = ReturnType<typeof replay>;
export type Diagnostic = ReturnType<typeof diagnostic>;
export type Spectator = ReturnType<typeof spectator>;
export type Onlooker = ReturnType<typeof onlooker>;
