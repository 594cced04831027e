/** The stored takes. */

import { useSignal } from "@preact/signals";

import { gamesOf } from "../logic/nodes";
import { dateAndTime, duration, size } from "../logic/units";
import { save } from "../widgets/buttons";
import type { Values } from "../widgets/forms";
import { Editor, Field } from "../widgets/forms";
import { Section, Table } from "../widgets/table";
import type { PanelProps } from "./props";
import { Transport } from "./transport";

export function Takes({ room, report }: PanelProps) {
  const { recording, replay } = report;
  const renaming = useSignal<string | null>(null);
  const mode = useSignal(gamesOf(report).length ? "perform" : "watch");

  const play = (take: string) =>
    room.act(`Replay ${take}`, "replayer/start", { take, mode: mode.value });
  const download = async (name: string) => {
    const { success, link } = await room.act(`Download ${name}`, "relay/download", { name });
    if (success) save(link, `${name}.zip`);
  };
  const name = renaming.value;
  const close = () => renaming.value === name && (renaming.value = null);
  const rename = async ({ new_name }: Values) => {
    const request = { name, new_name: new_name.trim() };
    if ((await room.act(`Rename ${name}`, "recorder/rename", request)).success) close();
  };

  const tools = (
    <>
      {recording && <small>{size(recording.free_bytes)} free</small>}
      <select
        aria-label="What to replay"
        value={mode.value}
        onInput={(event) => (mode.value = event.currentTarget.value)}
      >
        <option value="watch">Watch: the whole world</option>
        <option value="perform">Perform: bodies only</option>
      </select>
    </>
  );
  const empty = recording
    ? "There are no takes yet. Record is at the top."
    : "The recorder is not running.";
  return (
    <>
      <Transport room={room} replay={replay?.take ? replay : null} />
      <Section title="Takes" tools={tools}>
        <Table headings={["Name", "Length", "Size", ""]} empty={empty}>
          {(recording?.takes ?? []).map((take) => (
            <tr key={take.name} aria-current={take.name === replay?.take}>
              <th scope="row">
                <bdi>{take.name}</bdi>
                <small title={take.performers.join(", ")}>
                  {[dateAndTime(take.started), ...take.performers].join(" · ")}
                </small>
              </th>
              <td class="figure">{duration(take.duration)}</td>
              <td class="figure">{size(take.bytes)}</td>
              <td class="actions">
                <button aria-label={`Replay ${take.name}`} onClick={() => play(take.name)}>
                  Replay
                </button>
                <button
                  aria-label={`Rename ${take.name}`}
                  onClick={() => (renaming.value = take.name)}
                >
                  Rename
                </button>
                <button aria-label={`Download ${take.name}`} onClick={() => download(take.name)}>
                  Download
                </button>
              </td>
            </tr>
          ))}
        </Table>
        {name !== null && (
          <Editor key={name} label={`Rename ${name}`} submit={rename} close={close}>
            <Field label="New name" name="new_name" defaultValue={name} required />
            <button class="primary">Save</button>
          </Editor>
        )}
      </Section>
    </>
  );
}
