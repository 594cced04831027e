/** The protocol's JSON messages. Everything from the wire is checked here, once. */

import type { Check, Checked } from "./checks";
import {
  anything,
  expected,
  flag,
  list,
  number,
  object,
  optional,
  orNull,
  shape,
  table,
  text,
} from "./checks";
import type { JointName } from "./rig";

export const VERSION = 1;

export type Triple = [x: number, y: number, z: number];

/** What to ask the gateway for. An absent key has its default. */
export interface Interest {
  rate?: number;
  performers?: string[];
  joints?: JointName[];
  view?: { position: Triple; direction: Triple };
  budget?: number;
  tolerance?: number;
  /** Whether to be sent hands and faces. */
  details?: boolean;
}

export const CHANNELS = ["stage", "audience", "backstage"] as const;
export const REACTIONS = ["applause", "laugh", "cheer", "heart", "gasp"] as const;
export type Channel = (typeof CHANNELS)[number];
export type Reaction = (typeof REACTIONS)[number];

/** Who to be in the world. An absent key has its default. */
export interface Presence {
  name?: string;
  avatar?: string;
  place?: "seat" | "spawn";
  channel?: Channel;
}

export const triple: Check<Triple> = (value) => {
  const numbers = list(number)(value);
  return numbers.length === 3 ? (numbers as Triple) : expected("three numbers");
};

const member = shape({
  slot: number,
  name: text,
  kind: text,
  size: optional(number, 0),
  audience: optional(flag, false),
  avatar: optional(text, ""),
});
const score = shape({
  game: text,
  players: list(text),
  points: list(number),
  attempts: list(number),
  round: optional(number, 0),
  phase: optional(text, ""),
  seconds_left: optional(number, 0),
});
const arena = shape({ game: text, position: triple, yaw: number });
const place = shape({ position: triple, yaw: number, seated: optional(flag, false) });

const MESSAGES = {
  welcome: shape({
    world: text,
    role: text,
    name: text,
    id: optional(text, ""),
    ticket: optional(text, ""),
    time: number,
    seen: optional(table(number), {}),
  }),
  role: shape({ role: text, name: text }),
  you: shape({ name: text, channel: text, muted: optional(flag, false), place: orNull(place) }),
  notice: shape({ about: optional(text, ""), message: text }),
  error: shape({ code: number, message: text }),
  roster: shape({ removed: optional(list(number), []), added: optional(list(member), []) }),
  fact: shape({ key: text, value: anything }),
  event: shape({
    stream: text,
    sequence: number,
    time: number,
    kind: text,
    performer: optional(text, ""),
    details: optional(object, {}),
  }),
  missed: shape({ stream: text, first: number, last: number }),
  pong: shape({ id: number, time: number }),
};

type Messages = Checked<typeof MESSAGES>;
export type Message =
  | { [Type in keyof Messages]: { type: Type } & Messages[Type] }[keyof Messages]
  | { type: "other"; fields: Record<string, unknown> };
export type Welcome = Messages["welcome"];
export type You = Messages["you"];
export type Place = ReturnType<typeof place>;
export type Refusal = Messages["error"];
export type Roster = Messages["roster"];
export type ShowEvent = Messages["event"];
export type Missed = Messages["missed"];
export type Member = ReturnType<typeof member>;
export type Score = ReturnType<typeof score>;
export type Arena = ReturnType<typeof arena>;

/** Any JSON object with a `type`. Throws only `MalformedMessage`. */
export function parseTyped(json: string): Record<string, unknown> & { type: string } {
  let parsed: unknown;
  try {
    parsed = JSON.parse(json);
  } catch {
    expected("JSON");
  }
  return { ...object(parsed), type: text(object(parsed).type) };
}

/** A type that is not a spectator's comes back unchecked. Throws only `MalformedMessage`. */
export function parseMessage(json: string): Message {
  const parsed = parseTyped(json);
  const { type } = parsed;
  if (!Object.hasOwn(MESSAGES, type)) return { type: "other", fields: parsed };
  return { type, ...MESSAGES[type as keyof Messages](parsed) } as Message;
}

export const asScore = orNull(score);
export const asArena = orNull(arena);
export const asTriple = orNull(triple);
