import type { V4WorkerOptions } from "miniflare";
import type { Worker } from "../project/config.ts";

export const ROUTER = "toolmask:router";

const script = `export default {
  fetch(request, env) {
    const url = new URL(request.url);
    const [, ...parts] = url.pathname.split("/");
    // OAuth puts a well-known path in front of the path that it is about.
    if (parts[0] === ".well-known") parts.unshift(...parts.splice(2, 1));
    const [name, ...rest] = parts;
    const worker = env["worker:" + name];
    if (!worker) return Response.json(env.index, { status: name ? 404 : 200 });
    url.pathname = "/" + rest.join("/");
    const inner = new Request(url, request);
    inner.headers.set("x-forwarded-prefix", "/" + name);
    return worker.fetch(inner, { signal: request.signal });
  },
};`;

/** A Worker with no URL trusts whoever reaches it, so it has none locally either. */
export function hasUrl({ config }: Worker): boolean {
  return config.workers_dev !== false || Boolean(config.route ?? config.routes?.length);
}

/**
 * Serves each Worker at /<name>/..., and lists them at /. It has a socket of its own, since
 * Miniflare's front Worker re-encodes responses and does not pass on a client's abort.
 */
export function router(all: Worker[], instance: string): V4WorkerOptions {
  const workers = all.filter(hasUrl);
  return {
    name: ROUTER,
    modules: [{ type: "ESModule", path: "router.js", contents: script }],
    compatibilityDate: "2026-01-01",
    compatibilityFlags: ["enable_request_signal", "request_signal_passthrough"],
    bindings: { index: { workers: workers.map(({ name }) => name), instance } },
    serviceBindings: Object.fromEntries(workers.map((w) => [`worker:${w.name}`, w.service])),
    unsafeDirectSockets: [{ host: "127.0.0.1", port: 0 }],
  };
}

/** Stands in for a bound Worker that wrangler.toml does not define, so that the rest can run. */
export function absentWorker(name: string): V4WorkerOptions {
  const contents = `export default { fetch: (_, env) => new Response(env.message, { status: 503 }) };`;
  return {
    name,
    modules: [{ type: "ESModule", path: "absent.js", contents }],
    compatibilityDate: "2026-01-01",
    bindings: { message: `Worker "${name}" is not in this project, so it does not run locally.` },
  };
}
