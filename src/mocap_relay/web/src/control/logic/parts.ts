/** The cast list: roles and performers, side by side. */

import type { PerformerStatus, Report, Role, Spectator } from "../../client/reports";

/** A role, a performer, or a role with the performer who plays it. */
export interface Part {
  /** Stays the same when a performer is given a role, or the role is renamed. */
  key: string;
  name: string;
  state: string;
  /** For a performer without one, the role that would change nothing. */
  role: Role;
  cast: boolean;
  performer: PerformerStatus | null;
}

export const BLANK_ROLE: Role = {
  name: "",
  source: "",
  id: "",
  position: { x: 0, y: 0, z: 0 },
  yaw: 0,
  hidden: false,
  frozen: false,
  seen_by: "everyone",
  understudy: "",
  understudy_performer: "",
};

export function performerKey({ source, id }: { source: string; id: string }): string {
  return source ? JSON.stringify([source, id]) : "";
}

/** The stage lists whoever was lost lately, but a replay that has ended is no loss. */
export function hasPlayedOut({ source, state, role }: PerformerStatus): boolean {
  return source.startsWith("replay/") && state === "lost" && !role;
}

/** In an order that does not depend on names or states, so that no row moves under a finger. */
export function partsOf({ cast, company }: Report): Part[] {
  const roles = cast?.roles ?? [];
  const withRoles = roles.map((role): Part => {
    const performer = company.find((each) => each.role === role.name) ?? null;
    const reported = performer?.state ?? "lost";
    const vacant = performer?.given_name ? "awaited" : "not cast";
    const state = reported === "lost" && !role.source ? vacant : reported;
    const key = role.id ? performerKey(role) : `role ${role.name}`;
    return { key, name: role.name, state, role, cast: true, performer };
  });
  const taken = new Set(withRoles.map(({ key }) => key));
  // The cast can lose a role before the company does. Its performer's row must not blink out.
  const plays = ({ role }: PerformerStatus) =>
    cast ? roles.some(({ name }) => name === role) : !!role;
  const others = company
    .filter((each) => !plays(each) && !hasPlayedOut(each) && !taken.has(performerKey(each)))
    .map((performer): Part => {
      const { name, state, source, id } = performer;
      const role = { ...BLANK_ROLE, name, source, id };
      return { key: performerKey(role), name, state, role, cast: false, performer };
    });
  const unplayed = ({ role }: Part) => Number(!role.id);
  return [...withRoles, ...others].sort(
    (a, b) => unplayed(a) - unplayed(b) || a.key.localeCompare(b.key, "en", { numeric: true }),
  );
}

/** Who plays a role, as an operator knows them. */
export function describePerformer(
  { source, id }: { source: string; id: string },
  name = "",
): string {
  return [source, ""].includes(name || id) ? source : `${name || id} · ${source}`;
}

/** What the others know a client as. */
export function stageName({ stage_name, name }: Spectator): string {
  return stage_name || name;
}
