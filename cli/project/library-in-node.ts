import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import type { Plugin } from "esbuild";

// The other entries stay in the bundle, so that a build finds the optional packages that they lack.
const ENTRIES = /^toolmask(\/(mcp|oauth|registry|sql|state|usage))?$/;
const NAMESPACE = "library";

/**
 * Leaves the project's copy of the library to Node, which loads it once for all Workers. Bundling
 * it for each would take most of a command's time.
 */
export const libraryInNode: Plugin = {
  name: "library-in-node",
  setup(build) {
    build.onResolve({ filter: ENTRIES }, async ({ path: name, pluginData, ...from }) => {
      if (pluginData === libraryInNode) return undefined;
      const { kind, importer, resolveDir } = from;
      const options = { kind, importer, resolveDir, pluginData: libraryInNode };
      const { path, errors } = await build.resolve(name, options);
      if (errors.length > 0) return undefined;
      // Node strips no types under node_modules. A checkout has the source, and its dist/ may be old.
      const installed = /[\\/]node_modules[\\/]/.test(path);
      const file = installed ? createRequire(path).resolve(name) : path;
      return { path: name, namespace: NAMESPACE, pluginData: pathToFileURL(file).href };
    });
    build.onResolve({ filter: /^file:/, namespace: NAMESPACE }, () => ({ external: true }));
    // With the names spelt out, esbuild can follow `export *` and report an import that is misspelt.
    build.onLoad({ filter: /./, namespace: NAMESPACE }, async ({ pluginData: url }) => {
      const names = Object.keys(await import(url));
      return { contents: `export { ${names.join(", ")} } from ${JSON.stringify(url)};` };
    });
  },
};

/** Whether a bundle with these inputs imports the library from Node. */
export function importsLibrary(inputs: string[]): boolean {
  return inputs.some((path) => path.includes(`${NAMESPACE}:toolmask`));
}
