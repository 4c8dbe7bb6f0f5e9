import { defaultFields, defineMask } from "toolmask";
import * as v from "valibot";
import { kubernetes } from "./upstream.ts";

const Text = v.optional(v.string());
const Amounts = v.optional(v.object({ cpu: Text, memory: Text }));
const Detail = v.optional(
  v.object({
    reason: Text,
    message: Text,
    exitCode: v.optional(v.number()),
    startedAt: Text,
    finishedAt: Text,
  }),
);
const State = v.object({ waiting: Detail, running: Detail, terminated: Detail });

const Pod = v.object({
  spec: v.object({
    nodeName: Text,
    containers: v.array(
      v.object({
        name: v.string(),
        image: v.string(),
        env: v.optional(v.array(v.object({ name: v.string(), value: Text }))),
        ports: v.optional(v.array(v.object({ name: Text, containerPort: v.number() }))),
        resources: v.object({ requests: Amounts, limits: Amounts }),
      }),
    ),
  }),
  status: v.object({
    phase: v.string(),
    message: Text,
    conditions: v.optional(
      v.array(v.object({ type: v.string(), status: v.string(), message: Text })),
    ),
    containerStatuses: v.optional(
      v.array(
        v.object({ name: v.string(), restartCount: v.number(), state: State, lastState: State }),
      ),
    ),
  }),
});

export const readPod = defineMask({
  name: "read_pod",
  version: "1.0.0",
  description: "One pod, with the state of each container.",
  input: v.object({ namespace: v.string(), name: v.string() }),
  output: Pod,
  show: defaultFields(
    "spec.nodeName",
    "status.phase",
    "status.message",
    "status.containerStatuses",
  ),
  uses: { get: kubernetes.get("/api/v1/namespaces/{namespace}/pods/{name}", { response: Pod }) },
}).run(({ input, call }) => call.get({ path: input }));
