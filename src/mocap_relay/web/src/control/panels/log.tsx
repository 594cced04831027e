import { useSignal } from "@preact/signals";
import { useMemo } from "preact/hooks";

import type { Line } from "../logic/log";
import { timeOfDay } from "../logic/units";
import type { Room } from "../room";
import { CsvButton } from "../widgets/buttons";
import { Section } from "../widgets/table";

const MOST_SHOWN = 100;
const TOPICS = {
  "": "Everything",
  problem: "Problems",
  stage: "Stage",
  operator: "My actions",
  audience: "Audience",
  game: "Games",
};

export function Log({ room }: { room: Room }) {
  const topic = useSignal("");
  const lines = room.log.value;
  const shown = useMemo(
    () =>
      lines
        .filter((line) => !topic.value || line.topic === topic.value)
        .slice(-MOST_SHOWN)
        .sort((a, b) => a.time - b.time),
    [lines, topic.value],
  );
  const rows = () => [
    ["time", "topic", "subject", "text"],
    ...lines.map(({ time, topic, subject, words }) => [
      new Date(1000 * time),
      topic,
      subject,
      words.replace(/^· /, ""),
    ]),
  ];
  const tools = (
    <>
      <select
        aria-label="Show in the log"
        onInput={(event) => (topic.value = event.currentTarget.value)}
      >
        {Object.entries(TOPICS).map(([value, text]) => (
          <option value={value}>{text}</option>
        ))}
      </select>
      <CsvButton name="log" rows={rows} />
    </>
  );
  return (
    <Section title="Log" class="log card" tools={tools}>
      <ol tabIndex={0} aria-label="Newest first">
        {shown.map(row).reverse()}
      </ol>
    </Section>
  );
}

function row(line: Line) {
  return (
    <li key={line} data-topic={line.topic}>
      <time>{timeOfDay(line.time)}</time>
      <span>
        <bdi>{line.subject}</bdi> {line.words}
      </span>
    </li>
  );
}
