import * as fc from "fast-check";
import { binding, bytes, callMask, collection, csv, defineMask } from "toolmask";
import { fileData, http, secret, showFile, upload, xml } from "toolmask";
import type { OperationOptions } from "toolmask";
import { stub, testMask } from "toolmask/testing";
import * as v from "valibot";
import { describe, expect, test } from "vitest";
import { run, upstream } from "./support.ts";

const env = { KEY: "key,0123&456789" };
const headers = { "x-key": secret("KEY") };
const api = http({ name: "api", baseUrl: upstream.url, headers, labels: [], retries: 0 });

function serve(body: string | Buffer, type = "text/plain", status = 200): void {
  upstream.reply((_, response) => response.writeHead(status, { "content-type": type }).end(body));
}

function read(response: OperationOptions["response"], body: string | Buffer, type?: string) {
  serve(body, type);
  return run(api.get("/", { response }), {}, env);
}

const detail = async (result: ReturnType<typeof run>) => (await result).error?.facts.detail;
const either = v.union([v.number(), v.string()]);
const LOGIN = '<!-- sso -->\n<!DOCTYPE html>\n<html><body><form id="login"></form></body></html>';

describe("csv", () => {
  const table = csv(v.array(v.object({ zip: v.string(), total: v.nullable(v.number()) })));
  const rows = [
    { zip: "01234", total: 1.5 },
    { zip: "é", total: null },
  ];
  const clean = "zip,other,total\n01234,x,1.50\né,y,\n";

  test.each<[string, string | Buffer, string?]>([
    ["a clean table", clean],
    ["a BOM and CRLF", `\uFEFF${clean.replaceAll("\n", "\r\n")}`],
    ["mixed line ends", clean.replace("\n", "\r\n")],
    ["CR alone", clean.replaceAll("\n", "\r")],
    ["semicolons", `sep=;\n${clean.replaceAll(",", ";")}`],
    ["a space after each delimiter", "other, zip, total\nx, 01234, 1.5\ny, é, "],
    ["a word for a missing number", clean.replace("y,", "y,N/A")],
    ["tabs", clean.replaceAll(",", "\t")],
    ["a title, comments and empty rows", `Sales by zip\n\n# total\n${clean}\n,,\n# end\n`],
    ["another case in the header", clean.replace("zip,other,total", " ZIP ,other,Total")],
    ["a delimiter at each line's end", clean.replaceAll("\n", ",\n")],
    ["UTF-16", Buffer.from(`\uFEFF${clean}`, "utf16le")],
    ["a declared charset", Buffer.from(clean, "latin1"), "text/csv; charset=ISO-8859-1"],
    ["the type text/html", clean, "text/html"],
  ])("reads %s", async (_, body, type) => {
    expect(await read(table, body, type)).toEqual({ got: rows });
    expect(upstream.seen[0]!.headers.accept).toMatch(/^text\/csv/);
  });

  test("an undeclared charset is an error until it is named", async () => {
    const body = Buffer.from("zip\né", "latin1");
    const schema = v.array(v.object({ zip: v.string() }));
    expect(await detail(read(csv(schema), body))).toContain("not valid UTF-8");
    const named = csv(schema, { charset: "windows-1252" });
    expect(await read(named, body)).toEqual({ got: [{ zip: "é" }] });
    expect(await read(named, "zip\né", "text/csv; charset=utf-8")).toEqual({ got: [{ zip: "é" }] });
  });

  test.each(["", "zip,total\n"])("%j has no rows", async (body) => {
    expect(await read(table, body)).toEqual({ got: [] });
  });

  test.each([
    [LOGIN, /login page/],
    ["Rate limit exceeded", /none of the columns/],
    ["zip\n1", /no column total/],
    ["zip,total,zip\n1,2,3", /two columns named zip/],
    ["zip,total\n1,2\n3,4,5", /3 cells in row 3/],
    ["zip,total\n1,2\n3", /1 cells in row 3/],
    ['zip,total\n1,2\n"3,4\n5,6', /quote in row 3/],
    ["zip,total\n1,007", /\[0\]\.total/],
    ["zip,total\n1,9007199254740993", /\[0\]\.total/],
    ['zip,total\n1,"1,5"', /\[0\]\.total/],
    ["zip,total\n1,0x10", /\[0\]\.total/],
    [`zip,total\n${"1,2\n".repeat(200_001)}`, /over 200000 records/],
    [`zip,total\n${",".repeat(700_000)}`, /characters in one row/],
  ])("refuses bad answer %#", async (body, cause) => {
    expect(await detail(read(table, body))).toMatch(cause);
  });

  test("a JSON refusal in place of the table is a refusal", async () => {
    const { error } = await read(table, '{"ok":false,"error":"no_report"}');
    expect(error).toMatchObject({ kind: "rejected", facts: { code: "no_report" } });
  });

  test("a cell is a number only if it can be written back the same", async () => {
    const cells = ["7", "007", "1.10", "9007199254740993", "1e3", "-0.5"];
    const { got } = await read(csv(v.array(v.object({ n: either }))), `n\n${cells.join("\n")}`);
    expect(got).toEqual([7, ...cells.slice(1, -1), -0.5].map((n) => ({ n })));
  });

  test("flags, absent columns and loose rows", async () => {
    const row = v.looseObject({ on: v.boolean(), gone: v.optional(v.string()) });
    const { got } = await read(csv(v.array(row)), "on,2027\nTRUE,01\n0,2");
    expect(got).toEqual([
      { on: true, 2027: "01" },
      { on: false, 2027: "2" },
    ]);
  });

  test("a secret is redacted, even across cells and before a transform", async () => {
    const start = v.pipe(
      v.string(),
      v.transform((text) => text.slice(0, 10)),
    );
    const { got } = await read(csv(v.array(v.object({ a: start }))), `a,b\n${env.KEY},x`);
    expect(got).toEqual([{ a: "[redacted]" }]);
  });

  test("any cells survive, across the pieces in which text is parsed", async () => {
    const cell = fc.string({ unit: fc.constantFrom("a", ",", '"', "\n", "\r\n", ";", " ", "€") });
    const all = await fc.sample(fc.record({ a: cell.map((text) => `x${text}`), b: cell }), {
      seed: 1,
      numRuns: 20_000,
    });
    const quoted = (text: string) => `"${text.replaceAll('"', '""')}"`;
    const body = ["a,b", ...all.map(({ a, b }) => `${quoted(a)},${quoted(b)}`)].join("\r\n");
    expect(body.length).toBeGreaterThan(300_000);
    const { got } = await read(csv(v.array(v.object({ a: v.string(), b: v.string() }))), body);
    expect(JSON.stringify(got)).toBe(JSON.stringify(all));
  });

  test("a collection reads it", async () => {
    serve(clean);
    const sales = collection(api.get("/", { response: table }), {
      name: "list_sales",
      description: "Sales.",
      columns: { zip: "text", total: "real" },
    });
    expect(JSON.stringify(await callMask(sales, {}, { env }))).toContain("01234");
  });

  test("it must name its columns", () => {
    expect(() => csv(v.array(v.any()))).toThrow("name the columns");
  });
});

