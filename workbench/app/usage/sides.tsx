import type { VNode } from "preact";
import type { Rate, ToolUsage } from "../../../shared/usage/types.ts";
import { count, percent, whole } from "../ui/format.ts";
import { Table, ToolLink } from "../ui/parts.tsx";
import { Term } from "../ui/terms.tsx";

interface Side {
  ref: string;
  share: number;
  usage?: ToolUsage;
}

interface Measure {
  name: VNode | string;
  of(usage: ToolUsage): Rate | undefined;
  show(this: void, value: number): string;
  /** The words for a new version whose figure is lower, and for one whose figure is higher. */
  verdicts: [lower: string, higher: string];
}

// With fewer calls, a mean's interval is itself a guess.
const MIN_CALLS = 10;

const MEASURES: Measure[] = [
  { name: "Errors", of: (usage) => usage.errorRate, show: percent, verdicts: ["better", "worse"] },
  {
    name: <Term name="recovery">Recovery</Term>,
    of: ({ recovery }) => (recovery.retried > 0 ? recovery.rate : undefined),
    show: percent,
    verdicts: ["worse", "better"],
  },
  {
    name: <Term name="cut">Cut results</Term>,
    of: (usage) => usage.cutRate,
    show: percent,
    verdicts: ["better", "worse"],
  },
  {
    name: <Term name="token">Tokens a call</Term>,
    of: ({ tokens }) => tokens.sentPerCall,
    show: whole,
    verdicts: ["fewer", "more"],
  },
];

function Interval({
  rate,
  show,
  most,
}: {
  rate?: Rate;
  show: Measure["show"];
  most: number;
}): VNode {
  if (!rate) return <span class="hint">No data yet</span>;
  const across = (value: number): string => `${2 + (96 * Math.max(value, 0)) / (most || 1)}%`;
  return (
    <>
      <b>{show(rate.value)}</b>{" "}
      <span class="hint">
        ({show(rate.low)} to {show(rate.high)})
      </span>
      <svg class="interval" aria-hidden="true">
        <line x1="2%" x2="98%" y1={6} y2={6} />
        <line class="range" x1={across(rate.low)} x2={across(rate.high)} y1={6} y2={6} />
        <circle cx={across(rate.value)} cy={6} r={4} />
      </svg>
    </>
  );
}

/** The two sides of a split. One leads only where the intervals do not overlap. */
export function Sides({ current, tried }: { current: Side; tried: Side }): VNode {
  const sides = [current, tried];
  const enough = sides.every(({ usage }) => (usage?.calls ?? 0) >= MIN_CALLS);
  const rows = MEASURES.map((measure) => {
    const [was, now] = sides.map(({ usage }) => (usage?.calls ? measure.of(usage) : undefined));
    const most = Math.max(was?.high ?? 0, now?.high ?? 0);
    const [lower, higher] = measure.verdicts;
    const verdict =
      enough && was && now && (now.high < was.low ? lower : now.low > was.high && higher);
    return [
      measure.name,
      ...[was, now].map((rate) => <Interval rate={rate} show={measure.show} most={most} />),
      verdict ? (
        <span class="badge" data-kind={verdict}>
          {verdict}
        </span>
      ) : (
        <span class="hint">No clear difference</span>
      ),
    ];
  });
  const about = sides.map(({ ref, share, usage }) => (
    <>
      <ToolLink to={ref} />
      <p class="hint">
        {share}% of conversations, {count(usage?.calls ?? 0, "call")}
      </p>
    </>
  ));
  return (
    <>
      <div class="sides">
        <Table
          columns={["Measure", "Current", "New", "Verdict"]}
          rows={[["Version", ...about, undefined], ...rows]}
        />
      </div>
      <p class="hint">
        Each bar is an <Term name="interval" />. While the two overlap, or a side has under{" "}
        {MIN_CALLS} calls, the difference may be chance.
      </p>
    </>
  );
}
