// Turns the API's nested values into cells.

type Amounts = Record<string, string | undefined>;

export interface Container {
  image: string;
  resources: { requests?: Amounts; limits?: Amounts };
}

interface ContainerStatus {
  restartCount: number;
  state: { waiting?: { reason?: string }; terminated?: { reason?: string } };
}

export interface Conditioned {
  status: { conditions?: { type: string; status: string }[] };
}

export interface Pod {
  spec: { containers: Container[] };
  status: { phase: string; reason?: string; containerStatuses?: ContainerStatus[] };
}

const UNITS: Record<string, number> = {
  "": 1,
  m: 1e-3,
  k: 1e3,
  M: 1e6,
  G: 1e9,
  T: 1e12,
  Ki: 2 ** 10,
  Mi: 2 ** 20,
  Gi: 2 ** 30,
  Ti: 2 ** 40,
};
const SHOWN_IN = { cpu: "m", memory: "Mi" };

/** A quantity such as "1.5Gi", in millicores or MiB. */
export function amount(amounts: Amounts | undefined, resource: "cpu" | "memory"): number | null {
  const text = amounts?.[resource];
  if (text === undefined) return null;
  const unit = UNITS[/[a-z]*$/i.exec(text)![0]]!;
  return Math.round((parseFloat(text) * unit) / UNITS[SHOWN_IN[resource]]!);
}

/** The sum for a pod. One container without a limit leaves the pod with none. */
export function total(
  containers: Container[],
  kind: "requests" | "limits",
  resource: "cpu" | "memory",
): number | null {
  const each = containers.map(({ resources }) => amount(resources[kind], resource));
  if (kind === "limits" && each.includes(null)) return null;
  return each.reduce<number>((sum, one) => sum + (one ?? 0), 0);
}

export const pairs = (map: object = {}): string[] =>
  Object.entries(map).map((pair) => pair.join("="));

export const holding = ({ status }: Conditioned): string[] =>
  (status.conditions ?? []).filter((one) => one.status === "True").map(({ type }) => type);

export const restarts = ({ status }: Pod): number =>
  (status.containerStatuses ?? []).reduce((sum, { restartCount }) => sum + restartCount, 0);

/** The most telling reason, as `kubectl get pods` shows it. */
export function statusOf({ status }: Pod): string {
  const reasons = status.containerStatuses?.map(
    ({ state }) => (state.waiting ?? state.terminated)?.reason,
  );
  return status.reason ?? reasons?.find(Boolean) ?? status.phase;
}
