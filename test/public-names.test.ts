import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseSource } from "../cli/scaffold/source-file.ts";

const read = (path: string) => readFileSync(join(import.meta.dirname, "..", path), "utf8");

/** From the source, since types are gone at run time and some entries load only in a Worker. */
function exportedNames(path: string): string[] {
  return parseSource(read(path))!.program.body.flatMap((node: any) => {
    if (!node.type.startsWith("Export")) return [];
    if (node.type !== "ExportNamedDeclaration") throw new Error(`${path} must name each export.`);
    const { declaration, specifiers } = node;
    const items = declaration ? (declaration.declarations ?? [declaration]) : specifiers;
    return items.map((item: any) => {
      const isType = [node, item].some(({ exportKind }) => exportKind === "type");
      return `${isType ? "type" : "value"} ${(item.exported ?? item.id).name}`;
    });
  });
}

test("the public names change only on purpose", async () => {
  const entries = Object.entries<any>(JSON.parse(read("package.json")).exports);
  const lines = entries.flatMap(([subpath, target]) => [
    `toolmask${subpath.slice(1)}`,
    ...(subpath === "./package.json" ? [] : exportedNames(target["toolmask-source"]))
      .toSorted()
      .map((name) => `  ${name}`),
  ]);
  await expect(`${lines.join("\n")}\n`).toMatchFileSnapshot("__snapshots__/public-names.txt");
});
