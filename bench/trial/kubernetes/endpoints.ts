import type { Endpoint } from "../service.ts";

const OPERATIONS = [
  "listCoreV1Namespace",
  "listCoreV1Node",
  "readCoreV1Node",
  "patchCoreV1Node",
  "listCoreV1PodForAllNamespaces",
  "listCoreV1NamespacedPod",
  "readCoreV1NamespacedPod",
  "patchCoreV1NamespacedPod",
  "listAppsV1DeploymentForAllNamespaces",
  "listAppsV1NamespacedDeployment",
  "readAppsV1NamespacedDeployment",
  "patchAppsV1NamespacedDeployment",
  "patchAppsV1NamespacedDeploymentScale",
  "listCoreV1ServiceForAllNamespaces",
  "listCoreV1NamespacedService",
  "listCoreV1EventForAllNamespaces",
  "listCoreV1NamespacedEvent",
];
// The others are for watches, caches and dry runs, and would only lengthen the tool list.
const PARAMETERS = ["name", "namespace", "labelSelector", "fieldSelector", "limit", "continue"];
const PATCH = { body: { type: "object", description: "A JSON merge patch." } };

interface Parameter {
  $ref?: string;
  name: string;
  type: string;
  description: string;
  required?: boolean;
}

interface Operation {
  operationId: string;
  description: string;
  parameters?: Parameter[];
}

interface Swagger {
  paths: Record<string, { get?: Operation; patch?: Operation; parameters?: Parameter[] }>;
  parameters: Record<string, Parameter>;
}

/** The tools come from the OpenAPI document that this server serves. */
export async function readEndpoints(api: string, authorization: string): Promise<Endpoint[]> {
  const response = await fetch(`${api}/openapi/v2`, { headers: { authorization } });
  const swagger = (await response.json()) as Swagger;
  return Object.entries(swagger.paths).flatMap(([path, item]) =>
    (["get", "patch"] as const).flatMap((method) => {
      const operation = item[method];
      if (!operation || !OPERATIONS.includes(operation.operationId)) return [];
      const parameters = [...(item.parameters ?? []), ...(operation.parameters ?? [])]
        .map((one) => (one.$ref ? swagger.parameters[one.$ref.split("/").at(-1)!]! : one))
        .filter(({ name }) => PARAMETERS.includes(name));
      const properties = parameters.map(({ name, type, description }) => [
        name,
        { type, description: description.split(/(?<=\.)\s/, 2).join(" ") },
      ]);
      return {
        name: operation.operationId,
        description: operation.description,
        method: method.toUpperCase(),
        path,
        contentType: "application/merge-patch+json",
        properties: { ...Object.fromEntries(properties), ...(method === "patch" && PATCH) },
        required: parameters.filter(({ required }) => required).map(({ name }) => name),
      };
    }),
  );
}
