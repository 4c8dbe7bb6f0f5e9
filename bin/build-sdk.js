// wrangler splits no code, so the module that it is to upload apart must be bundled beforehand.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { writeLicenses } from "./write-licenses.js";

const FOLDER = "shared/server/sdk";

// The SDK writes and validates JSON Schema only for registerTool() and its elicitation helpers.
// toolmask calls none of them, but tree-shaking cannot tell. Each file that does this work is
// replaced with exports that throw, except for those that the SDK calls ahead of any use.
const UNUSED = [
  { file: /[\\/]cfWorkerProvider-[\w-]+\.mjs$/, value: () => "class { getValidator = leftOut }" },
  { file: /[\\/]core[\\/]json-schema-processors\.js$/, value: () => "leftOut" },
  {
    file: /[\\/]core[\\/]to-json-schema\.js$/,
    value: (name) => (name.startsWith("create") ? "() => leftOut" : "leftOut"),
  },
];
const LEFT_OUT = `function leftOut() { throw new Error("toolmask's MCP SDK is built without JSON Schema."); }`;

const withoutJsonSchema = {
  name: "without-json-schema",
  setup(build) {
    for (const { file, value } of UNUSED)
      build.onLoad({ filter: file }, async ({ path }) => {
        const names = Object.keys(await import(pathToFileURL(path)));
        const exports = names.map((name) => `export const ${name} = ${value(name)};`);
        return { contents: [LEFT_OUT, ...exports].join("\n") };
      });
  },
};

const { metafile } = await build({
  stdin: { contents: readFileSync(`${FOLDER}/mcp-sdk.d.ts`), resolveDir: FOLDER },
  outfile: `${FOLDER}/mcp-sdk.js`,
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2024",
  conditions: ["workerd", "worker", "browser"],
  // The SDK's own copy is CommonJS, which cannot be tree-shaken.
  alias: { "@opentelemetry/api": "./node_modules/@opentelemetry/api/dist/index.mjs" },
  plugins: [withoutJsonSchema],
  metafile: true,
});

writeLicenses(FOLDER, Object.keys(metafile.inputs));
