/**
 * Forms. Their fields are uncontrolled: the browser holds what is typed until it is submitted, so
 * no report can overwrite it.
 */

import { useSignal } from "@preact/signals";
import type { ComponentChildren, InputHTMLAttributes } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

export type Values = Record<string, string>;
type Children = { children?: ComponentChildren };

interface FormProps extends Children {
  label: string;
  class?: string;
  /** A second submission is ignored until this one has settled. */
  submit(values: Values, form: HTMLFormElement): unknown;
}

export function Form({ label, submit, ...rest }: FormProps) {
  const busy = useSignal(false);
  const onSubmit = async (event: SubmitEvent) => {
    event.preventDefault();
    if (busy.value) return;
    const form = event.currentTarget as HTMLFormElement;
    busy.value = true;
    try {
      await submit(Object.fromEntries(new FormData(form, event.submitter)) as Values, form);
    } finally {
      busy.value = false;
    }
  };
  return (
    <form
      aria-label={label}
      aria-busy={busy.value}
      autocomplete="off"
      onSubmit={onSubmit}
      {...rest}
    />
  );
}

/** A form that the operator opened. It takes the focus, and gives it back when it closes. */
export function Editor({ close, children, ...form }: FormProps & { close(): void }) {
  const frame = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const [opener, editor] = [document.activeElement as HTMLElement, frame.current!];
    const panel = editor.closest("[role=tabpanel]")!;
    const first = editor.querySelector<HTMLElement>("input, select")!;
    editor.scrollIntoView({ block: "nearest" });
    first.focus();
    if (first instanceof HTMLInputElement) first.select();
    return () => {
      // The answer may have come after the operator moved on.
      if (!editor.contains(document.activeElement)) return;
      const tab = document.getElementById(panel.getAttribute("aria-labelledby")!);
      (opener.isConnected ? opener : tab)?.focus();
    };
  }, []);
  return (
    <div ref={frame} class="editor" onKeyDown={({ key }) => key === "Escape" && close()}>
      <h3>{form.label}</h3>
      <Form {...form} class="fields">
        {children}
        <button type="button" onClick={close}>
          Close
        </button>
      </Form>
    </div>
  );
}

export function Field({
  label,
  ...input
}: { label: string } & InputHTMLAttributes<HTMLInputElement>) {
  return (
    <label class={input.type === "number" ? "field narrow" : "field"}>
      <span>{label}</span>
      <input {...(input as object)} />
    </label>
  );
}

interface ChoiceProps {
  label: string;
  name: string;
  /** Values, and what each is called. */
  options: (readonly [string, string])[];
  initial?: string;
}

export function Choice({ label, name, options, initial = options[0][0] }: ChoiceProps) {
  const chosen = useSignal(initial);
  // An option that goes away while it is chosen stays, or the choice would change unseen.
  const labels = useRef(new Map<string, string>());
  const kept = [chosen.value, labels.current.get(chosen.value) ?? chosen.value] as const;
  labels.current = new Map(
    options.some(([value]) => value === kept[0]) ? options : [...options, kept],
  );
  return (
    <label class="field">
      <span>{label}</span>
      <select
        name={name}
        value={chosen.value}
        onInput={(event) => (chosen.value = event.currentTarget.value)}
      >
        {[...labels.current].map(([value, text]) => (
          <option key={value} value={value}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}

interface MenuProps extends Pick<ChoiceProps, "label" | "options"> {
  value: string;
  choose(value: string): unknown;
}

/** Acts as soon as something is chosen, and shows what the show last reported. */
export function Menu({ label, value, options, choose }: MenuProps) {
  return (
    <select aria-label={label} value={value} onInput={(event) => choose(event.currentTarget.value)}>
      {options.map(([each, text]) => (
        <option key={each} value={each}>
          {text}
        </option>
      ))}
    </select>
  );
}
