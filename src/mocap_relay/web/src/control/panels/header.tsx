/** The bar across the top: the connection, the recorder and the time. */

import { noticeFor } from "../../page/wording";
import { duration, size, timeOfDay } from "../logic/units";
import type { Room } from "../room";
import type { Values } from "../widgets/forms";
import { Form } from "../widgets/forms";
import { monitorAddress } from "../widgets/gate";
import { Badge } from "../widgets/table";
import type { PanelProps } from "./props";

export function Header({ room, report }: PanelProps) {
  const status = room.connection.value;
  const trouble = troubleOf(room, report.time);
  const { replay } = report;
  return (
    <header class="top">
      <h1>Control room</h1>
      {trouble ? (
        <p class="trouble" role="alert">
          {trouble}
        </p>
      ) : (
        <p class="states">
          <bdi>{status.state === "live" && status.welcome.world}</bdi>
          <Badge tone="good">Connected</Badge>
          {replay?.take && (
            <Badge tone="note">{replay.paused ? "Replay paused" : "Replaying"}</Badge>
          )}
        </p>
      )}
      <Recorder room={room} report={report} />
      <a href={monitorAddress()} target="_blank">
        Actors' monitor
      </a>
      <time>{timeOfDay(report.time)}</time>
    </header>
  );
}

function troubleOf({ connection, late }: Room, reportedAt: number): string | null {
  const status = connection.value;
  const stale = `What you see is from ${timeOfDay(reportedAt)}.`;
  if (status.state === "live")
    return late.value ? `The gateway has stopped reporting. ${stale}` : null;
  if (status.state === "reconnecting") return `No connection; trying again. ${stale}`;
  return `No connection. ${noticeFor(status, 0)?.detail ?? ""} ${stale}`;
}

function Recorder({ room, report: { recording } }: PanelProps) {
  const rolling = recording?.take ? recording : null;
  const submit = async ({ name = "" }: Values, form: HTMLFormElement) => {
    if (rolling) return room.act("Stop recording", "recorder/stop");
    const field = form.querySelector("input")!;
    const { success } = await room.act("Record", "recorder/start", { name: name.trim() });
    if (!success) return;
    // The field is about to give way to the take's running time.
    if (document.activeElement === field) form.querySelector("button")!.focus();
    field.value = "";
  };
  return (
    <Form label="Recorder" class={rolling ? "recorder rolling" : "recorder"} submit={submit}>
      <input
        name="name"
        aria-label="Name of the next take"
        placeholder="Next take's name"
        hidden={!!rolling}
      />
      {rolling && (
        <span class="take">
          <bdi>{rolling.take}</bdi>
          <b>{duration(rolling.seconds)}</b>
          <small>{size(rolling.bytes)}</small>
        </span>
      )}
      <button key="button">{rolling ? "Stop recording" : "Record"}</button>
    </Form>
  );
}