describe("xml", () => {
  const item = v.object({ id: either, title: v.nullable(v.string()), tag: v.array(v.string()) });
  const feed = xml(v.object({ feed: v.object({ item: v.array(item) }) }));
  const items = (...item: unknown[]) => ({ got: { feed: { item } } });
  const one = '<feed><item id="007"><title>é &amp; b</title><tag>x</tag><other/></item></feed>';
  const declared = (charset: string) => `<?xml version="1.0" encoding="${charset}"?>\n${one}`;

  test.each<[string, string | Buffer, string?]>([
    ["one item as a list", one],
    ["a BOM, comments and CDATA", `\uFEFF<!-- a -->${one.replace("é &amp;", "<![CDATA[é &]]>")}`],
    ["prefixes", one.replace(/<(\/?)/g, "<$1a:").replace("feed", 'feed xmlns:a="urn:a"')],
    ["a like name with a prefix", one.replace("<title", "<media:title>no</media:title><title")],
    ["indented text", one.replace("é &amp; b", "\r\n  é &amp; b\r\n")],
    ["markup in text", one.replace("é", "<i>é</i>")],
    ["its declared encoding", Buffer.from(declared("ISO-8859-1"), "latin1")],
    ["the header's charset first", declared("ISO-8859-1"), "text/xml; charset=utf-8"],
    ["UTF-16", Buffer.from(`\uFEFF${declared("UTF-16")}`, "utf16le")],
    ["a false claim of UTF-16", declared("utf-16")],
  ])("reads %s", async (_, body, type) => {
    expect(await read(feed, body, type)).toEqual(items({ id: "007", title: "é & b", tag: ["x"] }));
  });

  test("no items and several items are lists too, and long numbers keep their digits", async () => {
    expect(await read(feed, "<feed/>")).toEqual(items());
    const two = '<item><id>9007199254740993</id></item><item id="2"><title xsi:nil="true"/></item>';
    expect(await read(feed, `<feed>${two}</feed>`)).toEqual(
      items({ id: "9007199254740993", title: null, tag: [] }, { id: 2, title: null, tag: [] }),
    );
  });

  test("attributes beside text, and elements that recur", async () => {
    const part: v.GenericSchema = v.object({
      "@n": v.number(),
      "#text": v.string(),
      n: v.array(v.lazy(() => part)),
    });
    const { got } = await read(xml(v.object({ n: part })), '<n n="1">a<n n="2">b</n></n>');
    expect(got).toEqual({ n: { "@n": 1, "#text": "a", n: [{ "@n": 2, "#text": "b", n: [] }] } });
  });

  const attributes = Array.from({ length: 501 }, (_, at) => `a${at}=""`).join(" ");
  test.each([
    [LOGIN, /login page/],
    ["Rate limit exceeded", /broken XML/],
    ["<other/>", /root element <other>/],
    ["<feed/><feed/>", /More than one root/],
    [one.slice(0, -7), /broken XML in line 1/],
    [one.replace("<tag>", "<title/><tag>"), /2 of <title>.*v\.array/],
    ['<!DOCTYPE feed [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><feed>&b;</feed>', /entity/],
    ['<!DOCTYPE feed [<!ENTITY a SYSTEM "notes.txt">]><feed>&a;</feed>', /entity/],
    [`<feed>${"<a>".repeat(100)}`, /over 100 levels/],
    [`<feed ${attributes}/>`, /over 500 attributes/],
    [`<feed>${"<item/>".repeat(200_000)}</feed>`, /over 200000 records/],
  ])("refuses bad answer %#", async (body, cause) => {
    expect(await detail(read(feed, body))).toMatch(cause);
  });

  test.each([
    ["<Error><Code>Gone</Code></Error>", feed],
    ['<feed><error code="bad" info="No"/></feed>', feed],
    ["<feed><Success>false</Success></feed>", feed],
    ['{"error":"no"}', feed],
    [
      "<s:Envelope><s:Body><s:Fault><faultstring>No</faultstring></s:Fault></s:Body></s:Envelope>",
      xml(v.object({ Envelope: v.object({ Body: v.object({ row: v.array(v.string()) }) }) })),
    ],
  ])("%s in a 200 is a refusal, and no empty list", async (body, response) => {
    expect((await read(response, body)).error?.kind).toBe("rejected");
  });

  test("`readable` and `failed` read XML", async () => {
    serve("<Error><Message>No such bucket</Message></Error>", "text/xml", 400);
    const readable = api.get("/", { response: feed, readable: "Error.Message" });
    expect((await run(readable, {}, env)).error?.message).toContain("No such bucket");
    serve('<feed stat="no"/>');
    const failed = (body: any) => body.feed.stat === "no" && "denied";
    const { error } = await run(api.get("/", { response: feed, failed }), {}, env);
    expect(error?.facts.code).toBe("denied");
  });

  test("a secret is redacted, however it is written", async () => {
    const title = "key,<!-- -->0123&#38;<![CDATA[456]]>789";
    const { got } = await read(feed, `<feed><item id="1"><title>${title}</title></item></feed>`);
    expect(got).toMatchObject({ feed: { item: [{ title: "[redacted]" }] } });
  });

  test("it must name what it reads", () => {
    expect(() => xml(v.object({ feed: v.unknown() }))).toThrow("one item from a list");
  });
});

