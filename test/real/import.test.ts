import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { draftMask, draftUpstream } from "../../cli/import/draft.ts";
import type { Draft } from "../../cli/import/draft.ts";
import { importApi } from "../../cli/import/import.ts";
import { loadDescription } from "../../cli/import/load.ts";
import { listOperations } from "../../cli/import/operations.ts";
import { readUpstream } from "../../cli/import/upstream.ts";
import { emptyProject, expectTypes, recordingApi, serveDrafts } from "../cli/import/support.ts";
import { checkout, toolmask, write } from "../cli/project.ts";
import { startGitea } from "../support/gitea.ts";
import type { Gitea } from "../support/gitea.ts";

const data = (name: string) => join(checkout, "../shared/data/openapi", name);
const STYLES = data("parameter-styles.synthetic.json");

const entry = (drafts: Draft[]) => `import { serve } from "toolmask";
  import { conversations } from "toolmask/state";
  ${drafts.map(({ tool, exported }) => `import { ${exported} } from "../masks/${tool}.ts";`).join("\n")}
  export default serve({ state: conversations(), masks: [${drafts.map(({ exported }) => exported).join()}] });`;

let gitea: Gitea;
beforeAll(async () => void (gitea = await startGitea()));
afterAll(() => gitea?.close());

test.for([
  ["Gitea", 400],
  ["discord.json", 242],
  ["parameter-styles.synthetic.json", 25],
  ["petstore.yaml", 19],
  ["stripe-2021.json", 372],
] as const)("each operation of %s gives sound code", async ([name, least]) => {
  const api = await loadDescription(name === "Gitea" ? `${gitea.url}/swagger.v1.json` : data(name));
  const all = listOperations(api);
  expect(all.length).toBeGreaterThanOrEqual(least);
  const upstream = readUpstream(api, all, {});
  const drafts = all.map((operation) => draftMask(upstream, operation));
  expect(Math.max(...drafts.map(({ code }) => code.length))).toBeLessThan(8000);

  const root = emptyProject({
    "masks/upstream.ts": draftUpstream(upstream),
    ...Object.fromEntries(drafts.map(({ tool, code }) => [`masks/${tool}.ts`, code])),
    "workers/reads.ts": entry(drafts.filter((draft) => !draft.write)),
    "workers/writes.ts": entry(drafts.filter((draft) => draft.write)),
    "wrangler.toml": ["reads", "writes"]
      .map((one) => `[env.${one}]\nname = "${one}"\nmain = "workers/${one}.ts"\n`)
      .join(""),
  });
  const [listed] = await Promise.all([toolmask(root, ["list", "--json"]), expectTypes(root)]);
  expect(listed.stderr).toBe("");
  expect(Object.values(JSON.parse(listed.stdout)).flat()).toHaveLength(drafts.length);
});

// What OpenAPI's table of style examples prescribes for the input below.
const EXPLODED = "primitive=p&array=a&array=b&name=n&description=d";
const JOINED = "primitive=p&array=a,b&object=name,n,description,d";
const WIRE = {
  cookies_standard: EXPLODED.replaceAll("&", "; "),
  cookies_form_nonExploded: JOINED.replaceAll("&", "; "),
  cookies_form_exploded: EXPLODED.replaceAll("&", "; "),
  headers_standard: "p a,b name,n,description,d",
  headers_simple_nonExploded: "p a,b name,n,description,d",
  headers_simple_exploded: "p a,b name=n,description=d",
  paths_standard: "/p/a,b/name,n,description,d",
  paths_matrix_nonExploded: "/matrix/;primitive=p/;array=a,b/;object=name,n,description,d",
  paths_matrix_exploded: "/matrix/;primitive=p/;array=a;array=b/;name=n;description=d",
  paths_label_nonExploded: "/label/.p/.a,b/.name,n,description,d",
  paths_label_exploded: "/label/.p/.a.b/.name=n.description=d",
  paths_simple_nonExploded: "/simple/p/a,b/name,n,description,d",
  paths_simple_exploded: "/simple/p/a,b/name=n,description=d",
  query_standard: EXPLODED,
  query_form_nonExploded: JOINED,
  query_form_exploded: EXPLODED,
  query_spaceDelimited_nonExploded: "array=a%20b&object=name%20n%20description%20d",
  query_pipeDelimited_nonExploded: "array=a%7Cb&object=name%7Cn%7Cdescription%7Cd",
  query_deepObject_nonExploded: "object%5Bname%5D=n&object%5Bdescription%5D=d",
  formData_standard: 'primitive=p&array=a&array=b&object={"foo":"n","bar":"d"}',
  formData_form_nonExploded: "primitive=p&array=a,b&object=foo,n,bar,d",
  form_data_form_exploded: "primitive=p&array=a&array=b&foo=n&bar=d",
  form_data_pipeDelimited_nonExploded: "array=a|b&object=foo|n|bar|d",
  form_data_deepObject_exploded: "primitive=p&array[0]=a&array[1]=b&object[foo]=n&object[bar]=d",
};

