import { useSignal } from "@preact/signals";
import { useRef } from "preact/hooks";

import type { Room } from "../room";
import type { Values } from "../widgets/forms";
import { Choice, Field, Form } from "../widgets/forms";
import { controlAddress } from "../widgets/gate";
import { Section } from "../widgets/table";

export const ROLES: [string, string][] = [
  ["spectator", "Spectator"],
  ["performer", "Performer"],
  ["operator", "Operator"],
];
const HOUR = 3600;
const LIFETIMES: [string, string][] = [
  [`${HOUR}`, "1 hour"],
  [`${12 * HOUR}`, "12 hours"],
  [`${7 * 24 * HOUR}`, "7 days"],
];

export function Invitations({ room }: { room: Room }) {
  const links = useSignal<[string, string][]>([]);
  const invite = async ({ role, name, seconds }: Values) => {
    links.value = [];
    const whom = name.trim() || `any ${role}`;
    const request = { role, name: name.trim(), seconds: Number(seconds) };
    const { success, link } = await room.act(`Invite ${whom}`, "relay/invite", request);
    if (!success) return;
    links.value = [[`Link for ${whom}`, role === "operator" ? controlAddress(link) : link]];
    if (role === "performer")
      links.value = [...links.value, ["Their monitor", controlAddress(link, "monitor")]];
  };
  return (
    <Section title="Invitations">
      <Form label="Invite" class="fields" submit={invite}>
        <Choice label="Role" name="role" options={ROLES} />
        <Field label="Name" name="name" placeholder="Who it is for" />
        <Choice label="Good for" name="seconds" options={LIFETIMES} initial={`${12 * HOUR}`} />
        <button class="primary">Make a link</button>
      </Form>
      {links.value.map(([label, link]) => (
        <Link key={link} room={room} label={label} link={link} />
      ))}
    </Section>
  );
}

function Link({ room, label, link }: { room: Room; label: string; link: string }) {
  const frame = useRef<HTMLDivElement>(null);
  const copied = useSignal(false);
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(link);
      copied.value = true;
    } catch {
      // A page without TLS has no clipboard.
      frame.current!.querySelector("input")!.select();
      room.fail({
        action: "Copy",
        message: "the browser does not allow it; the link is selected for you to copy",
      });
    }
  };
  return (
    <div ref={frame} class="fields">
      <Field label={label} value={link} readOnly />
      <button onClick={copy}>{copied.value ? "Copied" : "Copy"}</button>
    </div>
  );
}
