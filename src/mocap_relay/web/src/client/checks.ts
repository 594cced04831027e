/** Checks that give parsed JSON its type. */

import { MalformedMessage } from "./reader";

/** Returns the value with its type, or throws. */
export type Check<T> = (value: unknown) => T;
export type Checked<Fields> = {
  [Key in keyof Fields]: Fields[Key] extends Check<infer T> ? T : never;
};

export function expected(what: string): never {
  throw new MalformedMessage(`expected ${what}`);
}

export const anything: Check<unknown> = (value) => value;
export const text: Check<string> = (value) =>
  typeof value === "string" ? value : expected("text");
export const number: Check<number> = (value) =>
  typeof value === "number" && Number.isFinite(value) ? value : expected("a number");
export const flag: Check<boolean> = (value) =>
  typeof value === "boolean" ? value : expected("true or false");
export const object: Check<Record<string, unknown>> = (value) =>
  typeof value === "object" && value !== null && !Array.isArray(value)
    ? (value as Record<string, unknown>)
    : expected("an object");

export function optional<T>(check: Check<T>, absent: T): Check<T> {
  return (value) => check(value ?? absent);
}

export function list<T>(item: Check<T>): Check<T[]> {
  return (value) => (Array.isArray(value) ? value.map(item) : expected("a list"));
}

export function table<T>(item: Check<T>): Check<Record<string, T>> {
  return (value) =>
    Object.fromEntries(Object.entries(object(value)).map(([key, each]) => [key, item(each)]));
}

export function shape<Fields extends Record<string, Check<unknown>>>(
  fields: Fields,
): Check<Checked<Fields>> {
  return (value) => {
    const given = object(value);
    const checked = Object.entries(fields).map(([key, check]) => [key, check(given[key])]);
    return Object.fromEntries(checked);
  };
}

/** For what would come again after a reconnection: if it is bad, it counts as absent. */
export function orNull<T>(check: Check<T>): Check<T | null> {
  return (value) => {
    try {
      return check(value);
    } catch {
      return null;
    }
  };
}
