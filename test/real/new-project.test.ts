import { execFile } from "node:child_process";
import {
  cpSync,
  existsSync,
  globSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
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
import { startModelServer } from "../support/model-server.ts";
import { startChat } from "./clients/run-client.ts";

const INSTALL_MS = 900_000;
const MAX_ADDED_BYTES = 60_000_000;
const home = mkdtempSync(join(tmpdir(), "toolmask-new-"));
const repository = join(home, "repository");
afterAll(() => rmSync(home, { recursive: true, force: true }));

// A user has neither the checkout's export condition nor this test run's variables.
const env = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(VITEST|npm_(?!config))/.test(name)),
  ),
  PATH: `${home}/pnpm-itself/node_modules/.bin:${process.env.PATH}`,
  NODE_OPTIONS: "",
  NO_COLOR: "1",
  npm_config_audit: "false",
  npm_config_update_notifier: "false",
  WRANGLER_SEND_METRICS: "false",
  WRANGLER_HIDE_BANNER: "true",
};

/** Runs a shell line that must succeed. */
async function sh(cwd: string, line: string) {
  const { stdout } = await promisify(execFile)("sh", ["-c", line], { cwd, env }).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });
  return stdout;
}

/** What a shell line that must fail has printed. */
async function failure(cwd: string, line: string) {
  return sh(cwd, `! { ${line}; } 2>&1`);
}

const workerds = (root: string) =>
  globSync("node_modules/{,.pnpm/}**/@cloudflare/workerd-*/bin/workerd", { cwd: root }).map(
    (path) => realpathSync(join(root, path)),
  );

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

const OPTIONAL = {
  "wrangler.toml": `compatibility_date = "2026-12-01"
[env.ask]
name = "ask"
main = "ask.ts"
vars = { MODEL = "anthropic:small" }`,
  "ask.ts": `import { defineMask, serve } from "toolmask";
import { otel } from "toolmask/otel";
import { model, userMessage } from "toolmask/smart";
import * as v from "valibot";
const ask = defineMask({
  name: "ask", version: "1.0.0", description: "Asks the model for a greeting.",
  input: v.object({}), output: v.object({ text: v.string() }), uses: { step: model({ labels: [] }) },
}).run(({ call }) => call.step({ messages: [userMessage("Hello")] }));
export default serve({ masks: [ask], telemetry: otel() });`,
};

/** Builds a Worker that needs optional packages, installing each as an error says. */
async function followsInstallErrors(project: string, npx: string, install: string) {
  const root = join(project, "optional");
  const models = await startModelServer([{ text: "Good day" }]);
  onTestFinished(() => {
    models.close();
    rmSync(root, { recursive: true });
  });
  write(root, { ...OPTIONAL, ".dev.vars": `MODEL_KEY=made-up\nMODEL_URL=${models.url}\n` });
  const cli = (line: string) => `${npx} toolmask ${line} --config optional/wrangler.toml`;
  const deploy = `${npx} wrangler deploy --dry-run --env ask --config optional/wrangler.toml`;
  const fails = (line: string) => failure(project, line);

  const built = await fails(deploy);
  expect(built).toContain("npm i @opentelemetry/otlp-transformer\n");
  expect(built).toContain("npm i @ai-sdk/openai@4\n");
  const otel = `${install} @opentelemetry/otlp-transformer`;
  const anthropic = `${install} @ai-sdk/anthropic@4`;
  expect(await fails(cli("check"))).toContain(otel);
  await sh(project, otel);
  expect(await fails(cli("check"))).toContain(anthropic);
  await sh(project, anthropic);
  await sh(project, deploy);
  expect(await sh(project, cli("call ask ask {}"))).toBe('{"text":"Good day"}\n');

  write(root, { "wrangler.toml": OPTIONAL["wrangler.toml"].replace("anthropic", "google") });
  expect(await fails(cli("check"))).toContain(`Run: ${install} @ai-sdk/google@4`);
  expect(await fails(cli("call ask ask {}"))).toContain("Run: npm install @ai-sdk/google@4");
}

