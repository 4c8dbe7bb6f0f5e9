import { join } from "node:path";
import * as fc from "fast-check";
import { quote } from "shlex";
import { describe, expect, test } from "vitest";
import { readGraphql } from "../../../cli/import/curl/graphql.ts";
import { inferSchema } from "../../../cli/import/curl/infer-schema.ts";
import { pathTemplate } from "../../../cli/import/curl/path-template.ts";
import { FILE, readCommand } from "../../../cli/import/curl/read-command.ts";
import { readSample, sampleFile } from "../../../cli/import/curl/read-sample.ts";
import { tempProject } from "../project.ts";

const read = (command: string) => readCommand(command, { TOKEN: "t0ken", HOST: "a.test" });
const URL = "https://a.test/v1/items?q=caf%C3%A9&n=2";
const BODY = `{"text":"it's 100% \\"so\\""}`;

describe("a command", () => {
  const plain = `curl '${URL}' -H 'Authorization: Bearer t0ken' --json ${quote(BODY)}`;
  const lines = String.raw`curl --request POST \
  --url '${URL}' \
  --header "authorization: Bearer $TOKEN" \
  --header 'Content-Type: application/json; charset=utf-8' \
  --data ${quote(BODY)}`;

  test.each([
    ["on one line", plain],
    ["from an API's docs", lines],
    [
      "with a BOM, CRLF and spaces after each backslash",
      `\uFEFF${lines.replaceAll("\\\n", "\\  \r\n")}\r\n`,
    ],
    ["whose lines were joined", lines.replaceAll("\n", "")],
    ["with no-break spaces", lines.replaceAll("  ", "\u00A0\u00A0")],
    [
      "in a code block, with a comment, a prompt and a pipe",
      `\`\`\`sh\n# It's this\n$ ${plain} -sS 2>/dev/null | jq .\n\`\`\``,
    ],
    [
      "after an export",
      `export KEY=t0ken\n${plain.replace("'Authorization: Bearer t0ken'", '"Authorization: Bearer ${KEY}"')}`,
    ],
    [
      "with joined options",
      `curl -sSLXPOST "https://$HOST/v1/items?n=2" --oauth2-bearer t0ken -d${quote(BODY)}`.replace(
        "?",
        "?q=café&",
      ),
    ],
    [
      "with a here-document",
      `curl '${URL}' -H "Authorization: Bearer $TOKEN" --data-binary @- <<'EOF'\n${BODY}\nEOF`,
    ],
    [
      "for PowerShell",
      `curl.exe '${URL}' \`\n -H "Authorization: Bearer $env:TOKEN" \`\n --json ${quote(BODY)}`,
    ],
    [
      "from a browser, for bash",
      String.raw`curl '${URL}' \
  -H 'accept-language: en-GB' \
  -H 'authorization: Bearer t0ken' \
  -H 'content-type: application/json' \
  -H 'referer: https://a.test/people/someone' \
  -H 'sec-ch-ua: "Chromium";v="140"' \
  --data-raw $'{"text":"it\'s 100% \\"so\\""}' --compressed`,
    ],
    [
      "from a browser, for cmd",
      String.raw`curl ^"https://a.test/v1/items?q=caf^%^C3^%^A9^&n=2^" ^
  -H ^"authorization: Bearer %TOKEN%^" ^
  -H ^"content-type: application/json^" ^
  --data-raw ^"^{^\^"text^\^":^\^"it's 100^% ^\^\^\^"so^\^\^\^"^\^"^}^"`,
    ],
  ])("%s", (_, command) => {
    expect({ ...read(command), variables: undefined }).toEqual({
      method: "POST",
      origin: "https://a.test",
      path: "/v1/items",
      query: [
        ["q", "café"],
        ["n", "2"],
      ],
      headers: new Map([["authorization", "Bearer t0ken"]]),
      body: { type: "application/json", value: JSON.parse(BODY) },
      notes: [],
    });
  });

  test.each<[string, object]>([
    ["curl “a.test/x” -u ‘me:a:b’", { origin: "http://a.test", login: ["me", "a:b"] }],
    ["curl https://me:p%40ss@a.test", { origin: "https://a.test", login: ["me", "p@ss"] }],
    [
      "curl a.test -G -d a=1 --data-urlencode 'q=a&b=c'",
      {
        method: "GET",
        query: [
          ["a", "1"],
          ["q", "a&b=c"],
        ],
      },
    ],
    [
      "curl a.test -d a=1 -d 'b[]=2'",
      { method: "POST", body: { value: { a: "1", "b[]": ["2"] } } },
    ],
    ["curl a.test -F 'f=@a.png;type=image/png' -F n=1", { body: { value: { f: FILE, n: "1" } } }],
    [
      String.raw`curl a.test -H 'content-type: multipart/form-data; boundary=x' --data-raw $'--x\r\nContent-Disposition: form-data; name="f"; filename="a"\r\nContent-Type: image/png\r\n\r\n\r\n--x\r\nContent-Disposition: form-data; name="n"\r\n\r\n1\r\n--x--'`,
      { body: { value: { f: FILE, n: "1" } } },
    ],
    ["curl a.test -T a.bin", { method: "PUT", body: { value: FILE } }],
    ["curl a.test -b a=1 -H 'Cookie: b=2'", { headers: new Map([["cookie", "a=1; b=2"]]) }],
    [
      'curl a.test -H "x-key: $(cat key)" -H "x-b: $UNSET"',
      {
        headers: new Map([
          ["x-key", "{OUTPUT}"],
          ["x-b", "{UNSET}"],
        ]),
      },
    ],
  ])("%s", (command, expected) => {
    expect(read(command)).toMatchObject(expected);
  });

  test.each([
    ["wget a.test", /no curl command/],
    ["curl 'a.test", /inside a quote/],
    ["curl a.test?a=1&b=2", /& outside quotes/],
    ["curl a.test b.test", /2 URLs/],
    ["curl file:///notes", /no http/],
    ["curl $BASE/items", /BASE has no value/],
    ["curl a.test --aws-sigv4 aws", /--aws-sigv4/],
    ["curl a.test -H", /-H has no value/],
    ["curl a.test -b jar.txt", /cookie from a file/],
    ["curl a.test -H 'X-HTTP-Method-Override: DELETE'", /overrides its method/],
    ["curl a.test?_method=put", /overrides its method/],
    ["curl a.test -X GET -d a=1", /GET with a body/],
    [
      "curl a.test --json '{\"key\": hidden}'",
      /^The command's body is not valid JSON[^h]*$|not valid JSON\. Check/,
    ],
  ])("%s is refused", (command, cause) => {
    expect(() => read(command)).toThrow(cause);
  });

  test("any quoted text stays text", async () => {
    const text = fc.string({
      unit: fc.constantFrom(..."a $'\"\\`(){}^%&|;<>#é\n".split("")),
      minLength: 1,
    });
    const survives = fc.property(text, (value) => {
      const { body } = read(`curl a.test --form-string ${quote(`a=x${value}`)}`);
      expect(body!.value).toEqual({ a: `x${value}` });
    });
    await fc.assert(survives, { seed: 1, numRuns: 2000 });
  });
});

