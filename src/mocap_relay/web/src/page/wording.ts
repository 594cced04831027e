/** What the page says. */

import type { Reaction, Score, ShowEvent, Status } from "../client";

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
/** Metres. A smaller error is not worth a word. */
const NEAR_ENOUGH = 0.05;
const TOO_FREQUENT = new Set(["punch", "dribble", "grab", "release", "reaction"]);
/** An understudy is there so that the audience need not know. */
const BACKSTAGE = new Set(["understudy", "return"]);

const AUDIENCE = "@audience";
const MOST_NAMED = 2;

export const CHEERS: Record<Reaction, { label: string; noun: string }> = {
  applause: { label: "Applaud", noun: "Applause" },
  laugh: { label: "Laugh", noun: "Laughter" },
  cheer: { label: "Cheer", noun: "Cheers" },
  heart: { label: "Love", noun: "Love" },
  gasp: { label: "Gasp", noun: "Gasps" },
};

type Details = ShowEvent["details"];
const DEEDS = new Map<string, (details: Details, performer: string) => string>([
  ["shot", (d) => list("shoots", figure(d.speed, 1, " m/s"), figure(d.release_angle, 0, "°"))],
  ["basket", ({ style }) => BASKETS.get(style) ?? "scores"],
  ["miss", (d) => list("misses", off(d.long, "long", "short"), off(d.left, "left", "right"))],
  ["hit", ({ hand, speed }) => list(`lands a ${hand ?? "punch"}`, figure(speed, 1, " m/s"))],
  ["block", () => "is blocked"],
  ["bell", ({ phase, round }) => (phase === "round" ? `Round ${round}` : `End of round ${round}`)],
  ["decision", (d, winner) => `${winner ? "wins" : "A draw"}, ${d.points} to ${d.against}`],
  ["kick", ({ speed }) => list("shoots", figure(speed, 1, " m/s"))],
  ["goal", () => "scores a goal"],
  ["command", ({ message }, performer) => `${performer ? "· " : ""}${message}`],
  ["recentre", () => "goes to the spot"],
  ["calibrated", () => "is calibrated"],
  ["join", () => "takes the stage"],
  ["leave", () => "leaves"],
  ["rename", ({ was }) => `was ${was}`],
  ["understudy", () => "is played by the understudy"],
  ["return", () => "is back"],
  ["cue", ({ name }) => list("Cue", String(name ?? ""))],
  ["chat", ({ text }) => `“${text}”`],
  ["reaction", ({ name, count, by }) => `${cheerNoun(name)} from ${crowd(by, Number(count))}`],
  ["grab", ({ prop }) => `picks up the ${prop}`],
  ["release", ({ prop }) => `lets go of the ${prop}`],
]);

/** The audience, live or replayed, comes and goes too often for that to be news. */
export function isNews({ kind, details }: ShowEvent): boolean {
  return !TOO_FREQUENT.has(kind) && !String(details.source).endsWith(AUDIENCE);
}

function cheerNoun(name: unknown): string {
  const known = Object.entries(CHEERS).find(([reaction]) => reaction === name);
  return known?.[1].noun ?? capital(String(name));
}

export function isForAudience(event: ShowEvent): boolean {
  return isNews(event) && !BACKSTAGE.has(event.kind);
}

/** What follows the performer's name in the feed. A kind that is new to the page is shown as it is. */
export function deed({ kind, details, performer }: ShowEvent): string {
  return DEEDS.get(kind)?.(details, performer) ?? kind;
}

export function clock({ round, phase, seconds_left }: Score): string {
  if (phase === "waiting") return "Waiting for an opponent";
  if (phase === "over") return "Final";
  const seconds = Math.ceil(seconds_left);
  const time = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  return list(phase === "round" ? `Round ${round}` : capital(phase), seconds > 0 ? time : "");
}

function list(...parts: string[]): string {
  return parts.filter(Boolean).join(" · ");
}

function crowd(names: unknown, count: number): string {
  const named = Array.isArray(names) ? names.slice(0, MOST_NAMED) : [];
  if (named.length === 0) return "the house";
  return count > named.length
    ? `${named.join(", ")} and ${count - named.length} more`
    : named.join(" and ");
}

function figure(value: unknown, decimals: number, unit: string): string {
  return typeof value === "number" ? value.toFixed(decimals) + unit : "";
}

function off(metres: unknown, over: string, under: string): string {
  if (typeof metres !== "number" || Math.abs(metres) < NEAR_ENOUGH) return "";
  return `${Math.round(100 * Math.abs(metres))} cm ${metres > 0 ? over : under}`;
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

export function sentence(clause: string): string {
  return capital(clause) + (/[.?!]$/.test(clause) ? "" : ".");
}

function capital(words: string): string {
  return words.charAt(0).toUpperCase() + words.slice(1);
}
