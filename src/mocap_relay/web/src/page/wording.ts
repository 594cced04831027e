/** What the page says. */

import type { ShowEvent, Status } from "../client";

export interface Notice {
  title: string;
  detail: string;
}

const REFUSALS: Record<number, string> = {
  4401: "This show needs a valid invitation",
  4403: "Your invitation does not allow this",
  4404: "There is no such world",
  4409: "You joined from somewhere else",
};
const BASKETS = new Map<unknown, string>([
  ["swish", "swishes it"],
  ["bank", "banks it in"],
  ["rim", "scores off the rim"],
]);
const DEEDS = new Map([
  ["shot", "shoots"],
  ["basket", "scores"],
  ["miss", "misses"],
  ["join", "takes the stage"],
  ["leave", "leaves"],
]);

/** What follows the performer's name in the feed. A kind that is new to the page is shown as it is. */
export function deed({ kind, details }: ShowEvent): string {
  return (kind === "basket" && BASKETS.get(details.style)) || (DEEDS.get(kind) ?? kind);
}

export function noticeFor(status: Status, performers: number): Notice | null {
  switch (status.state) {
    case "refused": {
      const { code, message } = status.refusal;
      return {
        title: REFUSALS[code] ?? "The gateway refused this page",
        detail: sentence(message),
      };
    }
    case "reconnecting":
      return { title: "Reconnecting…", detail: sentence(status.cause) };
    case "live":
      return performers > 0
        ? null
        : {
            title: "Nobody is on stage",
            detail: "Performers appear here as soon as a source sends them.",
          };
    default:
      return null;
  }
}

export function traffic(latency: number | null, bytesPerSecond: number): string {
  const kilobytes = bytesPerSecond / 1000;
  const rate = `${kilobytes.toFixed(kilobytes < 100 ? 1 : 0)} kB/s`;
  return latency === null ? rate : `${Math.max(0, Math.round(1000 * latency))} ms · ${rate}`;
}

function sentence(clause: string): string {
  return clause.charAt(0).toUpperCase() + clause.slice(1) + (/[.?!]$/.test(clause) ? "" : ".");
}
