import { createRequire } from "node:module";

interface Toolchain {
  esbuild: typeof import("esbuild");
  miniflare: typeof import("miniflare");
  wrangler: typeof import("wrangler");
}

// esbuild is written in Go, and by default up to a third of its time goes to collecting garbage.
process.env.GOGC ??= "400";

const wrangler = createRequire(import.meta.url).resolve("wrangler/package.json");

/** The copy that the project's wrangler uses. A miniflare of our own would bring a second workerd. */
export function fromWrangler<Name extends keyof Toolchain>(name: Name): Toolchain[Name] {
  return createRequire(wrangler)(name);
}
