import { existsSync, globSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { dirname, join, normalize } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { checkout, startNode, write } from "./cli/project.ts";

const FENCE = /^( *)(`{3,})(.*)\n([^]*?)^ *\2$/gm;
const read = (page: string) => readFileSync(join(checkout, page), "utf8");
const prose = (page: string) => read(page).replace(FENCE, "");
const pages = ["README.md", ...globSync("docs/**/*.md", { cwd: checkout })];

/**
 * Each block is a file, with its lines where they are in the page, so tsc's numbers hold. A block
 * that opens with `// some/path.ts` can be imported at that path by the page's other blocks.
 */
function examples(page: string) {
  const text = read(page);
  return [...text.matchAll(FENCE)]
    .filter(([, , , info]) => /^(ts|typescript)\b/.test(info!))
    .flatMap(({ 4: code, index }) => {
      const line = text.slice(0, index).split("\n").length;
      const path = /^ *\/\/ ([\w/.-]+\.ts)$/.exec(code!.split("\n")[0]!)?.[1];
      // A page may show one file twice, and the numbered copies have both versions checked.
      const names = path ? [path, join(dirname(path), `${line}.ts`)] : [`${line}.ts`];
      return names.map((name) => [join(page, name), "\n".repeat(line) + code] as const);
    });
}

/** Lock files are generated, so a page that does not show its own gets that of the shipped mask. */
function lockFiles(page: string) {
  return globSync("masks/*/*.lock.ts", { cwd: checkout })
    .filter((path) => read(page).includes(`// ${dirname(path)}/`))
    .map((path) => [join(page, path), read(path)] as const);
}

test("every ts block compiles under strict", async () => {
  mkdirSync(join(checkout, ".toolmask"), { recursive: true });
  const folder = mkdtempSync(join(checkout, ".toolmask/docs-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const files = [...pages.flatMap(lockFiles), ...pages.flatMap(examples)];
  expect(files.length).toBeGreaterThan(0);
  const config = { extends: "../../tsconfig.json", include: ["."] };
  write(folder, { ...Object.fromEntries(files), "tsconfig.json": JSON.stringify(config) });
  const tsc = join(checkout, "node_modules/typescript/bin/tsc");
  const { code, stdout } = await startNode(folder, [tsc, "--pretty", "false"]).ended;
  expect(code, stdout).toBe(0);
});

/** As GitHub makes them. */
function anchors(page: string) {
  const seen: string[] = [];
  return [...prose(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) => {
    const slug = heading!
      .toLowerCase()
      .replace(/\]\(.*?\)|[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-");
    const repeats = seen.filter((other) => other === slug).length;
    seen.push(slug);
    return repeats ? `${slug}-${repeats}` : slug;
  });
}

test("every relative link and anchor resolves", () => {
  const links = pages.flatMap((page) =>
    [
      ...prose(page)
        .replace(/`[^`\n]*`/g, "")
        .matchAll(/\]\((?![a-z]+:)([^)\s]+)/g),
    ].map(([, link]) => ({ page, link: link! })),
  );
  expect(links.length).toBeGreaterThan(10);
  const broken = links.filter(({ page, link }) => {
    const [file, anchor] = link.split("#");
    const target = file ? normalize(join(dirname(page), file)) : page;
    if (target.startsWith("..") || !existsSync(join(checkout, target))) return true;
    return anchor !== undefined && target.endsWith(".md") && !anchors(target).includes(anchor);
  });
  expect(broken).toEqual([]);
});
