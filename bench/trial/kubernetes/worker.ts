// Masks for the Kubernetes API, written from its reference before any task was.
import { serve } from "toolmask";
import {
  listDeployments,
  listEvents,
  listNamespaces,
  listNodes,
  listPods,
  listServices,
} from "./lists.ts";
import { readPod } from "./read-pod.ts";
import { scaleDeployment, setLabel } from "./writes.ts";

export default serve({
  name: "kubernetes",
  masks: [
    listPods,
    readPod,
    listDeployments,
    listNodes,
    listServices,
    listEvents,
    listNamespaces,
    scaleDeployment,
    setLabel,
  ],
});
