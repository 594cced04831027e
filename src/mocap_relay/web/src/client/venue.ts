/** The facts that say what a shared world holds besides its people. */

import type { Check } from "./checks";
import { flag, list, number, optional, orNull, shape, text } from "./checks";
import { triple } from "./messages";

const place = shape({ position: triple, yaw: number });
const venue = shape({
  stage: optional(text, ""),
  avatars: optional(list(text), []),
  seats: optional(list(place), []),
  spawns: optional(list(place), []),
  audience_seen_by: optional(text, "everyone"),
  audience_muted: optional(flag, false),
  pictures: optional(flag, false),
});
const prop = shape({
  name: text,
  shape: optional(text, "box"),
  model: optional(text, ""),
  colour: optional(text, ""),
  held_by: optional(text, "everyone"),
  holder: optional(text, ""),
  group: optional(text, ""),
});

export type Place = ReturnType<typeof place>;
export type Venue = ReturnType<typeof venue>;
export type PropInfo = ReturnType<typeof prop>;

/** Facts are read at each frame and seldom change, so each is checked once, and keeps its identity. */
function fact<T>(check: Check<T>, absent: T): Check<T> {
  const checked = new WeakMap<object, T>();
  return (value) => {
    if (typeof value !== "object" || value === null) return absent;
    if (!checked.has(value)) checked.set(value, orNull(check)(value) ?? absent);
    return checked.get(value)!;
  };
}

export const asVenue = fact<Venue | null>(venue, null);
export const asProps = fact(list(prop), []);
export const asShapes = fact(list(text), []);
export const asRecording = fact(shape({ on: flag }), { on: false });
