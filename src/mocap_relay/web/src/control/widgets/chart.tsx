import { useEffect, useRef } from "preact/hooks";
import uPlot from "uplot";

import type { Figure, Sample } from "../logic/history";
import { columns } from "../logic/history";
import { fixed, timeOfDay } from "../logic/units";

const HEIGHT = 130;
const COLOURS = ["#4db8ff", "#ffd84d"];
const AXIS = { stroke: "#9aa8c0", grid: { stroke: "#ffffff12", width: 1 }, ticks: { show: false } };

interface Props {
  title: string;
  unit: string;
  /** What each line is called, where there are several. */
  lines: Partial<Record<Figure, string>>;
  samples: Sample[];
}

export function Chart({ title, unit, lines, samples }: Props) {
  const frame = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>(null);
  const figures = Object.keys(lines) as Figure[];
  const draw = useRef(() => {});
  draw.current = () => {
    const width = frame.current!.clientWidth;
    if (width === 0) return; // Its tab is hidden.
    plot.current ??= new uPlot(options(figures.length), [], frame.current!);
    plot.current.setSize({ width, height: HEIGHT });
    plot.current.setData(columns(samples, figures));
  };
  useEffect(() => draw.current(), [samples]);
  useEffect(() => {
    const observer = new ResizeObserver(() => draw.current());
    observer.observe(frame.current!);
    return () => {
      observer.disconnect();
      plot.current?.destroy();
    };
  }, []);

  const [, ...newest] = columns(samples.slice(-1), figures);
  return (
    <figure class="chart">
      <figcaption>
        <b>{title}</b>
        {figures.map((figure, i) => (
          <span style={{ color: COLOURS[i] }}>
            {fixed(newest[i][0] ?? null, 0, unit)} {lines[figure]}
          </span>
        ))}
      </figcaption>
      <div ref={frame} style={{ height: `${HEIGHT}px` }} />
    </figure>
  );
}

function options(lines: number): uPlot.Options {
  const series = COLOURS.slice(0, lines).map((stroke) => ({
    stroke,
    fill: `${stroke}14`,
    width: 1.5,
    points: { show: false },
  }));
  return {
    width: 0,
    height: HEIGHT,
    legend: { show: false },
    cursor: { show: false },
    scales: { y: { range: (_plot, _least, most) => [0, Math.max(2, 1.15 * (most ?? 0))] } },
    axes: [
      { ...AXIS, size: 24, space: 90, values: (_plot, times) => times.map(timeOfDay) },
      { ...AXIS, size: 46 },
    ],
    series: [{}, ...series],
  };
}
