import { seeded } from "../random.ts";
import type { Random } from "../random.ts";
import { NAMESPACES, POOLS, TROUBLES, ZONES } from "./content.ts";
import type { Trouble } from "./content.ts";
import { ago, containersOf, deploymentStatus, letters, nodeStatus, podStatus } from "./objects.ts";
import type { Container } from "./objects.ts";

/** The user of both tool sets. */
export const OPERATOR = "operator";

const PRESSURES: Record<string, string> = {
  "general-3": "DiskPressure",
  "spot-2": "MemoryPressure",
};
const CORDONED = ["general-6", "spot-3"];

interface Made {
  metadata: { name: string; namespace?: string; uid: string };
}

interface Cluster {
  random: Random;
  nodes: { name: string; address: string }[];
  /** Makes an object in a list, and then gives it its status. */
  make: (list: string, object: object, status?: object) => Promise<Made>;
  /** A number that no earlier call gave. */
  next: () => number;
}

interface App {
  namespace: string;
  name: string;
  labels: Record<string, string>;
  containers: Container[];
  /** What is wrong with some of its pods. */
  trouble?: Trouble;
}

function maker(api: string, authorization: string): Cluster["make"] {
  const send = async (method: string, path: string, type: string, body: object): Promise<Made> => {
    const headers = { authorization, "content-type": `application/${type}` };
    const response = await fetch(api + path, { method, headers, body: JSON.stringify(body) });
    if (!response.ok) throw new Error(`${method} ${path}: ${await response.text()}`);
    return (await response.json()) as Made;
  };
  return async (list, object, status) => {
    const made = await send("POST", list, "json", object);
    const path = `${list}/${made.metadata.name}/status`;
    return status ? send("PATCH", path, "merge-patch+json", { status }) : made;
  };
}

/** The operator gets no logs, proxies or secrets, so no request makes the server dial out. */
async function grant({ make }: Cluster): Promise<void> {
  const apiGroup = "rbac.authorization.k8s.io";
  const metadata = { name: OPERATOR };
  const apiGroups = ["", "apps"];
  const written = ["nodes", "pods", "deployments", "deployments/scale"];
  const rules = [
    {
      apiGroups,
      resources: [...written, "namespaces", "services", "events"],
      verbs: ["get", "list"],
    },
    { apiGroups, resources: written, verbs: ["patch"] },
  ];
  await make(`/apis/${apiGroup}/v1/clusterroles`, { metadata, rules });
  await make(`/apis/${apiGroup}/v1/clusterrolebindings`, {
    metadata,
    roleRef: { apiGroup, kind: "ClusterRole", name: OPERATOR },
    subjects: [{ apiGroup, kind: "User", name: OPERATOR }],
  });
}

async function addNodes({ random, nodes, make }: Cluster): Promise<void> {
  for (const [pool, count, cores, gib] of POOLS)
    for (let at = 1; at <= count; at++) {
      const name = `${pool}-${at}`;
      const address = `192.0.2.${10 + nodes.length}`;
      const zone = ZONES[at % ZONES.length];
      const labels = { "kubernetes.io/hostname": name, "topology.kubernetes.io/zone": zone, pool };
      const taints = [{ key: "node.kubernetes.io/unschedulable", effect: "NoSchedule" }];
      const spec = CORDONED.includes(name) ? { unschedulable: true, taints } : {};
      const status = nodeStatus(random, address, cores, gib, PRESSURES[name]);
      await make("/api/v1/nodes", { metadata: { name, labels }, spec }, status);
      nodes.push({ name, address });
    }
}

async function addEvent(
  { random, make, next }: Cluster,
  { metadata: { name, namespace, uid } }: Made,
  type: string,
  [reason, message]: readonly [string, string],
): Promise<void> {
  const count = type === "Warning" ? 1 + random.below(300) : 1;
  const last = random.below(55);
  await make(`/api/v1/namespaces/${namespace}/events`, {
    metadata: { name: `${name}.${next()}` },
    involvedObject: { apiVersion: "v1", kind: "Pod", name, namespace, uid },
    type,
    reason,
    message,
    count,
    firstTimestamp: ago(last + (count - 1) * 2),
    lastTimestamp: ago(last),
    source: { component: reason.includes("Schedul") ? "default-scheduler" : "kubelet" },
  });
}

