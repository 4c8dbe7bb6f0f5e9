import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Writes the licence of each package that these files belong to. */
export function writeLicenses(into, files) {
  const packages = new Set(
    files.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []),
  );
  const notices = [...packages].map((folder) => {
    const { name, version } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const licence = readdirSync(folder).find((file) => /^licen[cs]e/i.test(file));
    return `# ${name} ${version}\n\n${readFileSync(join(folder, licence), "utf8")}`;
  });
  writeFileSync(`${into}/LICENSES`, notices.join("\n"));
}
