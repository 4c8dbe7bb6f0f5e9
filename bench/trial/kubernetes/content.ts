// An invented cluster, which runs a booking app.

/** Each with its team, its environment and its apps. */
export const NAMESPACES = [
  ["storefront", "web", "production", "web gateway search reviews images sessions"],
  [
    "bookings",
    "core",
    "production",
    "reservations availability rates calendar-sync notifier guests",
  ],
  ["payments", "billing", "production", "checkout invoices refunds ledger fraud-check"],
  ["analytics", "data", "production", "collector reports forecaster exporter"],
  ["monitoring", "platform", "production", "metrics alerts dashboards log-shipper"],
  [
    "staging",
    "platform",
    "staging",
    "web gateway search reservations availability rates checkout invoices notifier",
  ],
] as const;

/** Each with its number of nodes, their cores and their GiB. */
export const POOLS = [
  ["general", 8, 8, 32],
  ["highmem", 3, 8, 64],
  ["spot", 3, 4, 16],
] as const;

export const ZONES = ["north-a", "north-b", "north-c"];
export const CPUS = ["50m", "100m", "100m", "250m", "250m", "500m", "1"];
/** A request and its limit. */
export const MEMORIES = [
  ["128Mi", "256Mi"],
  ["256Mi", "512Mi"],
  ["512Mi", "1Gi"],
  ["1Gi", "2Gi"],
] as const;

export const REGISTRY = "registry.example";

/** What can be wrong with a pod, each with the reason and the message of its warning. */
export const TROUBLES = {
  crashing: ["BackOff", "Back-off restarting failed container"],
  "out of memory": ["BackOff", "Back-off restarting failed container"],
  "no image": ["Failed", "Failed to pull image: manifest unknown"],
  unready: ["Unhealthy", "Readiness probe failed: HTTP probe failed with statuscode: 503"],
  unscheduled: [
    "FailedScheduling",
    "0/14 nodes are available: 12 Insufficient memory, 2 node(s) were unschedulable.",
  ],
  evicted: ["Evicted", "The node was low on resource: ephemeral-storage."],
} as const;

export type Trouble = keyof typeof TROUBLES;
