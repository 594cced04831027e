/** Everyone who is connected. */

import { useSignal } from "@preact/signals";

import type { Spectator } from "../../client/reports";
import { Guarded } from "../widgets/buttons";
import type { Values } from "../widgets/forms";
import { Choice, Editor } from "../widgets/forms";
import { DelayCell, Section, Table } from "../widgets/table";
import { Invitations, ROLES } from "./invitations";
import type { PanelProps } from "./props";

const MOST_ROWS = 50;

export function Audience({ room, report }: PanelProps) {
  const sought = useSignal("");
  const editing = useSignal<Spectator | null>(null);
  const status = room.connection.value;
  const ownId = status.state === "live" ? status.welcome.id : "";
  const found = report.spectators
    .filter(({ name, role }) =>
      `${name} ${role}`.toLowerCase().includes(sought.value.toLowerCase()),
    )
    .slice(0, MOST_ROWS);

  const opened = editing.value;
  const close = () => editing.value === opened && (editing.value = null);
  const setRole = async ({ role }: Values) => {
    const { id, name } = opened!;
    if ((await room.act(`Make ${name} ${role}`, "relay/set_role", { id, role })).success) close();
  };
  const total = report.spectator_count;
  const tools = (
    <>
      <small>{found.length < total ? `${found.length} of ${total}` : total} connected</small>
      <input
        type="search"
        aria-label="Find a spectator"
        placeholder="Find"
        onInput={(event) => (sought.value = event.currentTarget.value)}
      />
    </>
  );
  return (
    <>
      <Invitations room={room} />
      <Section title="Spectators" tools={tools}>
        <Table headings={["Name", "Role", "Gateway", "Ping", ""]} empty="Nobody matches.">
          {found.map((spectator) => {
            const { id, name, role, gateway, ping } = spectator;
            return (
              <tr key={id}>
                <th scope="row">
                  <bdi>{name}</bdi>
                </th>
                <td>{role}</td>
                <td>{gateway}</td>
                <DelayCell seconds={ping || null} />
                {id === ownId ? (
                  <td class="actions">
                    <small>This page</small>
                  </td>
                ) : (
                  <td class="actions">
                    <button
                      aria-label={`Change the role of ${name}`}
                      onClick={() => (editing.value = spectator)}
                    >
                      Change role
                    </button>
                    <Guarded
                      text="Remove"
                      subject={name}
                      act={() => room.act(`Remove ${name}`, "relay/remove", { name: id })}
                    />
                  </td>
                )}
              </tr>
            );
          })}
        </Table>
        {opened && (
          <Editor
            key={opened}
            label={`Change the role of ${opened.name}`}
            submit={setRole}
            close={close}
          >
            <Choice label="New role" name="role" options={ROLES} initial={opened.role} />
            <button class="primary">Save</button>
          </Editor>
        )}
      </Section>
    </>
  );
}