describe("from npm pack", () => {
  let project: Awaited<ReturnType<typeof newProject>>;
  let tarball: string;
  beforeAll(async () => {
    await sh(repository, `ln -s '${checkout}/node_modules' . && npm pack --pack-destination ..`);
    tarball = globSync(join(home, "*.tgz"))[0]!;
    const measure = "du -sk node_modules >> ../sizes";
    project = await newProject(
      "from-tarball",
      `npm init -y --init-type=module && npm install -D wrangler && ${measure} &&
        npm install '${tarball}' && ${measure} && npx --no toolmask init`,
    );
  }, INSTALL_MS);

  test("it adds at most 60 MB to a project that has wrangler, and no second workerd", () => {
    const [before, after] = readFileSync(join(home, "sizes"), "utf8").match(/^\d+/gm)!.map(Number);
    expect(after).toBeGreaterThan(before!);
    expect((after! - before!) * 1024).toBeLessThanOrEqual(MAX_ADDED_BYTES);
    expect(workerds(project.root)).toHaveLength(1);
  });

  test("what init and new write passes the project's tests, types and lint", async () => {
    const { root, run } = project;
    await run("npx --no toolmask new find_customer && npx --no toolmask check --strict");
    expect(await run("npm run types && npm run lint && npm test")).toContain("5 passed");
    write(root, { "masks/raw.ts": 'export const raw = () => fetch("https://example.com");' });
    onTestFinished(() => rmSync(join(root, "masks/raw.ts")));
    await expect(run("npm run lint")).rejects.toThrow("no-restricted-globals");
  });

  test(
    "two commands take an empty folder from an mcp.json to calls through Claude Code",
    async () => {
      const root = join(home, "from-servers");
      const program = (name: string) => join(checkout, "node_modules/.bin", `mcp-server-${name}`);
      const mcpServers = {
        files: { command: program("filesystem"), args: ["notes"] },
        memory: { command: program("memory"), env: { MEMORY_FILE_PATH: "${MEMORY}" } },
      };
      write(root, {
        ".mcp.json": JSON.stringify({ mcpServers }),
        "notes/plan.md": "Ship on Friday.",
      });
      await sh(root, `npm install --prefix . '${tarball}'`);
      const keep = "files.read_text_file,memory.create_entities,memory.search_nodes";
      const printed = await sh(
        root,
        `MEMORY="$PWD/memory.jsonl" npx --no toolmask import .mcp.json --keep ${keep} --write`,
      );
      expect(Number(/saves [\d,]+ tokens \((\d+)%\)/.exec(printed)![1])).toBeGreaterThan(70);
      expect(printed).toContain("finds 0 errors");

      const chat = await startChat("claude-code", { root, servers: ["tools"] });
      const offered = chat.asked().tools.filter(({ name }) => name.startsWith("mcp__"));
      expect(offered.map(({ name }) => name).toSorted()).toEqual(
        ["create_entities", "read_rest", "read_text_file", "search_nodes"].map(
          (name) => `mcp__tools__${name}`,
        ),
      );
      expect(await chat.call("read_text_file", { path: "plan.md" })).toContain("Ship on Friday.");
      const entities = [{ name: "Release", entityType: "event", observations: ["On Friday"] }];
      await chat.call("create_entities", { entities });
      expect(await chat.call("search_nodes", { query: "Release" })).toContain("On Friday");
      expect(readFileSync(join(root, "memory.jsonl"), "utf8")).toContain("On Friday");
      expect(await chat.end()).toMatchObject({ code: 0 });

      const checks =
        "npm run types && npm run lint && npx --no oxfmt --check masks/*/upstream.ts masks/*/tools.ts test/*-tools.test.ts workers";
      expect(await sh(root, `npm install && ${checks} && npm test`)).toContain("5 passed");
    },
    INSTALL_MS,
  );

  test("init run from elsewhere passes on the tarball", async () => {
    await project.run("npx --no toolmask init ../other");
    const { dependencies } = JSON.parse(readFileSync(join(home, "other/package.json"), "utf8"));
    expect(dependencies.toolmask).toBe(`file:${tarball}`);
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
    expect(imported).toEqual(expect.arrayContaining(["commander", "@cloudflare/workers-types"]));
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

  // These two install optional packages, so they come after all that must work without any.
  test("a Worker builds with one provider, and each missing package comes with its command", async () => {
    await followsInstallErrors(project.root, "npx --no --", "npm install");
  }, 300_000);

  test("every export works in plain Node, and under tsc's ordinary settings", async () => {
    const { root, run } = project;
    await run("npm install @opentelemetry/otlp-transformer");
    const { exports } = JSON.parse(project.read("node_modules/toolmask/package.json"));
    const names = Object.keys(exports)
      .filter((key) => !key.endsWith(".json"))
      .map((key) => join("toolmask", key));
    expect(names).toEqual(expect.arrayContaining(["toolmask", "toolmask/mcp", "toolmask/testing"]));
    // That one extends a class of `cloudflare:workers`, so Node can have only its types.
    const kind = (name: string) => (name === "toolmask/smart/workflow" ? "type *" : "*");
    write(root, {
      "host/main.mts": `${names.map((name, at) => `export ${kind(name)} as m${at} from "${name}";`).join("\n")}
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

  test(
    "in a pnpm workspace all of it works, and no file names a folder of the store",
    async () => {
      const top = join(home, "pnpm");
      const root = join(top, "apps/tools");
      write(top, {
        "pnpm-workspace.yaml": `packages: [apps/*]
storeDir: ../pnpm-store
allowBuilds: { esbuild: true, workerd: true }`,
        "apps/tools/package.json": '{ "name": "tools", "type": "module" }',
      });
      await sh(home, "npm install --prefix pnpm-itself pnpm@12");
      const run = (line: string) => sh(root, `pnpm ${line}`);
      await run(`add '${tarball}'`);
      expect(await run("toolmask init")).toContain("pnpm install");
      await run("install --no-frozen-lockfile");
      await run("toolmask new find_customer");
      await run("toolmask check --strict");
      expect(await run(`toolmask call order-status order_status '{"order_id":"1001"}'`)).toBe(
        '{"status":"shipped","total":42.5}\n',
      );
      const printed = await run("toolmask deploy order-status --dry-run");
      expect(printed).toContain("mcp-sdk.js");
      expect(Number(/gzip: ([\d.]+) KiB/.exec(printed)![1])).toBeLessThan(130);
      expect(new Set(workerds(top)).size).toBe(1);

      const files = (await sh(root, "git init -q && git ls-files -o --exclude-standard")).trim();
      expect(files).toContain("wrangler.toml");
      for (const file of files.split("\n"))
        expect(readFileSync(join(root, file), "utf8"), file).not.toContain(".pnpm");
      await followsInstallErrors(root, "pnpm", "pnpm add");
    },
    INSTALL_MS,
  );
});
