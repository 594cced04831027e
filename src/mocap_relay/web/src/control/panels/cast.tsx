/** Every role and performer, with how their stream is doing. */

import { useSignal } from "@preact/signals";

import type { Palette } from "../../scene/palette";
import type { Part } from "../logic/parts";
import { describePerformer, partsOf } from "../logic/parts";
import { duration } from "../logic/units";
import { isQuiet } from "../logic/warnings";
import type { Room } from "../room";
import { Badge, Section, STREAM_HEADINGS, StreamCells, Table } from "../widgets/table";
import type { PanelProps } from "./props";
import { RoleEditor } from "./role-editor";

const TONES: Record<string, string> = {
  live: "good",
  understudy: "poor",
  awaited: "poor",
  lost: "bad",
  frozen: "note",
};

export function Cast({ room, report, palette }: PanelProps & { palette: Palette }) {
  const parts = partsOf(report);
  // The part as it was when its editor opened; null is a new role.
  const editing = useSignal<{ part: Part | null } | null>(null);
  const edit = (part: Part | null) => (editing.value = { part });
  const opened = editing.value;
  return (
    <Section
      title="Roles and performers"
      tools={<button onClick={() => edit(null)}>Add a role</button>}
    >
      <Table
        headings={["Name", "State", ...STREAM_HEADINGS, ""]}
        empty="Nobody is performing, and there are no roles."
      >
        {parts.map((part) => (
          <Row
            key={part.key}
            room={room}
            part={part}
            colour={palette.of(part.name).getStyle()}
            edit={() => edit(part)}
          />
        ))}
      </Table>
      {opened && (
        <RoleEditor
          key={opened}
          room={room}
          report={report}
          opened={opened.part}
          close={() => editing.value === opened && (editing.value = null)}
        />
      )}
    </Section>
  );
}

function Row({
  room,
  part,
  colour,
  edit,
}: {
  room: Room;
  part: Part;
  colour: string;
  edit(): void;
}) {
  const { name, state, role, performer } = part;
  const quiet = isQuiet(part);
  const toggle = (flag: "hidden" | "frozen", on: string, off: string) => (
    <button
      aria-label={`${on} ${name}`}
      aria-pressed={role[flag]}
      onClick={() =>
        room.changeRole(`${role[flag] ? off : on} ${name}`, part, { [flag]: !role[flag] })
      }
    >
      {on}
    </button>
  );
  return (
    <tr data-quiet={quiet}>
      <th scope="row">
        <bdi class="name" style={{ "--colour": colour }}>
          {name}
        </bdi>
        <small class="prose">{notesOn(part).join(" · ")}</small>
      </th>
      <td>
        <Badge tone={TONES[state] ?? "plain"}>{state}</Badge>
      </td>
      {quiet ? (
        <td class="figure" colSpan={STREAM_HEADINGS.length} data-poor>
          {performer?.silent_for ? `Quiet for ${duration(performer.silent_for)}` : "Not heard"}
        </td>
      ) : (
        <StreamCells {...(role.source ? performer : null)} />
      )}
      <td key="actions" class="actions">
        {toggle("hidden", "Hide", "Show")}
        {toggle("frozen", "Freeze", "Unfreeze")}
        <button aria-label={`Edit ${name}`} onClick={edit}>
          Edit
        </button>
      </td>
    </tr>
  );
}

function notesOn({ role, cast, performer }: Part): string[] {
  const { source, seen_by, understudy } = role;
  return [
    source && (cast ? describePerformer(role, performer?.given_name) : `no role · ${source}`),
    !source && performer?.given_name ? `for ${performer.given_name}` : "",
    seen_by && seen_by !== "everyone" ? `seen by ${seen_by}` : "",
    understudy && `understudy: ${understudy}`,
  ].filter(Boolean);
}
