/** Pieces of an operator's status. */

import type { Diagnostic, PerformerStatus, Role } from "../src/client/reports";
import { report } from "../src/client/reports";
import { BLANK_ROLE } from "../src/control/logic/parts";

export const REPORT = report({ time: 1000, spectator_count: 0 });

export function role(fields: Partial<Role> = {}): Role {
  return { ...BLANK_ROLE, name: "Hamlet", source: "suit", id: "1", ...fields };
}

export function performer(fields: Partial<PerformerStatus> = {}): PerformerStatus {
  const stream = { rate: 60, loss: 0, latency: 0.004, silent_for: 0, inferred: false };
  const names = { given_name: "Ada", name: "Ada", role: "" };
  return { source: "suit", id: "1", state: "live", ...names, ...stream, ...fields };
}

export function diagnostic(node: string, fields: Partial<Diagnostic> = {}): Diagnostic {
  const well = { ok: true, message: "well", age: 0.5 };
  return { name: `/mocap/${node}`, hardware_id: "", values: {}, ...well, ...fields };
}