describe("files", () => {
  const PNG = Buffer.from([...Buffer.from("\x89PNG\r\n\x1a\n", "latin1"), ...Array(256).keys()]);
  const png = { mimeType: "image/png", data: PNG.toString("base64") };

  test.each(["image/png", "image/jpeg", "binary/octet-stream"])(
    "a PNG sent as %s",
    async (type) => {
      expect(await read(bytes("image/*"), PNG, type)).toEqual({ got: png });
    },
  );

  test.each([
    [bytes(), LOGIN, "image/png", /login page/],
    [bytes(), "Sign in", "text/html", /login page/],
    [bytes("image/*"), "No such image", "image/png", /in place of image/],
    [bytes("image/*"), "%PDF-1.7", "application/pdf", /application\/pdf in place of/],
    [bytes(), '{"error":"no"}', "application/json", /HTTP 200 {"error"/],
    [bytes(), `\0\0${env.KEY}\0`, "application/zip", /a secret in a file/],
  ])("refuses bad file %#", async (response, body, type, cause) => {
    expect(await detail(read(response, body, type))).toMatch(cause);
  });

  test("`maxBytes` holds", async () => {
    serve(PNG);
    const { error } = await run(api.get("/", { response: bytes(), maxBytes: 100 }), {}, env);
    expect(error?.kind).toBe("too_large");
  });

  test("the model gets an image as an image, and text as text", async () => {
    const mask = defineMask({
      name: "get_chart",
      version: "1.0.0",
      description: "A chart.",
      input: v.object({}),
      output: fileData(),
      render: showFile,
      uses: { chart: api.get("/", { response: bytes() }) },
    }).run(({ call }) => call.chart());
    const { result } = await testMask(mask, {}, { stubs: [stub(mask.uses.chart, () => png)] });
    expect(result.content).toEqual([{ type: "image", ...png }]);
    expect(showFile({ mimeType: "image/svg+xml", data: btoa("<svg/>") })).toEqual([
      { type: "text", text: "<svg/>" },
    ]);
    expect(showFile({ mimeType: "application/zip", data: "AA==" })).toMatchObject([
      { type: "resource", resource: { blob: "AA==" } },
    ]);
  });

  test("a file is uploaded in a form, or as the whole body", async () => {
    const sent: Request[] = [];
    const fetch = async (url: string, init: RequestInit) => (
      sent.push(new Request(url, init)),
      new Response()
    );
    const store = http({ name: "s", baseUrl: "http://s", binding: binding("S"), labels: [] });
    const form = v.object({ file: v.array(upload()), note: v.string() });
    const file = [png, { name: 'a "b".csv', text: "é" }];
    const post = store.post("/", { form, contentType: "multipart/form-data" });
    await run(post, { form: { file, note: "n" } }, { S: { fetch } });
    const [image, text] = (await sent[0]!.formData()).getAll("file") as File[];
    expect(Buffer.from(await image!.arrayBuffer())).toEqual(PNG);
    expect([text!.name, await text!.text()]).toEqual(['a "b".csv', "é"]);
    await run(store.put("/", { body: upload() }), { body: png }, { S: { fetch } });
    expect(sent[1]!.headers.get("content-type")).toBe("image/png");
    expect(Buffer.from(await sent[1]!.arrayBuffer())).toEqual(PNG);
  });

  test.each([
    {},
    { text: "a", data: "AA==" },
    { data: "not base64" },
    { text: "a", name: "../a" },
    { text: "a", mimeType: "text/plain\r\nx: y" },
  ])("%j is no file", (file) => {
    expect(v.is(fileData(), file)).toBe(false);
  });
});
