// What the controllers and kubelets of a cluster would write.
import { createHash } from "node:crypto";
import type { Random } from "../random.ts";
import { CPUS, MEMORIES, REGISTRY, TROUBLES } from "./content.ts";
import type { Trouble } from "./content.ts";

const NOW = Date.parse("2027-01-04T09:00:00Z");

export const ago = (minutes: number): string =>
  new Date(NOW - minutes * 60_000).toJSON().replace(".000", "");

export const letters = (
  random: Random,
  length: number,
  from = "bcdfghjklmnpqrstvwxz2456789",
): string => Array.from({ length }, () => from[random.below(from.length)]).join("");

export const hex = (random: Random, length: number): string =>
  letters(random, length, "0123456789abcdef");

export interface Container {
  name: string;
  image: string;
  [field: string]: unknown;
}

export function containersOf(random: Random, app: string, version: string): Container[] {
  const [memory, most] = random.pick(MEMORIES);
  const main = {
    name: app,
    image: `${REGISTRY}/innkeep/${app}:${version}`,
    ports: [{ name: "http", containerPort: 8080 }],
    env: [
      { name: "LOG_LEVEL", value: random.pick(["info", "info", "warn", "debug"]) },
      { name: "WORKERS", value: String(2 + random.below(7)) },
    ],
    resources: {
      requests: { cpu: random.pick(CPUS), memory },
      ...(random.chance(0.8) && { limits: { memory: most } }),
    },
    readinessProbe: { httpGet: { path: "/ready", port: "http" } },
  };
  const proxy = {
    name: "proxy",
    image: `${REGISTRY}/mesh/proxy:${random.pick(["1.8.2", "1.9.0", "1.9.0"])}`,
    resources: { requests: { cpu: "50m", memory: "64Mi" }, limits: { memory: "128Mi" } },
  };
  return random.chance(0.25) ? [main, proxy] : [main];
}

const condition = (type: string, holds: boolean, since: string, more?: object): object => ({
  type,
  status: holds ? "True" : "False",
  lastTransitionTime: since,
  ...more,
});

function containerStatus(
  random: Random,
  { name, image }: Container,
  started: string,
  trouble?: Trouble,
): object {
  const base = { name, image, ready: !trouble, started: !trouble || trouble === "unready" };
  if (trouble === "no image")
    return { ...base, restartCount: 0, state: { waiting: { reason: "ImagePullBackOff" } } };
  const loops = trouble === "crashing" || trouble === "out of memory";
  const restartCount = loops
    ? 12 + random.below(200)
    : random.chance(0.15)
      ? 1 + random.below(6)
      : 0;
  const killed = loops ? trouble === "out of memory" : random.chance(0.3);
  const finishedAt = ago(1 + random.below(loops ? 5 : 600));
  const reason = killed ? "OOMKilled" : "Error";
  const terminated = { reason, exitCode: killed ? 137 : 1, startedAt: started, finishedAt };
  return {
    ...base,
    imageID: `${image.split(":")[0]}@sha256:${createHash("sha256").update(image).digest("hex")}`,
    containerID: `containerd://${hex(random, 64)}`,
    restartCount,
    state: loops
      ? {
          waiting: {
            reason: "CrashLoopBackOff",
            message: "back-off 5m0s restarting failed container",
          },
        }
      : { running: { startedAt: restartCount > 0 ? finishedAt : started } },
    ...(restartCount > 0 && { lastState: { terminated } }),
  };
}

export interface Placing {
  hostIP: string;
  podIP: string;
  startTime: string;
}

export function podStatus(
  random: Random,
  containers: Container[],
  placing: Placing,
  trouble?: Trouble,
): object {
  const { startTime } = placing;
  const message = trouble && TROUBLES[trouble][1];
  if (trouble === "unscheduled") {
    const why = { reason: "Unschedulable", message };
    return { phase: "Pending", conditions: [condition("PodScheduled", false, startTime, why)] };
  }
  if (trouble === "evicted") return { phase: "Failed", reason: "Evicted", message, startTime };
  const why = trouble && { reason: "ContainersNotReady" };
  return {
    ...placing,
    phase: trouble === "no image" ? "Pending" : "Running",
    conditions: [
      condition("Initialized", true, startTime),
      condition("Ready", !trouble, startTime, why),
      condition("ContainersReady", !trouble, startTime, why),
      condition("PodScheduled", true, startTime),
    ],
    containerStatuses: containers.map((container, at) =>
      containerStatus(random, container, startTime, at === 0 ? trouble : undefined),
    ),
  };
}

export function deploymentStatus(replicas: number, ready: number, since: string): object {
  const available = ready >= replicas * 0.75;
  const reason = available ? "MinimumReplicasAvailable" : "MinimumReplicasUnavailable";
  return {
    observedGeneration: 1,
    replicas,
    updatedReplicas: replicas,
    readyReplicas: ready,
    availableReplicas: ready,
    unavailableReplicas: replicas - ready,
    conditions: [
      condition("Available", available, since, { reason }),
      condition("Progressing", true, since, { reason: "NewReplicaSetAvailable" }),
    ],
  };
}

export function nodeStatus(
  random: Random,
  address: string,
  cores: number,
  gib: number,
  pressure?: string,
): object {
  const since = ago(30_000 + random.below(60_000));
  const capacity = { cpu: String(cores), memory: `${gib}Gi`, pods: "110" };
  return {
    capacity,
    allocatable: { ...capacity, cpu: `${cores * 1000 - 200}m`, memory: `${gib - 2}Gi` },
    addresses: [{ type: "InternalIP", address }],
    conditions: [
      ...["MemoryPressure", "DiskPressure", "PIDPressure"].map((type) =>
        condition(type, type === pressure, since),
      ),
      condition("Ready", true, since, { reason: "KubeletReady" }),
    ],
    nodeInfo: {
      machineID: hex(random, 32),
      kubeletVersion: random.pick(["v1.33.4", "v1.34.3", "v1.34.3"]),
      containerRuntimeVersion: "containerd://2.1.4",
      osImage: "Debian GNU/Linux 13",
      kernelVersion: "6.12.48",
      operatingSystem: "linux",
      architecture: "amd64",
    },
  };
}
