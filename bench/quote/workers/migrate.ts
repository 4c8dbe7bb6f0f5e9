import type { D1Database } from "@cloudflare/workers-types";

export default {
  async fetch(_: Request, env: { REGISTRY: D1Database; SQL: string }): Promise<Response> {
    // `exec` takes one statement a line.
    await env.REGISTRY.exec(
      env.SQL.replaceAll(/(--.*)?\n/g, " ")
        .replaceAll(";", ";\n")
        .trim(),
    );
    return new Response();
  },
};
