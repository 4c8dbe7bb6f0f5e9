import { execFile } from "node:child_process";
import {
  cpSync,
  existsSync,
  globSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
} from "node:fs";
import { isBuiltin } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { build } from "esbuild";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { checkout, start, write } from "../cli/project.ts";
import { CLIENTS, connect } from "../support/clients.ts";
import { startGitea } from "../support/gitea.ts";

const INSTALL_MS = 900_000;
const home = mkdtempSync(join(tmpdir(), "toolmask-new-"));
const repository = join(home, "repository");
afterAll(() => rmSync(home, { recursive: true, force: true }));

// A user has neither the checkout's export condition nor this test run's variables.
const env = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(VITEST|npm_(?!config))/.test(name)),
  ),
  NODE_OPTIONS: "",
  NO_COLOR: "1",
  WRANGLER_SEND_METRICS: "false",
};

/** Runs a shell line that must succeed. */
async function sh(cwd: string, line: string) {
  const { stdout } = await promisify(execFile)("sh", ["-c", line], { cwd, env }).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });
  return stdout;
}

/** The first steps of docs/tutorial.md, in an empty folder. */
async function newProject(name: string, install: string) {
  const root = join(home, name);
  mkdirSync(root);
  await sh(root, `${install} && npm install`);
  return {
    root,
    run: (line: string) => sh(root, line),
    read: (path: string) => readFileSync(join(root, path), "utf8"),
  };
}

// The working tree as a repository of its own, so that uncommitted changes are what is tested.
beforeAll(async () => {
  const files = (await sh(checkout, "git ls-files -co --exclude-standard")).trim().split("\n");
  for (const file of files.filter((file) => existsSync(join(checkout, file))))
    cpSync(join(checkout, file), join(repository, file));
  await sh(
    repository,
    "git init -q && git add . && git -c user.name=test -c user.email=test@example.com commit -qm test",
  );
});

test(
  "from a git URL, init makes a project that depends on that URL and passes its tests",
  async () => {
    const url = `git+file://${repository}`;
    const { run, read } = await newProject(
      "from-git",
      `npm init -y && npm install ${url} && npx --no toolmask init`,
    );
    expect(JSON.parse(read("package.json")).dependencies.toolmask).toBe(url);
    expect(await run("npm run types && npm test")).toContain("3 passed");
  },
  INSTALL_MS,
);

