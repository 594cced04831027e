import { useState } from "preact/hooks";

import type { Cell } from "../logic/csv";
import { toCsv } from "../logic/csv";
import { dateAndTime } from "../logic/units";

interface GuardedProps {
  text: string;
  /** Completes the text for a screen reader, as in "Remove" and "Zoë". */
  subject: string;
  act(): unknown;
}

/** For what cannot be undone: it acts on the second press, with no dialog to cover the stage. */
export function Guarded({ text, subject, act }: GuardedProps) {
  const [armed, setArmed] = useState(false);
  const press = ({ detail, currentTarget }: MouseEvent) => {
    (currentTarget as HTMLElement).focus(); // Safari would not, and then no blur would disarm it.
    if (armed && detail > 1) return; // A double click is one slip, not two decisions.
    setArmed(!armed);
    if (armed) act();
  };
  const disarm = () => setArmed(false);
  return (
    <button
      type="button"
      class={armed ? "guarded armed" : "guarded"}
      aria-label={`${armed ? "Confirm: " : ""}${text} ${subject}`}
      onClick={press}
      onBlur={disarm}
      onKeyDown={({ key }) => key === "Escape" && disarm()}
    >
      <span>{text}</span>
      <span>Confirm</span>
    </button>
  );
}

export function CsvButton({ name, rows }: { name: string; rows(): Cell[][] }) {
  const download = () => {
    const address = URL.createObjectURL(new Blob([toCsv(rows())], { type: "text/csv" }));
    save(address, `${name}-${dateAndTime(Date.now() / 1000).replace(/[ :]/g, "-")}.csv`);
    setTimeout(() => URL.revokeObjectURL(address), 60_000);
  };
  return (
    <button aria-label={`Download the ${name} as CSV`} onClick={download}>
      CSV
    </button>
  );
}

export function save(href: string, download: string): void {
  Object.assign(document.createElement("a"), { href, download }).click();
}
