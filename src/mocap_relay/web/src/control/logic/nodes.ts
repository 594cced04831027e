/** What a report says of a world's nodes: its sources, its games and the rest. */

import type { Diagnostic, Report } from "../../client/reports";
import { hasPlayedOut } from "./parts";

/** Seconds. Nodes report once a second. */
const OVERDUE = 4;

export interface Health {
  ok: boolean;
  message: string;
}

export interface Source extends Health {
  name: string;
  /** The service that calibrates it, if there is one. */
  calibration: string | null;
  performers: number;
  rate: number | null;
  /** A share, from 0 to 1. */
  loss: number | null;
  /** Seconds, of its slowest performer. */
  latency: number | null;
}

export function healthOf({ ok, message, age }: Diagnostic): Health {
  return age > OVERDUE ? { ok: false, message: "its node has stopped reporting" } : { ok, message };
}

export function nodeName({ name }: Diagnostic): string {
  return name.slice(name.lastIndexOf("/") + 1);
}

export function isSource({ values }: Diagnostic): boolean {
  return "bad_packets" in values;
}

/** A remote performer or a replay has no driver to report on it, so the stage's figures stand in. */
export function sourcesOf({ diagnostics, company, services }: Report): Source[] {
  const drivers = new Map(diagnostics.filter(isSource).map((each) => [each.hardware_id, each]));
  const expected = company.filter((each) => !hasPlayedOut(each));
  const names = new Set([...drivers.keys(), ...expected.map(({ source }) => source)]);
  return [...names]
    .filter(Boolean)
    .sort()
    .map((name) => {
      const heard = company.filter(({ source, rate }) => source === name && rate);
      const most = (figure: "rate" | "loss" | "latency") =>
        heard.length ? Math.max(...heard.map((each) => each[figure] ?? 0)) : null;
      const driver = drivers.get(name);
      const fresh = driver && driver.age <= OVERDUE ? driver.values : null;
      const service = driver ? `${nodeName(driver)}/calibrate` : "";
      const present = heard.length > 0;
      return {
        name,
        ...(driver ? healthOf(driver) : { ok: present, message: present ? "receiving" : "silent" }),
        calibration: services.includes(service) ? service : null,
        performers: heard.length,
        rate: fresh ? Number(fresh.rate_hz) : most("rate"),
        loss: fresh ? Number(fresh.loss_percent) / 100 : most("loss"),
        latency: most("latency"),
      };
    });
}

/** Each game's commands. Only games and the props have `reset`. */
export function gamesOf({ services }: Report): { game: string; commands: string[] }[] {
  const paths = [...services].sort().map((service) => service.split("/"));
  return paths
    .filter(([node, command]) => command === "reset" && node !== "props")
    .map(([game]) => ({
      game,
      commands: paths.filter(([node]) => node === game).map(([, command]) => command),
    }));
}