test("every parameter style reaches the wire", async () => {
  const { url, seen } = await recordingApi();
  const root = emptyProject();
  const values = (id: string) => ({
    primitive: "p",
    array: ["a", "b"],
    object: id.startsWith("form") ? { foo: "n", bar: "d" } : { name: "n", description: "d" },
  });
  const sent = (id: string) =>
    Object.entries(values(id)).slice(
      id.startsWith("query_deep") ? 2 : id.includes("Delimited") ? 1 : 0,
    );
  const config = join(root, "wrangler.toml");
  for (const id of Object.keys(WIRE)) {
    const add = sent(id).map(([name]) => name);
    const options = { config, api: "styles", baseUrl: url, name: id.toLowerCase(), add };
    await importApi(STYLES, { ...options, operation: [id] });
  }
  const [{ call }] = await Promise.all([serveDrafts(root), expectTypes(root)]);
  const found: Record<string, string> = {};
  for (const id of Object.keys(WIRE)) {
    // A conversation each, since reads close the writes.
    expect(
      (await call(id.toLowerCase(), Object.fromEntries(sent(id)), id)).isError,
      id,
    ).toBeFalsy();
    const { url: path, headers, body } = seen.pop()!;
    const form = id.startsWith("form") ? await new Response(body, { headers }).formData() : [];
    found[id] = {
      cook: headers.cookie,
      head: `${headers.primitive} ${headers.array} ${headers.object}`,
      path: path.replace("/anything/path", ""),
      quer: path.split("?")[1],
      form: [...form].map(([name, value]) => `${name}=${value as string}`).join("&"),
    }[id.slice(0, 4)];
  }
  expect(found).toEqual(WIRE);
}, 180_000);

test("unedited drafts read and write the real Gitea", async () => {
  await gitea.api("POST", "/user/repos", { name: "notes", private: true, auto_init: true });
  const root = emptyProject();
  const reads = [
    "issueGetIssue",
    "issueListIssues",
    "repoSearch",
    "repoGetContents",
    "userGetCurrent",
  ];
  const source = `${gitea.url}/swagger.v1.json`;
  const run = (...ids: string[]) =>
    toolmask(root, ["import", source, ...ids.flatMap((id) => ["-o", id])]);
  expect(await run(...reads)).toMatchObject({ code: 0, stderr: "" });
  expect((await run("issueCreateIssue")).code).toBe(0);
  expect((await toolmask(root, ["check"])).code).toBe(0);
  write(root, { ".dev.vars": `GITEA_TOKEN=${gitea.token}\n` });

  const { call } = await serveDrafts(root);
  const output = async (name: string, input = {}) => (await call(name, input)).structuredContent;
  const repo = { owner: gitea.user, repo: "notes" };
  expect(await output("create_issue", { ...repo, title: "Naïve" })).toMatchObject({ number: 1 });
  const table = async (name: string, input = {}) => (await call(name, input)).content[0].text;
  expect(await table("list_issues", repo)).toContain("|1|Naïve|open|||tester|\ntotal: 1");
  // The conversation has now read private and untrusted text.
  expect(await call("create_issue", { ...repo, title: "Leak" })).toMatchObject({ isError: true });
  expect(await output("get_issue", { ...repo, index: 1 })).toMatchObject({
    title: "Naïve",
    state: "open",
    user: { login: "tester" },
  });
  expect(await table("search_repo")).toContain("|tester/notes|");
  await gitea.api("POST", "/repos/tester/notes/contents/docs/a.md", { content: btoa("Hi") });
  for (const [filepath, name] of Object.entries({ "README.md": "README.md", docs: "a.md" }))
    expect((await output("get_repo_contents", { ...repo, filepath })).items).toMatchObject([
      { name },
    ]);
  const user = await output("get_user_current");
  expect(user.login).toBe(gitea.user);
  expect(user).not.toHaveProperty("email");
  expect(await call("get_issue", { ...repo, index: 9 })).toMatchObject({ isError: true });
});
