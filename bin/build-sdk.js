// wrangler splits no code, so the module that it is to upload apart must be bundled beforehand.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";

const FOLDER = "shared/server/sdk";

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
  metafile: true,
});

const packages = new Set(
  Object.keys(metafile.inputs).flatMap(
    (path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? [],
  ),
);
const notices = [...packages].map((folder) => {
  const { name, version } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const licence = readdirSync(folder).find((file) => /^licen[cs]e/i.test(file));
  return `# ${name} ${version}\n\n${readFileSync(join(folder, licence), "utf8")}`;
});
writeFileSync(`${FOLDER}/LICENSES`, notices.join("\n"));
