/** The cue list. A tap only stands a cue by, and Go fires it, so a stray touch fires nothing. */

import { useEffect, useRef } from "preact/hooks";

import { timeOfDay } from "../logic/units";
import type { Values } from "../widgets/forms";
import { Form } from "../widgets/forms";
import { useHotkeys } from "../widgets/hotkey";
import { Section } from "../widgets/table";
import type { PanelProps } from "./props";

/** Seconds in which a second Go is taken for a bounce. */
const DOUBLE_GO = 0.5;

export function Cues({ room, report }: PanelProps) {
  const cues = report.cast?.cues ?? [];
  const standby = room.standby.value;
  const next = cues.at(standby);
  const last = room.lastCue.value;
  const fire = (name: string) => room.act(`Cue ${name}`, "stage/cue", { name });

  const wentAt = useRef(-Infinity);
  const go = () => {
    const now = performance.now() / 1000;
    if (now - wentAt.current < DOUBLE_GO || room.pending.value.includes(`Cue ${next}`)) return;
    wentAt.current = now;
    if (next !== undefined) void fire(next);
    else room.fail({ action: "Go", message: "no cue is standing by" });
  };
  useHotkeys((key) => key.toLowerCase() === "g" && go());

  const list = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const row = list.current?.children[standby] as HTMLElement | undefined;
    if (row) list.current!.scrollTop = row.offsetTop - row.offsetHeight;
  }, [standby]);

  const fireTyped = async ({ name }: Values, form: HTMLFormElement) => {
    const field = form.querySelector("input")!;
    if ((await fire(name.trim())).success && field.value === name) field.value = "";
  };
  const fired = last && (
    <small class="last">
      Last: <bdi>{last.name}</bdi> at {timeOfDay(last.time)}
    </small>
  );
  return (
    <Section title="Cues" class="cues card" tools={fired}>
      <div ref={list} class="list" role="radiogroup" aria-label="Cue on standby">
        {cues.map((cue, index) => (
          <label data-past={index < standby}>
            <input
              type="radio"
              name="standby"
              checked={index === standby}
              onChange={() => (room.standby.value = index)}
            />
            <small>{index + 1}</small> <bdi>{cue}</bdi>
          </label>
        ))}
        {cues.length === 0 && <p class="empty">The show file lists no cues.</p>}
      </div>
      <button class="go" aria-keyshortcuts="G" aria-disabled={next === undefined} onClick={go}>
        <b>Go</b> <bdi>{next ?? "Nothing stands by"}</bdi> <kbd aria-hidden>G</kbd>
      </button>
      <Form label="Another cue" class="row" submit={fireTyped}>
        <input name="name" required aria-label="Any other cue" placeholder="Any other cue" />
        <button>Fire</button>
      </Form>
    </Section>
  );
}
