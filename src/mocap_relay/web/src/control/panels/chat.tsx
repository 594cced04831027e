/** The chat of every channel, and the audience's reactions. */

import type { Channel } from "../../client/messages";
import type { Remark } from "../logic/log";
import { timeOfDay } from "../logic/units";
import { CsvButton } from "../widgets/buttons";
import type { Values } from "../widgets/forms";
import { Form } from "../widgets/forms";
import { Reactions } from "../widgets/reactions";
import { Section } from "../widgets/table";
import type { PanelProps } from "./props";

const MOST_SHOWN = 100;
const LONGEST_LINE = 500;
/** Backstage comes first, so that a slip is not read by the house. */
export const CHANNEL_NAMES: [Channel, string][] = [
  ["backstage", "Backstage"],
  ["stage", "Stage"],
  ["audience", "Audience"],
];

export function Chat({ room, report }: PanelProps) {
  const remarks = room.chat.value;
  const rows = () => [
    ["time", "channel", "writer", "text"],
    ...remarks.map((each) => [new Date(1000 * each.time), each.channel, each.writer, each.text]),
  ];
  const send = async ({ text, channel }: Values, form: HTMLFormElement) => {
    const field = form.querySelector("input")!;
    if ((await room.say(text, channel as Channel)) && field.value === text) field.value = "";
  };
  const tools = (
    <>
      <Reactions room={room} now={report.time} />
      <CsvButton name="chat" rows={rows} />
    </>
  );
  return (
    <Section title="Chat" class="log chat card" tools={tools}>
      <ol tabIndex={0} aria-label="Newest first">
        {remarks.slice(-MOST_SHOWN).map(row).reverse()}
      </ol>
      <Form label="Write in the chat" class="row" submit={send}>
        <select name="channel" aria-label="Channel to write to">
          {CHANNEL_NAMES.map(([value, text]) => (
            <option value={value}>{text}</option>
          ))}
        </select>
        <input
          name="text"
          required
          maxLength={LONGEST_LINE}
          aria-label="Message"
          placeholder="Message"
        />
        <button>Send</button>
      </Form>
    </Section>
  );
}

function row(remark: Remark) {
  return (
    <li key={remark} data-channel={remark.channel}>
      <time>{timeOfDay(remark.time)}</time>
      <span>
        <small>{remark.channel}</small> <bdi>{remark.writer}</bdi>{" "}
        <span dir="auto">{remark.text}</span>
      </span>
    </li>
  );
}