async function addPod(cluster: Cluster, app: App, owner: Made, trouble?: Trouble): Promise<void> {
  const { random, nodes, make, next } = cluster;
  const { namespace, labels, containers } = app;
  const node = random.pick(nodes);
  const { name: set, uid } = owner.metadata;
  const metadata = {
    name: `${set}-${letters(random, 5)}`,
    labels,
    ownerReferences: [
      { apiVersion: "apps/v1", kind: "ReplicaSet", name: set, uid, controller: true },
    ],
  };
  const spec = { containers, nodeName: trouble === "unscheduled" ? undefined : node.name };
  const id = next();
  const placing = {
    hostIP: node.address,
    podIP: `10.244.${id >> 7}.${2 + (id % 128)}`,
    startTime: ago(700 + random.below(28_000)),
  };
  const status = podStatus(random, containers, placing, trouble);
  const pod = await make(`/api/v1/namespaces/${namespace}/pods`, { metadata, spec }, status);
  if (trouble) await addEvent(cluster, pod, "Warning", TROUBLES[trouble]);
  else if (random.chance(0.05)) await addEvent(cluster, pod, "Warning", TROUBLES.unready);
  else if (random.chance(0.2))
    await addEvent(cluster, pod, "Normal", [
      "Pulled",
      `Container image "${containers[0]!.image}" already present on machine`,
    ]);
}

async function addApp(cluster: Cluster, app: App, replicas: number): Promise<void> {
  const { random, make, next } = cluster;
  const { namespace, name, labels, containers } = app;
  const troubles = Array.from({ length: replicas }, (_, at) =>
    at === 0 || random.chance(0.2) ? app.trouble : undefined,
  );
  const ready = troubles.filter((trouble) => !trouble).length;
  const apps = `/apis/apps/v1/namespaces/${namespace}`;
  const selector = { app: name };
  const template = { metadata: { labels }, spec: { containers } };
  const spec = { replicas, selector: { matchLabels: selector }, template };
  const status = deploymentStatus(replicas, ready, ago(random.below(600)));
  await make(`${apps}/deployments`, { metadata: { name, labels }, spec }, status);
  const set = await make(`${apps}/replicasets`, {
    metadata: { name: `${name}-${letters(random, 9)}`, labels },
    spec,
  });
  for (const trouble of troubles) await addPod(cluster, app, set, trouble);
  if (random.chance(0.2)) return;
  const id = next();
  const exposed = random.chance(0.15);
  await make(`/api/v1/namespaces/${namespace}/services`, {
    metadata: { name, labels: selector },
    spec: {
      type: exposed ? "NodePort" : "ClusterIP",
      clusterIP: `10.96.${1 + (id >> 7)}.${id % 128}`,
      selector,
      ports: [
        {
          name: "http",
          port: random.pick([80, 80, 8080]),
          targetPort: "http",
          nodePort: exposed ? 30_000 + id : undefined,
        },
      ],
    },
  });
}

export async function seed(api: string, authorization: string): Promise<void> {
  let count = 0;
  const random = seeded(20_270_104);
  const cluster: Cluster = {
    random,
    nodes: [],
    make: maker(api, authorization),
    next: () => ++count,
  };
  await grant(cluster);
  await addNodes(cluster);
  const versions = new Map<string, string>();
  // Each kind comes in turn, so that none is missing.
  const kinds = Object.keys(TROUBLES) as Trouble[];
  let troubled = 0;
  for (const [namespace, team, environment, apps] of NAMESPACES) {
    await cluster.make("/api/v1/namespaces", {
      metadata: { name: namespace, labels: { team, environment } },
    });
    await cluster.make(`/api/v1/namespaces/${namespace}/serviceaccounts`, {
      metadata: { name: "default" },
    });
    for (const name of apps.split(" ")) {
      const known =
        versions.get(name) ?? `${1 + random.below(3)}.${random.below(20)}.${random.below(5)}`;
      const staged = environment === "staging";
      const version = staged && random.chance(0.5) ? known.replace(/\d+$/, "5-rc.1") : known;
      versions.set(name, known);
      const labels = { app: name, team, tier: random.pick(["critical", "standard", "standard"]) };
      const trouble = random.chance(0.4) ? kinds[troubled++ % kinds.length] : undefined;
      const app = {
        namespace,
        name,
        labels,
        trouble,
        containers: containersOf(random, name, version),
      };
      await addApp(cluster, app, staged ? random.below(3) : 3 + random.below(7));
    }
  }
}
