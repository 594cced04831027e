/** The lines of the night's log. */

import type { Missed, ShowEvent } from "../../client";
import { number, shape, text } from "../../client/checks";
import type { Visit } from "../../client/reports";
import { deed } from "../../page/wording";
import { counted } from "./units";
import type { Warning } from "./warnings";

const STAGE_EVENTS = new Set([
  ...["join", "leave", "rename", "cue", "understudy", "return"],
  ...["grab", "release"],
]);

export const line = shape({ time: number, topic: text, subject: text, words: text });
export type Line = ReturnType<typeof line>;
export type Note = Omit<Line, "time"> & {
  topic: "stage" | "game" | "audience" | "operator" | "problem";
};

export const remark = shape({ time: number, channel: text, writer: text, text });
export type Remark = ReturnType<typeof remark>;

export function remarkOf({ time, performer, details }: ShowEvent): Remark {
  return { time, writer: performer, channel: String(details.channel), text: String(details.text) };
}

export function eventNote(event: ShowEvent): Note {
  const topic = STAGE_EVENTS.has(event.kind) ? "stage" : "game";
  return { topic, subject: event.performer, words: deed(event) };
}

export function missedNote({ first, last }: Missed): Note {
  return { topic: "problem", subject: "", words: `${counted(last - first + 1, "event")} lost` };
}

export function visitNote({ kind, name, role }: Visit): Note {
  const words = { role: `is made ${role}`, removed: "is removed", arrived: `arrives as ${role}` };
  return { topic: "audience", subject: name, words: words[kind as keyof typeof words] ?? "leaves" };
}

export function warningNotes(before: Warning[], after: Warning[]): Note[] {
  return [
    ...except(after, before).map(({ subject, words }): Note => ({
      topic: "problem",
      subject,
      words,
    })),
    ...except(before, after).map(({ subject }): Note => ({
      topic: "stage",
      subject,
      words: "· warning over",
    })),
  ];
}

function except(warnings: Warning[], others: Warning[]): Warning[] {
  return warnings.filter(({ key }) => !others.some((other) => other.key === key));
}
