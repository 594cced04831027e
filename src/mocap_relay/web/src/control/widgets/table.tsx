import type { ComponentChildren } from "preact";

import { hertz, milliseconds, percent } from "../logic/units";

/** Headings of columns that hold numbers, which are set to the right. */
const FIGURES = new Set(["Rate", "Loss", "Latency", "Ping", "Length", "Size", "Tries", "Points"]);
/** Beyond these, a figure is marked. The loss is the drivers' own limit. */
const HEAVY_LOSS = 0.05;
const SLOW_SECONDS = 0.2;

interface SectionProps {
  title: string;
  tools?: ComponentChildren;
  class?: string;
  children: ComponentChildren;
}

export function Section({ title, tools, children, ...rest }: SectionProps) {
  return (
    <section aria-label={title} {...rest}>
      <header class="heading">
        <h2>{title}</h2>
        {tools}
      </header>
      {children}
    </section>
  );
}

interface TableProps {
  /** An empty one is a column of buttons. */
  headings: string[];
  /** Shown in place of a table without rows. */
  empty: string;
  children: ComponentChildren[];
}

export function Table({ headings, empty, children }: TableProps) {
  if (children.length === 0) return <p class="empty">{empty}</p>;
  return (
    <table>
      <thead>
        <tr>
          {headings.map((heading) => (
            <th
              scope="col"
              class={FIGURES.has(heading) ? "figure" : ""}
              aria-label={heading ? undefined : "Actions"}
            >
              {heading}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>{children}</tbody>
    </table>
  );
}

export const STREAM_HEADINGS = ["Rate", "Loss", "Latency"];

export function StreamCells(stream: Partial<Record<"rate" | "loss" | "latency", number | null>>) {
  const { rate = null, loss = null, latency = null } = stream;
  return (
    <>
      <td class="figure">{hertz(rate)}</td>
      <td class="figure" data-poor={(loss ?? 0) > HEAVY_LOSS}>
        {percent(loss)}
      </td>
      <DelayCell seconds={latency} />
    </>
  );
}

export function DelayCell({ seconds }: { seconds: number | null }) {
  return (
    <td class="figure" data-poor={(seconds ?? 0) > SLOW_SECONDS}>
      {milliseconds(seconds)}
    </td>
  );
}

export function Badge({ tone, children }: { tone: string; children: ComponentChildren }) {
  return (
    <span class="badge" data-tone={tone}>
      {children}
    </span>
  );
}
