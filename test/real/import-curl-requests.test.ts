import { join } from "node:path";
import { callMask } from "toolmask";
import { expect, onTestFinished, test, vi } from "vitest";
import {
  committedText,
  passingTests,
  PRIVATE,
  project,
  TICKET,
  typed,
} from "../cli/import/curl-support.ts";
import { answering } from "../cli/import/in-process.ts";
import { expectTypes } from "../cli/import/support.ts";

const PNG = Buffer.from("\x89PNG\r\n\x1a\n\0\0", "latin1");

test(
  "drafts send what their commands sent, commit none of it, and pass their own tests",
  { timeout: 300_000 },
  async () => {
    const { url, seen } = await answering(({ pathname, searchParams }) => {
      if (pathname === "/sales.csv")
        return typed("zip;buyer;total\n01234;hidden;1.5\n", "text/csv");
      if (pathname === "/feed")
        return typed('<feed><entry id="1"><title>hidden</title></entry></feed>', "text/xml");
      if (pathname.endsWith("/avatar")) return typed(PNG, "image/png");
      if (pathname === "/price") return { [searchParams.get("ids")!]: { usd: 1.5 } };
      if (pathname === "/tickets") return Number(searchParams.get("page")) > 1 ? [] : [TICKET];
      return TICKET;
    });
    const { root, draft, secrets, printed } = project();
    vi.stubEnv("DESK_API_KEY", "hidden-key-3");
    onTestFinished(() => void vi.unstubAllEnvs());
    const query = "query($query: String!, $n: Int) { ticket(q: $query, n: $n) { subject } }";
    const cases: [command: string, input: object, result: RegExp, sample?: unknown][] = [
      [
        `/users/hidden/tickets/7?format=json&state=open&api_key=hidden-key-1' -H 'Authorization: Bearer hidden-key-2' -b 'sid=hidden; a=b' -H 'X-Org: hidden-org' -H 'Desk-Version: 2027-01-01' -H 'Accept: application/vnd.desk+json'`,
        { user: "hidden", ticket_id: "7" },
        /hidden subject/,
      ],
      [
        "/tickets?q=hidden&page=1&per_page=50' -u hidden-user:hidden-password",
        { q: "hidden" },
        /hidden subject/,
      ],
      ["/sales.csv' -u hidden-key-4:", {}, /"01234"/],
      ["/feed' -H 'Authorization: token hidden-key-5'", {}, /hidden/],
      ["/users/hidden/avatar'", { user: "hidden" }, /image\/png/],
      ["/bot'$DESK_API_KEY/me", {}, /hidden subject/],
      [
        `/notes' --json '{"api_key":"hidden-key-6","text":"hidden","to":{"ids":[1]}}'`,
        { text: "hidden", to: { ids: [1] } },
        /7/,
        TICKET,
      ],
      ["/notes' -X PUT -d text=hidden -d notify=true", { text: "hidden" }, /7/, TICKET],
      ["/files' -F file=@hidden.txt", { file: { name: "a.txt", text: "words" } }, /7/, TICKET],
      [
        `/graphql' --json '${JSON.stringify({ query, variables: { query: "hidden", n: 1 } })}'`,
        { query: "hidden", n: 1 },
        /./,
        { data: { ticket: TICKET } },
      ],
      ["/price?ids=hidden'", { ids: "hidden" }, /hidden.*1\.5/],
      ["/alerts' -d 'hidden words'", { body: "hidden words" }, /7/, TICKET],
      [
        `/send' --json '{"auth":{"as":{"name":"hidden","token":"hidden-key-7"}}}'`,
        { name: "hidden" },
        /7/,
        TICKET,
      ],
    ];
    const sent: (typeof seen)[number][] = [];
    for (const [at, [command, input, result, sample]] of cases.entries()) {
      await draft(
        `curl '${url}${command}`,
        { api: `api${at}`, worker: "desk", name: `tool_n${at}` },
        sample,
      );
      const [fetched] = seen.splice(0);
      expect(fetched === undefined, command).toBe(sample !== undefined);
      const [mask] = Object.values(await import(join(root, `masks/api${at}/tool-n${at}.ts`)));
      const env = { ...secrets(), [`API${at}_URL`]: url };
      const got = await callMask(mask as never, input, { env }).catch(
        (error) => error.facts.detail,
      );
      expect(JSON.stringify(got), command).toMatch(result);
      sent.push(seen.splice(0)[0]!);
      const essence = ({ url: path, headers }: (typeof seen)[number]) => ({
        url: path.split(/[?&]/).toSorted(),
        headers: { ...headers, accept: /vnd/.exec(headers.accept)?.[0] },
      });
      if (fetched) expect(essence(sent[at]!), command).toEqual(essence(fetched));
    }
    const [note, form, file, graphql] = sent.slice(6).map(({ body }) => body);
    expect(JSON.parse(note!)).toEqual({
      api_key: "hidden-key-6",
      text: "hidden",
      to: { ids: [1] },
    });
    expect(Object.fromEntries(new URLSearchParams(form))).toEqual({
      text: "hidden",
      notify: "true",
    });
    expect(file).toMatch(/filename="a.txt".*words/s);
    expect(JSON.parse(graphql!)).toEqual({
      query: `query ${query.slice(5)}`,
      variables: { query: "hidden", n: 1 },
    });
    expect(committedText(root)).not.toMatch(PRIVATE);
    expect(printed()).not.toMatch(PRIVATE);

    expect(await passingTests(root)).toBe(cases.length);
    await expectTypes(root);
  },
);
