/** Who plays a role, where, seen by whom, and who stands in. */

import { useRef } from "preact/hooks";

import type { Part } from "../logic/parts";
import { BLANK_ROLE, describePerformer, partsOf, performerKey } from "../logic/parts";
import { changesOf, fieldsOf } from "../logic/role-form";
import { Guarded } from "../widgets/buttons";
import type { Values } from "../widgets/forms";
import { Choice, Editor, Field } from "../widgets/forms";
import type { PanelProps } from "./props";

const SEEN_BY = [
  ["everyone", "Everyone"],
  ["performers", "Performers and operators"],
  ["operators", "Operators"],
] as const;

interface Props extends PanelProps {
  /** The part as it was when the editor opened, or null for a new role. */
  opened: Part | null;
  close(): void;
}

export function RoleEditor({ room, report, opened, close }: Props) {
  const initial = useRef(fieldsOf(opened?.role ?? BLANK_ROLE)).current;
  const parts = partsOf(report);
  const same = ({ cast, name, key }: Part) =>
    opened?.cast ? cast && name === opened.name : key === opened?.key;
  const part = parts.find(same) ?? parts.find(({ key }) => key === opened?.key) ?? opened;

  const submit = async (values: Values) => {
    const changes = changesOf(initial, values);
    const name = values.name.trim();
    const action = `${opened ? "Save" : "Add"} the role ${name}`;
    // The stage would take a new role of the same name for a replacement.
    const namesake = parts.find(
      (each) => each.cast && each.name.toLowerCase() === name.toLowerCase(),
    );
    if (namesake && namesake !== part)
      return room.fail({ action, message: "there is already a role of that name" });
    const saved = part
      ? await room.changeRole(action, part, changes)
      : (await room.act(action, "stage/set_role", { role: { ...BLANK_ROLE, ...changes } })).success;
    if (saved) close();
  };

  const performers = parts
    .filter(({ role, key }) => role.id || (role.source && key === opened?.key))
    .map(({ key, role, cast, performer }) => {
      const busy = cast && key !== opened?.key ? ` (plays ${role.name})` : "";
      return [performerKey(role), describePerformer(role, performer?.given_name) + busy] as const;
    });
  const takes = report.recording?.takes ?? [];
  const understudies = [
    ["", "Nobody"] as const,
    ["idle", "An idle pose"] as const,
    ...takes.map(({ name }) => [name, `Take: ${name}`] as const),
  ];
  const text = (name: string) => ({ name, defaultValue: initial[name] });
  const figure = (name: string) =>
    ({ ...text(name), type: "number", step: "any", required: true }) as const;
  const choice = (name: string) => ({ name, initial: initial[name] });
  return (
    <Editor label={opened ? `Edit ${opened.name}` : "A new role"} submit={submit} close={close}>
      <Field label="Name on stage" {...text("name")} required />
      <Choice
        label="Played by"
        {...choice("performer")}
        options={[["", "Nobody"], ...performers]}
      />
      <Choice label="Seen by" {...choice("seen_by")} options={[...SEEN_BY]} />
      <hr />
      <Field label="Forward, m" {...figure("x")} />
      <Field label="Left, m" {...figure("y")} />
      <Field label="Up, m" {...figure("z")} />
      <Field label="Turn left, °" {...figure("turn")} />
      <hr />
      <Choice label="Understudy" {...choice("understudy")} options={understudies} />
      <Field
        label="Who in that take"
        {...text("understudy_performer")}
        placeholder="The first"
        list="recorded"
      />
      <datalist id="recorded">
        {[...new Set(takes.flatMap((take) => take.performers))].map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      <hr />
      <button class="primary">Save</button>
      {part?.cast && (
        <Guarded
          text="Remove the role"
          subject={part.name}
          act={async () => (await room.removeRole(part)) && close()}
        />
      )}
    </Editor>
  );
}
