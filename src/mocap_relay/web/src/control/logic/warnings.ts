/** What needs an operator's attention. */

import type { Report } from "../../client/reports";
import { healthOf, isSource, nodeName } from "./nodes";
import type { Part } from "./parts";
import { partsOf } from "./parts";
import { size } from "./units";

/** Seconds without a frame. It matters for a hidden or frozen role, whose state does not tell. */
const QUIET = 1;
const LOW_DISK_BYTES = 1e9;
const MISSING = "'s performer is missing";

export interface Warning {
  /** The same for as long as the cause lasts, though the words may change. */
  key: string;
  subject: string;
  words: string;
}

export function warningsOf(report: Report): Warning[] {
  const quiet = partsOf(report)
    .filter(isQuiet)
    .map(({ key, name, state }) => ({
      key,
      subject: name,
      words: `has gone quiet${state === "understudy" ? "; the understudy is on" : ""}`,
    }));
  const ailing = report.diagnostics.flatMap((node) => {
    const { ok, message } = healthOf(node);
    const subject = isSource(node) ? node.hardware_id : nodeName(node);
    // Its driver's long advice is in the table of sources.
    if (!ok && isSource(node) && Number(node.values.rate_hz) === 0) {
      return { key: node.name, subject, words: "sends nothing; see Sources" };
    }
    // The stage also reports each missing performer, who has a warning already.
    const news = ok ? [] : message.split("; ").filter((each) => !each.endsWith(MISSING));
    return news.length ? { key: node.name, subject, words: `· ${news.join("; ")}` } : [];
  });
  const all = [...quiet, ...ailing];
  const { recording } = report;
  if (recording?.problem && !ailing.some(({ words }) => words.includes(recording.problem))) {
    all.push({ key: "recording", subject: "Recording", words: `stopped: ${recording.problem}` });
  }
  if (recording?.take && recording.free_bytes < LOW_DISK_BYTES) {
    all.push({ key: "disk", subject: "The disk", words: `has ${size(recording.free_bytes)} left` });
  }
  return all;
}

export function isQuiet({ role, state, performer }: Part): boolean {
  if (!role.source) return false;
  return state === "lost" || state === "understudy" || (performer?.silent_for ?? 0) > QUIET;
}
