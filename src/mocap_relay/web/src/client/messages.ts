/** The protocol's JSON messages. Everything from the wire is checked here, once. */

import { MalformedMessage } from "./reader";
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
}

/** Returns the value with its type, or throws. */
type Check<T> = (value: unknown) => T;
type Checked<Fields> = { [Key in keyof Fields]: Fields[Key] extends Check<infer T> ? T : never };

function expected(what: string): never {
  throw new MalformedMessage(`expected ${what}`);
}

const anything: Check<unknown> = (value) => value;
const text: Check<string> = (value) => (typeof value === "string" ? value : expected("text"));
const number: Check<number> = (value) =>
  typeof value === "number" && Number.isFinite(value) ? value : expected("a number");
const object: Check<Record<string, unknown>> = (value) =>
  typeof value === "object" && value !== null && !Array.isArray(value)
    ? (value as Record<string, unknown>)
    : expected("an object");

function optional<T>(check: Check<T>, absent: T): Check<T> {
  return (value) => check(value ?? absent);
}

function list<T>(item: Check<T>): Check<T[]> {
  return (value) => (Array.isArray(value) ? value.map(item) : expected("a list"));
}

function shape<Fields extends Record<string, Check<unknown>>>(
  fields: Fields,
): Check<Checked<Fields>> {
  return (value) => {
    const given = object(value);
    const checked = Object.entries(fields).map(([key, check]) => [key, check(given[key])]);
    return Object.fromEntries(checked);
  };
}

const triple: Check<Triple> = (value) => {
  const numbers = list(number)(value);
  return numbers.length === 3 ? (numbers as Triple) : expected("three numbers");
};
const sequences: Check<Record<string, number>> = (value) =>
  Object.fromEntries(Object.entries(object(value)).map(([key, last]) => [key, number(last)]));

const member = shape({ slot: number, name: text, kind: text, size: optional(number, 0) });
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

const MESSAGES = {
  welcome: shape({
    world: text,
    role: text,
    name: text,
    time: number,
    seen: optional(sequences, {}),
  }),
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
export type Message = { [Type in keyof Messages]: { type: Type } & Messages[Type] }[keyof Messages];
export type Welcome = Messages["welcome"];
export type Refusal = Messages["error"];
export type Roster = Messages["roster"];
export type ShowEvent = Messages["event"];
export type Missed = Messages["missed"];
export type Member = ReturnType<typeof member>;
export type Score = ReturnType<typeof score>;
export type Arena = ReturnType<typeof arena>;

/** Returns null for a type that a later version added. Throws only `MalformedMessage`. */
export function parseMessage(json: string): Message | null {
  let parsed: unknown;
  try {
    parsed = JSON.parse(json);
  } catch {
    expected("JSON");
  }
  const type = text(object(parsed).type);
  if (!Object.hasOwn(MESSAGES, type)) return null;
  return { type, ...MESSAGES[type as keyof Messages](parsed) } as Message;
}

/** A bad fact would come again after a reconnection, so it is treated as absent instead. */
function orNull<T>(check: Check<T>): Check<T | null> {
  return (value) => {
    try {
      return check(value);
    } catch {
      return null;
    }
  };
}

export const asScore = orNull(score);
export const asArena = orNull(arena);
export const asTriple = orNull(triple);
