/** The devices and recordings that feed the stage, and their calibration. */

import { useSignal } from "@preact/signals";

import type { Source } from "../logic/nodes";
import { sourcesOf } from "../logic/nodes";
import type { Room } from "../room";
import type { Values } from "../widgets/forms";
import { Choice, Editor, Field } from "../widgets/forms";
import { Badge, Section, STREAM_HEADINGS, StreamCells, Table } from "../widgets/table";
import type { PanelProps } from "./props";

export function Sources({ room, report }: PanelProps) {
  const calibrating = useSignal<Source | null>(null);
  const opened = calibrating.value;
  const measure = (performer: string) =>
    room.act(`Measure ${performer}`, "body/calibrate", { performer });
  return (
    <Section title="Sources">
      <Table headings={["Name", "State", ...STREAM_HEADINGS, ""]} empty="No source has reported.">
        {sourcesOf(report).map((source) => {
          const { name, ok, message, calibration } = source;
          // A remote headset has no driver here, but the body node can measure its wearer again.
          const wearer = report.company.find((each) => each.source === name && each.inferred);
          return (
            <tr key={name}>
              <th scope="row">
                <bdi>{name}</bdi>
                <small class="prose">{message}</small>
              </th>
              <td>
                <Badge tone={ok ? "good" : "bad"}>
                  {ok ? "ok" : source.rate ? "faulty" : "quiet"}
                </Badge>
              </td>
              <StreamCells {...source} />
              <td class="actions">
                {(calibration || wearer) && (
                  <button
                    aria-label={`Calibrate ${name}`}
                    onClick={() =>
                      calibration ? (calibrating.value = source) : measure(wearer!.given_name)
                    }
                  >
                    Calibrate
                  </button>
                )}
              </td>
            </tr>
          );
        })}
      </Table>
      {opened && (
        <Calibration
          key={opened}
          room={room}
          source={opened}
          close={() => calibrating.value === opened && (calibrating.value = null)}
        />
      )}
    </Section>
  );
}

function Calibration({ room, source, close }: { room: Room; source: Source; close(): void }) {
  const label = `Calibrate ${source.name}`;
  const submit = async ({ pose, delay, height }: Values) => {
    const request = { pose, delay: Number(delay), height: Number(height) };
    if ((await room.act(label, source.calibration!, request)).success) close();
  };
  const poses = [
    ["t", "T: arms out"],
    ["n", "N: arms down"],
    ["clear", "None: undo the calibration"],
  ] as const;
  return (
    <Editor label={label} submit={submit} close={close}>
      <p>The performer stands at the origin, faces forward, and keeps still for two seconds.</p>
      <Choice label="Pose" name="pose" options={[...poses]} />
      <Field label="Wait first, s" name="delay" type="number" min={0} max={60} defaultValue="3" />
      <Field label="Height, m" name="height" type="number" min={0} step="any" placeholder="As is" />
      <hr />
      <button class="primary">Calibrate</button>
    </Editor>
  );
}
