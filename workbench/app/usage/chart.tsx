import { signal } from "@preact/signals";
import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import uPlot from "uplot";
import type { Point } from "../../../shared/usage/types.ts";
import { when, whole } from "../ui/format.ts";

const HEIGHT = 190;
// The spaces between labels, in seconds.
const HOURS = [1, 2, 3, 6, 12].map((hours) => hours * 3600);
const DAYS = [1, 2, 7, 14].map((days) => days * 86_400);

// A canvas keeps its colours, so it is drawn again when the page's change.
const scheme = matchMedia("(prefers-color-scheme: dark)");
const dark = signal(scheme.matches);
scheme.addEventListener("change", () => (dark.value = scheme.matches));

interface Props {
  title: string;
  hourly: boolean;
  points: Point[];
  series: { label: string; key: Exclude<keyof Point, "at">; colour: "accent" | "bad" | "edge" }[];
}

function plot(into: HTMLElement, { points, series, hourly }: Props): uPlot {
  const colourOf = (name: string): string => {
    into.style.outlineColor = `var(--${name})`;
    return getComputedStyle(into).outlineColor;
  };
  const axis = {
    stroke: colourOf("soft"),
    ticks: { show: false },
    font: "12px system-ui, sans-serif",
  };
  const margin = (hourly ? HOURS : DAYS)[0]! / 2;
  const options: uPlot.Options = {
    width: into.clientWidth,
    height: HEIGHT,
    cursor: { y: false, drag: { x: false } },
    tzDate: (seconds) => uPlot.tzDate(new Date(seconds * 1000), "Etc/UTC"),
    scales: {
      x: { range: (_, first, last) => [first - margin, last + margin] },
      y: { range: (_, __, most) => [0, Math.max(most * 1.1, 4)] },
    },
    axes: [
      {
        ...axis,
        grid: { show: false },
        size: 28,
        space: 64,
        incrs: hourly ? HOURS : DAYS,
        values: hourly ? "{HH}:{mm}" : "{MMM} {D}",
      },
      {
        ...axis,
        grid: { stroke: colourOf("line"), width: 1 },
        size: 46,
        values: (_, ticks) => ticks.map((one) => one.toLocaleString("en", { notation: "compact" })),
      },
    ],
    series: [
      { value: (_, seconds) => (seconds ? when(new Date(seconds * 1000).toISOString()) : "") },
      ...series.map(({ label, colour }): uPlot.Series => ({
        label,
        fill: colourOf(colour),
        stroke: colourOf(colour),
        width: 0,
        points: { show: false },
        paths: uPlot.paths.bars!({ size: [0.7, 48], radius: 0.08 }),
        value: (_, value) => (value === null ? "" : whole(value)),
      })),
    ],
  };
  const times = points.map(({ at }) => Date.parse(at) / 1000);
  return new uPlot(
    options,
    [times, ...series.map(({ key }) => points.map((point) => point[key]))],
    into,
  );
}

export function Chart(props: Props): VNode {
  const { title, points, series } = props;
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const into = box.current!;
    const chart = plot(into, props);
    const observer = new ResizeObserver(() =>
      chart.setSize({ width: into.clientWidth, height: HEIGHT }),
    );
    observer.observe(into);
    return () => {
      observer.disconnect();
      chart.destroy();
    };
  }, [points, dark.value]);
  const peaks = series.map(
    ({ label, key }) =>
      `${label}: at most ${whole(Math.max(0, ...points.map((point) => point[key])))}.`,
  );
  return (
    <section class="card">
      <h2>{title}</h2>
      <div class="chart" ref={box} role="img" aria-label={`${title}. ${peaks.join(" ")}`} />
    </section>
  );
}
