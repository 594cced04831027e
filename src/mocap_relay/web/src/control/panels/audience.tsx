/** Everyone who is connected. */

import { useSignal } from "@preact/signals";

import type { Spectator } from "../../client/reports";
import { stageName } from "../logic/parts";
import type { Room } from "../room";
import { Guarded } from "../widgets/buttons";
import type { Values } from "../widgets/forms";
import { Choice, Editor, Menu } from "../widgets/forms";
import { DelayCell, Section, Table } from "../widgets/table";
import { CHANNEL_NAMES } from "./chat";
import { House } from "./house";
import { Invitations, ROLES } from "./invitations";
import type { PanelProps } from "./props";

const MOST_ROWS = 50;
const PLACES = new Map([
  ["seat", "seated"],
  ["spawn", "walking"],
]);

export function Audience({ room, report }: PanelProps) {
  const sought = useSignal("");
  const editing = useSignal<Spectator | null>(null);
  const status = room.connection.value;
  const ownId = status.state === "live" ? status.welcome.id : "";
  const found = report.spectators
    .filter((each) =>
      `${stageName(each)} ${about(each)} ${each.channel}`
        .toLowerCase()
        .includes(sought.value.toLowerCase()),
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
      <House room={room} report={report} />
      <Section title="Spectators" tools={tools}>
        <Table headings={["Name", "Channel", "Ping", ""]} empty="Nobody matches.">
          {found.map((spectator) => (
            <Row
              key={spectator.id}
              room={room}
              spectator={spectator}
              own={spectator.id === ownId}
              edit={() => (editing.value = spectator)}
            />
          ))}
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

interface RowProps {
  room: Room;
  spectator: Spectator;
  own: boolean;
  edit(): void;
}

function Row({ room, spectator, own, edit }: RowProps) {
  const { id, channel, muted, speaking, ping } = spectator;
  const name = stageName(spectator);
  const move = (to: string) =>
    room.act(`Move ${name} to ${to || "their own channel"}`, "relay/set_channel", {
      id,
      channel: to,
    });
  const mute = () =>
    room.act(`${muted ? "Unmute" : "Mute"} ${name}`, "relay/mute", { id, muted: !muted });
  const options = [...CHANNEL_NAMES, ["", "Their choice"] as const];
  return (
    <tr data-speaking={speaking}>
      <th scope="row">
        <bdi>{name}</bdi>
        <small>{about(spectator)}</small>
      </th>
      <td>
        {!own && (
          <Menu label={`Channel of ${name}`} value={channel} options={options} choose={move} />
        )}
      </td>
      <DelayCell seconds={ping || null} />
      {own ? (
        <td class="actions">
          <small>This page</small>
        </td>
      ) : (
        <td class="actions">
          <button aria-label={`Mute ${name}`} aria-pressed={muted} onClick={mute}>
            Mute
          </button>
          <button aria-label={`Change the role of ${name}`} onClick={edit}>
            Role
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
}

function about(spectator: Spectator): string {
  const { name, role, place, gateway, muted, speaking } = spectator;
  const words = [speaking && "speaking", muted && "muted", role, PLACES.get(place)];
  const known = name !== stageName(spectator) && `joined as ${name}`;
  return [...words, known, gateway !== "relay" && gateway].filter(Boolean).join(" · ");
}
