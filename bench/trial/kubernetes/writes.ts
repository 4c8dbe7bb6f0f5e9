import { defineMask, fail, lookup } from "toolmask";
import * as v from "valibot";
import { getNamespaces, kubernetes, pages } from "./upstream.ts";

const contentType = "application/merge-patch+json";
const DEPLOYMENT = "/apis/apps/v1/namespaces/{namespace}/deployments/{name}";

const findNamespaces = lookup(getNamespaces, {
  noun: "namespace",
  id: "metadata.name",
  names: ["metadata.name"],
  pages,
});

const Replicas = v.object({ replicas: v.pipe(v.number(), v.integer(), v.minValue(0)) });
const patchScale = kubernetes.patch(`${DEPLOYMENT}/scale`, {
  contentType,
  body: v.object({ spec: Replicas }),
});

export const scaleDeployment = defineMask({
  name: "scale_deployment",
  version: "1.0.0",
  description: "Sets a deployment's number of replicas.",
  input: v.object({ namespace: v.string(), name: v.string(), ...Replicas.entries }),
  output: Replicas,
  uses: { findNamespaces, patchScale },
}).run(async ({ input: { namespace, name, replicas }, call }) => {
  const { ids } = await call.findNamespaces({ names: [namespace] });
  await call.patchScale({ path: { namespace: ids[0]!, name }, body: { spec: { replicas } } });
  return { replicas };
});

const labelling = {
  contentType,
  body: v.object({ metadata: v.object({ labels: v.record(v.string(), v.nullable(v.string())) }) }),
};

export const setLabel = defineMask({
  name: "set_label",
  version: "1.0.0",
  description: "Sets a label. With no value, removes it.",
  input: v.object({
    kind: v.picklist(["pod", "deployment", "node"]),
    namespace: v.optional(v.string()),
    name: v.string(),
    key: v.string(),
    value: v.optional(v.string()),
  }),
  output: v.object({ done: v.boolean() }),
  uses: {
    pod: kubernetes.patch("/api/v1/namespaces/{namespace}/pods/{name}", labelling),
    deployment: kubernetes.patch(DEPLOYMENT, labelling),
    node: kubernetes.patch("/api/v1/nodes/{name}", labelling),
  },
}).run(async ({ input: { kind, namespace, name, key, value = null }, call }) => {
  const body = { metadata: { labels: { [key]: value } } };
  if (kind === "node") await call.node({ path: { name }, body });
  else if (namespace) await call[kind]({ path: { namespace, name }, body });
  else fail(`A ${kind} needs its namespace.`);
  return { done: true };
});