test.each([
  ["/api/v1/query", "/api/v1/query"],
  ["/api/v1/status/buildinfo", "/api/v1/status/buildinfo"],
  ["/repos/acme/docs/issues/7/comments", "/repos/{owner}/{repo}/issues/{issue_id}/comments"],
  ["/rest/api/3/issue/SHOP-12", "/rest/api/3/issue/{issue_id}"],
  ["/v1/users/me/messages", "/v1/users/me/messages"],
  ["/users/james.json", "/users/{user}.json"],
  ["/lookup/a%40b.test", "/lookup/{lookup_id}"],
  ["/v2/pokemon/ditto", "/v2/pokemon/{pokemon}"],
  ["/orders/:order/lines/{{lineId}}", "/orders/{order}/lines/{line_id}"],
  ["/weather/{city=paris}/models/{=large}", "/weather/{city}/models/large"],
  ["/api/webhooks/1234/a1b2c3d4e5f6g7h8i9", "/api/webhooks/{path_secret}/{path_secret_2}"],
  ["/repos/a/b/hooks/12", "/repos/{owner}/{repo}/hooks/{hook_id}"],
  ["/bot123:AbC/getMe", "/{path_secret}/getMe"],
])("the path %s is %s", (path, template) => {
  expect(pathTemplate(path, { name: "Ditto" }, []).template).toBe(template);
});

