/** A role as the fields of a form, and back. */

import type { Role } from "../../client/reports";
import { performerKey } from "./parts";

type Fields = Record<string, string>;

export function fieldsOf(role: Role): Fields {
  const { name, position, seen_by, understudy, understudy_performer } = role;
  const shown = (value: number) => String(Number(value.toFixed(3)));
  return {
    name,
    performer: performerKey(role),
    x: shown(position.x),
    y: shown(position.y),
    z: shown(position.z),
    turn: shown((role.yaw * 180) / Math.PI),
    seen_by: seen_by || "everyone",
    understudy,
    understudy_performer,
  };
}

/** Only what the operator edited, so that a change made elsewhere meanwhile is kept. */
export function changesOf(before: Fields, after: Fields): Partial<Role> {
  const edited = (...names: string[]) => names.some((name) => after[name] !== before[name]);
  const changes: Partial<Role> = {};
  for (const name of ["name", "seen_by", "understudy", "understudy_performer"] as const) {
    if (edited(name)) changes[name] = after[name].trim();
  }
  if (edited("performer")) [changes.source, changes.id] = JSON.parse(after.performer || '["", ""]');
  if (edited("x", "y", "z")) {
    changes.position = { x: Number(after.x), y: Number(after.y), z: Number(after.z) };
  }
  if (edited("turn")) changes.yaw = (Number(after.turn) * Math.PI) / 180;
  return changes;
}
