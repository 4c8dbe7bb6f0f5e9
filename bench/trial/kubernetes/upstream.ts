import { bearer, env, http, secret } from "toolmask";
import * as v from "valibot";

export const kubernetes = http({
  name: "kubernetes",
  baseUrl: env("KUBERNETES_URL"),
  auth: bearer(secret("KUBERNETES_TOKEN")),
  readable: "message",
  labels: ["private"],
});

export const paged = {
  query: v.object({ limit: v.number(), continue: v.optional(v.string()) }),
  response: v.unknown(),
};

export const pages = {
  by: "cursor",
  argument: "query.continue",
  next: "metadata.continue",
  size: { "query.limit": 500 },
} as const;

export const getNamespaces = kubernetes.get("/api/v1/namespaces", paged);