describe("from npm pack", () => {
  let project: Awaited<ReturnType<typeof newProject>>;
  beforeAll(async () => {
    await sh(repository, `ln -s '${checkout}/node_modules' . && npm pack --pack-destination ..`);
    const [tarball] = globSync("*.tgz", { cwd: home });
    project = await newProject(
      "from-tarball",
      `npm init -y --init-type=module && npm install ../${tarball} && npx --no toolmask init`,
    );
  }, INSTALL_MS);

  test("what init and new write passes the project's tests, types and lint", async () => {
    const { root, run } = project;
    await run("npx --no toolmask new find_customer && npx --no toolmask check --strict");
    expect(await run("npm run types && npm run lint && npm test")).toContain("5 passed");
    write(root, { "masks/raw.ts": 'export const raw = () => fetch("https://example.com");' });
    onTestFinished(() => rmSync(join(root, "masks/raw.ts")));
    await expect(run("npm run lint")).rejects.toThrow("no-restricted-globals");
  });

  test("init run from elsewhere passes on the tarball", async () => {
    await project.run("npx --no toolmask init ../other");
    const { dependencies } = JSON.parse(readFileSync(join(home, "other/package.json"), "utf8"));
    expect(dependencies.toolmask).toBe(`file:${globSync(join(home, "*.tgz"))[0]}`);
  });

  test("every export works in plain Node, and under tsc's ordinary settings", async () => {
    const { root, run } = project;
    const { exports } = JSON.parse(project.read("node_modules/toolmask/package.json"));
    const subpaths = globSync("*/index.ts", { cwd: join(repository, "shared") });
    const names = [
      ...Object.keys(exports)
        .filter((key) => !/\*|json$/.test(key))
        .map((key) => join("toolmask", key)),
      ...subpaths.map((path) => `toolmask/${path.split("/")[0]}`),
    ];
    expect(names).toEqual(expect.arrayContaining(["toolmask", "toolmask/mcp", "toolmask/testing"]));
    write(root, {
      "host/main.mts": `${names.map((name, at) => `export * as m${at} from "${name}";`).join("\n")}
        import { callMask, defineMask } from "toolmask";
        import * as v from "valibot";
        const N = v.object({ n: v.number() });
        const twice = defineMask({ name: "twice", version: "1.0.0", description: "Doubles.", input: N, output: N })
          .run(({ input }) => ({ n: input.n * 2 }));
        const { n } = await callMask(twice, { n: 21 });
        // @ts-expect-error The declarations are not \`any\`.
        n satisfies string;
        console.log(n);`,
      "host/tsconfig.json": JSON.stringify({
        compilerOptions: {
          strict: true,
          module: "nodenext",
          target: "es2022",
          types: ["node"],
          skipLibCheck: true,
        },
      }),
    });
    expect(await run("npx --no -- tsc -p host && node host/main.mjs")).toBe("42\n");
  });

  test("all that its code and declarations import is a dependency, and valibot is one copy", async () => {
    const installed = join(project.root, "node_modules/toolmask");
    const { metafile } = await build({
      absWorkingDir: installed,
      entryPoints: globSync("{bin,dist}/**/*.js", { cwd: installed }),
      bundle: true,
      external: ["*"],
      format: "esm",
      outdir: "unused",
      write: false,
      metafile: true,
      logLevel: "error",
    });
    const declared = globSync(join(installed, "dist/**/*.d.ts")).flatMap((file) =>
      [
        ...readFileSync(file, "utf8").matchAll(
          /(?:^(?:import|export) [^"\n]*from |\bimport\()"([^"]+)"/gm,
        ),
      ].map(([, path]) => path!),
    );
    const imported = [
      ...Object.values(metafile.outputs).flatMap(({ imports }) => imports.map(({ path }) => path)),
      ...declared,
    ]
      .filter((path) => !/^(\.|cloudflare:)/.test(path) && !isBuiltin(path))
      .map((path) => /^(@[^/]+\/)?[^/]+/.exec(path)![0]);
    expect(imported).toEqual(expect.arrayContaining(["wrangler", "@cloudflare/workers-types"]));
    const { dependencies, peerDependencies } = JSON.parse(
      project.read("node_modules/toolmask/package.json"),
    );
    const known = { toolmask: "", ...dependencies, ...peerDependencies };
    expect([...new Set(imported)].filter((name) => !(name in known))).toEqual([]);
    expect((await project.run("npm ls valibot --all --parseable")).trim().split("\n")).toHaveLength(
      1,
    );
  });

  test("import, check, dev, a call to the real Gitea, and a dry run to two targets", async () => {
    const { root, run, read } = project;
    const gitea = await startGitea();
    onTestFinished(() => gitea.close());
    await gitea.api("POST", "/user/repos", { name: "notes", private: true });
    await gitea.api("POST", `/repos/${gitea.user}/notes/issues`, { title: "The lamp flickers" });

    await run(`npx --no toolmask import ${gitea.url}/swagger.v1.json --operation issueGetIssue`);
    write(root, { ".dev.vars": `GITEA_TOKEN=${gitea.token}\n` });
    expect(await run("npx --no toolmask check")).toContain("get_issue");
    await run("npm run types && npm run lint && npm test");

    const dev = start(root, "node_modules/.bin/toolmask", ["dev", "--port", "0"], {
      NODE_OPTIONS: "",
    });
    const [url] = await dev.until(/http:\S+\/gitea\/mcp/);
    const headers = { authorization: `Bearer ${read(".toolmask/local-key").trim()}` };
    for (const version of CLIENTS) {
      const client = await connect(url, version, headers);
      const issue = await client.call("get_issue", { owner: gitea.user, repo: "notes", index: 1 });
      expect(issue.data, issue.text).toMatchObject({ title: "The lamp flickers", state: "open" });
      await client.close();
    }
    const sample = await connect(url.replace("gitea", "order-status"), "2.x", headers);
    expect((await sample.call("order_status", { order_id: "1001" })).data).toEqual({
      status: "shipped",
      total: 42.5,
    });
    await sample.close();
    await dev.stop();

    write(root, { "toolmask.toml": "[targets.staging]\n[targets.production]\n" });
    const deploy = (target: string) =>
      run(`npx --no toolmask deploy gitea --target ${target} --dry-run`);
    await expect(deploy("staging")).rejects.toThrow("GITEA_URL");
    // The targets that the guide shows, word for word.
    const guide = readFileSync(join(checkout, "docs/guides/deploy.md"), "utf8");
    write(root, { "toolmask.toml": /```toml\n([^]*?)```/.exec(guide)![1]! });
    for (const target of ["staging", "production"]) {
      await run(`npx --no toolmask key add support-bot gitea --target ${target}`);
      const printed = await deploy(target);
      expect(printed).toContain(`gitea-${target}`);
      expect(printed).toContain("mcp-sdk.js");
      // It is as light as a Worker in the checkout.
      expect(Number(/gzip: ([\d.]+) KiB/.exec(printed)![1])).toBeLessThan(130);
    }
  }, 300_000);
});