describe("a sample", () => {
  const schemaOf = async (text: string, type = "") =>
    (await readSample(Buffer.from(text), type)).schema;
  const map = (values: object) => ({ type: "object", additionalProperties: values });

  test("keys that are data are not kept", () => {
    const text = { type: "string" };
    expect(inferSchema({ "a@b.test": "x" })).toEqual(map(text));
    expect(inferSchema({ "2027-01-01": "x" })).toEqual(map(text));
    expect(inferSchema({ a: "", b: "", "+15550100123": "" }).properties).toEqual({
      a: text,
      b: text,
    });
    expect(inferSchema({ job: "x" }, "metric")).toEqual(map(text));
    expect(inferSchema({ someone: { login: "someone" } })).toEqual(
      map({ type: "object", properties: { login: text } }),
    );
  });

  test("rows are read together, and a long id is text", async () => {
    const rows = '[{"id":9007199254740993,"price":10,"at":null},{"at":"2027-01-01","count":1}]';
    expect((await schemaOf(rows)).items).toEqual({
      type: "object",
      properties: {
        id: { type: "string" },
        price: { type: "number" },
        at: { type: "string", format: "date" },
        count: { type: "integer" },
      },
    });
  });

  test("a table's codes are text", async () => {
    const { items } = await schemaOf("Sales;;\nzip;ref;total\n12345;007;1.5\n", "text/csv");
    expect(items).toMatchObject({
      properties: { zip: { type: "string" }, ref: { type: "string" }, total: { type: "number" } },
    });
  });

  test.each([
    ["#name,city\nAnn,Paris", "#name"],
    ["# name,city\nAnn,Paris", "# name"],
    ["#,city\n1,Paris", "#"],
    ["# Saved on Monday, at noon\nname,city\nAnn,Paris", "name"],
  ])("the header of %j is found", async (text, first) => {
    const { items } = await schemaOf(text, "text/csv");
    expect(Object.keys((items as any).properties)).toEqual([first, "city"]);
  });

  test("an only child of its plural is a list", async () => {
    const { properties } = await schemaOf(
      '<orders><order id="1"><status>new</status></order></orders>',
    );
    expect(properties).toMatchObject({
      order: { items: { properties: { id: { type: "string" }, status: { type: "string" } } } },
    });
  });

  test.each([
    ["<!doctype html><p>Sign in", "", /login page/],
    ['{"ok":false}', "", /failure/],
    ['{"data":null,"errors":[{"message":"No"}]}', "", /failure/],
    ["<Error><Code>Denied</Code></Error>", "", /failure/],
    ['{"a":1', "", /not valid JSON/],
    ["a@b.test,7\nc@d.test,8", "text/csv", /needs a header/],
  ])("%s is refused", (text, type, cause) => expect(schemaOf(text, type)).rejects.toThrow(cause));

  test("a file may be in UTF-16, start with its headers, or have comments", async () => {
    const root = tempProject({
      a: Buffer.from('\uFEFF{"a":"é"}\r\n', "utf16le"),
      c: '// From the docs\n{"a":"é",}',
      b: 'HTTP/1.1 100 Continue\r\n\r\nHTTP/2 200\r\ncontent-type: application/json\r\n\r\n{"a":"é"}',
    });
    for (const name of ["a", "b", "c"])
      expect((await sampleFile(join(root, name))).data).toEqual({ a: "é" });
  });
});

describe("GraphQL", () => {
  const graphql = (body: object) =>
    readGraphql(read(`curl a.test/graphql --json ${quote(JSON.stringify(body))}`));

  test("only the named operation and its fragments are kept", () => {
    const query = `# by someone
      query One($id: ID!, $n: Int = 5) { a(id: $id, n: $n) { ...F } }
      mutation Two { b { ...G } } fragment F on A { x } fragment G on B { y }`;
    expect(graphql({ query, operationName: "One" })).toMatchObject({
      query:
        "query One($id: ID!, $n: Int = 5) { a(id: $id, n: $n) { ...F } } fragment F on A { x }",
      isRead: true,
      variables: {
        properties: { id: { type: "string" }, n: { type: "integer" } },
        required: ["id"],
      },
    });
    expect(graphql({ query, operationName: "Two" })!.isRead).toBe(false);
  });

  test.each([
    ['{ user(login: "someone") { id } }', /secret or personal/],
    ['query ($to: String = "a@b.test") { a(to: $to) }', /secret or personal/],
    ["subscription { a }", /subscription/],
    ["query (: ID) { a }", /not valid/],
  ])("%s is refused", (query, cause) => {
    expect(() => graphql({ query })).toThrow(cause);
  });
});
