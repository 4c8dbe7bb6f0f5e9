import { collection } from "toolmask";
import type { CollectionSpec } from "toolmask";
import { getNamespaces, kubernetes, paged, pages } from "./upstream.ts";
import { amount, holding, pairs, restarts, statusOf, total } from "./values.ts";
import type { Container, Pod } from "./values.ts";

const namespace = { from: "metadata.namespace" };
const name = { from: "metadata.name" };
const labels = {
  type: "text[]",
  from: (row: { metadata: { labels?: object } }) => pairs(row.metadata.labels),
  description: "key=value",
} as const;

/** The columns of a pod's containers, which a deployment has too. */
function containerColumns<Row>(of: (row: Row) => Container[]): CollectionSpec["columns"] {
  const sum = (kind: "requests" | "limits", resource: "cpu" | "memory") =>
    ({ type: "integer", from: (row: Row) => total(of(row), kind, resource) }) as const;
  return {
    images: { type: "text[]", from: (row: Row) => of(row).map(({ image }) => image) },
    cpu_request_m: sum("requests", "cpu"),
    cpu_limit_m: sum("limits", "cpu"),
    memory_request_mi: sum("requests", "memory"),
    memory_limit_mi: sum("limits", "memory"),
  } as const;
}

export const listPods = collection(kubernetes.get("/api/v1/pods", paged), {
  name: "list_pods",
  description: "The cluster's pods.",
  pages,
  columns: {
    namespace,
    name,
    phase: { from: "status.phase" },
    status: { from: statusOf, description: "as kubectl shows it" },
    ready: { type: "boolean", from: (pod) => holding(pod).includes("Ready") },
    restarts: { type: "integer", from: restarts },
    last_exit_reasons: {
      type: "text[]",
      from: "status.containerStatuses.lastState.terminated.reason",
    },
    node: { from: "spec.nodeName" },
    ip: { from: "status.podIP" },
    started: { type: "timestamp", from: "status.startTime" },
    owner: { from: "metadata.ownerReferences.0.name" },
    labels,
    containers: { type: "text[]", from: "spec.containers.name" },
    ...containerColumns((pod: Pod) => pod.spec.containers),
  },
  show: ["namespace", "name", "status"],
});

export const listDeployments = collection(kubernetes.get("/apis/apps/v1/deployments", paged), {
  name: "list_deployments",
  description: "The cluster's deployments. Requests and limits are for one pod.",
  pages,
  columns: {
    namespace,
    name,
    replicas: { type: "integer", from: "spec.replicas" },
    ready: { type: "integer", from: ({ status }) => status.readyReplicas ?? 0 },
    unavailable: { type: "integer", from: ({ status }) => status.unavailableReplicas ?? 0 },
    conditions: { type: "text[]", from: holding, description: "those that hold" },
    labels,
    ...containerColumns(({ spec }: { spec: { template: Pod } }) => spec.template.spec.containers),
  },
  show: ["namespace", "name", "replicas", "ready"],
});

export const listNodes = collection(kubernetes.get("/api/v1/nodes", paged), {
  name: "list_nodes",
  description: "The cluster's nodes.",
  pages,
  columns: {
    name,
    conditions: { type: "text[]", from: holding, description: "those that hold" },
    cordoned: { type: "boolean", from: ({ spec }) => spec.unschedulable ?? false },
    taints: { type: "text[]", from: "spec.taints.key" },
    zone: { from: "metadata.labels.topology\\.kubernetes\\.io/zone" },
    version: { from: "status.nodeInfo.kubeletVersion" },
    addresses: { type: "text[]", from: "status.addresses.address" },
    allocatable_cpu_m: { type: "integer", from: ({ status }) => amount(status.allocatable, "cpu") },
    allocatable_memory_mi: {
      type: "integer",
      from: ({ status }) => amount(status.allocatable, "memory"),
    },
    labels,
  },
  show: ["name", "conditions", "cordoned"],
});

export const listServices = collection(kubernetes.get("/api/v1/services", paged), {
  name: "list_services",
  description: "The cluster's services.",
  pages,
  columns: {
    namespace,
    name,
    type: { from: "spec.type" },
    ip: { from: "spec.clusterIP" },
    ports: { type: "integer[]", from: "spec.ports.port" },
    node_ports: { type: "integer[]", from: "spec.ports.nodePort" },
    selector: { type: "text[]", from: ({ spec }) => pairs(spec.selector) },
    labels,
  },
  show: ["namespace", "name", "type"],
});

export const listEvents = collection(kubernetes.get("/api/v1/events", paged), {
  name: "list_events",
  description: "Recent events.",
  pages,
  columns: {
    namespace,
    kind: { from: "involvedObject.kind" },
    object: { from: "involvedObject.name" },
    type: { description: "Normal or Warning" },
    reason: "text",
    message: "text",
    times: { type: "integer", from: "count" },
    first: { type: "timestamp", from: "firstTimestamp" },
    last: { type: "timestamp", from: "lastTimestamp" },
  },
  show: ["object", "reason", "message"],
});

export const listNamespaces = collection(getNamespaces, {
  name: "list_namespaces",
  description: "The cluster's namespaces.",
  pages,
  columns: { name, labels },
});
