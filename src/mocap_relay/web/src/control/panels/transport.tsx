/** The replay's controls. They keep their place while nothing is replayed. */

import { useSignal } from "@preact/signals";
import { useMemo, useRef } from "preact/hooks";

import { Throttle } from "../../client/platform";
import type { Replay } from "../../client/reports";
import { browser } from "../../page/platform";
import { duration } from "../logic/units";
import type { Room } from "../room";
import { Section } from "../widgets/table";

const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4];
// Seconds.
const SEEK_INTERVAL = 0.2;
const HOLD = 1.5;
const KEY_STEPS: Record<string, number> = { PageDown: -10, PageUp: 10, ArrowDown: -1, ArrowUp: 1 };

type Control = (action: string, changes: Partial<Replay>) => unknown;

export function Transport({ room, replay }: { room: Room; replay: Replay | null }) {
  const control: Control = (action, changes) =>
    replay && room.controlReplay(action, replay, changes);
  // Not `disabled`, which would throw the focus away when a take ends.
  const idle = { "aria-disabled": !replay };
  const paused = replay?.paused ?? false;
  const title = (
    <small>
      {replay ? <bdi>{`${replay.take} · ${replay.mode}`}</bdi> : "Nothing is being replayed"}
    </small>
  );
  return (
    <Section title="Replay" class="transport" tools={title}>
      <Scrubber replay={replay} control={control} />
      <div class="row">
        <button
          {...idle}
          class="primary"
          onClick={() => control(paused ? "Play" : "Pause", { paused: !paused })}
        >
          {paused ? "Play" : "Pause"}
        </button>
        <button {...idle} onClick={() => replay && room.act("Stop the replay", "replayer/stop")}>
          Stop
        </button>
        <button
          {...idle}
          aria-pressed={replay?.loop ?? false}
          onClick={() => control(replay?.loop ? "Stop looping" : "Loop", { loop: !replay?.loop })}
        >
          Loop
        </button>
        <div class="speeds" role="group" aria-label="Speed">
          {SPEEDS.map((speed) => (
            <button
              {...idle}
              aria-pressed={Math.abs(speed - (replay?.speed ?? 0)) < 0.001}
              onClick={() => control(`Replay at ${speed}×`, { speed })}
            >
              {speed}×
            </button>
          ))}
        </div>
      </div>
    </Section>
  );
}

function Scrubber({ replay, control }: { replay: Replay | null; control: Control }) {
  // Where the operator has put it, which outranks the reports until they have caught up.
  const held = useSignal<number | null>(null);
  const pressed = useSignal<number | null>(null);
  const latest = useRef({ control, cancelRelease: () => {} });
  latest.current.control = control;
  const seeker = useMemo(
    () =>
      new Throttle(browser, SEEK_INTERVAL, () =>
        latest.current.control("Seek", { position: held.value ?? 0 }),
      ),
    [],
  );
  const length = replay?.duration ?? 0;
  const position = held.value ?? pressed.value ?? replay?.position ?? 0;

  const seek = (seconds: number) => {
    held.value = Math.min(Math.max(seconds, 0), length);
    if (pressed.value !== null) pressed.value = held.value;
    seeker.request();
    latest.current.cancelRelease();
    latest.current.cancelRelease = browser.after(HOLD, () => (held.value = null));
  };
  const step = (event: KeyboardEvent) => {
    if (!(event.key in KEY_STEPS)) return;
    event.preventDefault();
    seek(position + KEY_STEPS[event.key]);
  };
  const release = () => (pressed.value = null);
  return (
    <div class="row">
      <input
        type="range"
        aria-label="Position"
        aria-valuetext={duration(position, true)}
        aria-disabled={!replay}
        max={length}
        step={0.1}
        value={position}
        onInput={(event) => seek(event.currentTarget.valueAsNumber)}
        onKeyDown={step}
        onPointerDown={() => (pressed.value = position)}
        onPointerUp={release}
        onPointerCancel={release}
        onBlur={release}
      />
      <span class="position">
        <b>{duration(position, true)}</b> / {duration(length, true)}
      </span>
    </div>
  );
}
