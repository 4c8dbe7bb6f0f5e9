import { join } from "node:path";
import { brotliCompressSync, deflateSync, gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { readText } from "../../shared/util/read-text.ts";
import { startUpstream } from "../support/upstream.ts";
import { startWorkers } from "../support/workers.ts";
import { ordinary } from "./reading/ordinary.ts";

const api = await startUpstream();
const workers = await startWorkers({ config: join(import.meta.dirname, "reading/wrangler.toml") });
afterAll(async () => {
  await workers.close();
  api.close();
});

const READERS = {
  workerd: async (url: string, maxBytes: number) => {
    const body = JSON.stringify({ url, maxBytes });
    const answer = await fetch(workers.url("reading"), { method: "POST", body });
    const { text, error } = await answer.json();
    if (error) throw new Error(error);
    return text;
  },
  Node: async (url: string, maxBytes: number) => readText(await fetch(url), maxBytes),
};

describe.each(Object.entries(READERS))("a body of no declared length, in %s", (_, reader) => {
  const read = (bytes: Buffer, maxBytes = bytes.length) => {
    api.reply((_request, response) => (response.write(bytes), response.end()));
    return reader(api.url, maxBytes);
  };

  test("is read up to its limit, and not a byte further", async () => {
    for (const kib of [0, 16, 60, 76, 120, 136])
      for (const size of [kib * 1024, kib * 1024 + 1, kib * 1024 + 1023]) {
        const bytes = Buffer.alloc(size, "abcdefg");
        expect(await read(bytes), String(size)).toBe(String(bytes));
        if (size > 0) expect(await read(bytes, size - 1), String(size)).toBeUndefined();
      }
  });

  test("is held to a limit that is no whole number", async () => {
    expect(await read(Buffer.from("abc"), 3.5)).toBe("abc");
    expect(await read(Buffer.from("abcde"), 3.5)).toBeUndefined();
  });

  test("that ends inside a character leaves nothing behind for the next", async () => {
    await expect(read(Buffer.from("a€").subarray(0, -1))).rejects.toThrow("not valid UTF-8");
    expect(await read(Buffer.from("\uFEFFé"))).toBe("é");
  });

  test("loses a leading BOM, and no other U+FEFF", async () => {
    const block = "\uFEFF".padEnd(1022, "a");
    for (const kib of [1, 16, 60, 76]) {
      const text = "a".repeat(kib * 1024) + block.repeat(130);
      expect((await read(Buffer.from(text))) === text).toBe(true);
      expect((await read(Buffer.from(`\uFEFF${text}`))) === text).toBe(true);
    }
  });

  test("gives the text of one whole decoding, wherever its characters are cut", async () => {
    const unit = fc.oneof(
      fc.string({ unit: "binary", minLength: 1, maxLength: 5 }).map((text) => Buffer.from(text)),
      fc.constant(Buffer.from("a")),
    );
    const run = fc
      .tuple(fc.nat(20_000), unit)
      .map(([times, fill]) => Buffer.alloc(times * fill.length, fill));
    await fc.assert(
      fc.asyncProperty(fc.array(run, { maxLength: 4 }), async (runs) => {
        const bytes = Buffer.concat(runs);
        return (await read(bytes)) === new TextDecoder().decode(bytes);
      }),
      { seed: 5, numRuns: 20 },
    );
  });
});

describe.each(Object.entries(READERS))("a declared encoding, in %s", (_, reader) => {
  const read = (bytes: Buffer, headers: Record<string, string>, maxBytes = 1000) => {
    api.reply((_request, response) => response.setHeaders(new Headers(headers)).end(bytes));
    return reader(api.url, maxBytes);
  };
  const charset = (name: string) => ({ "content-type": `application/json; charset=${name}` });
  const latin1 = Buffer.from("Málaga", "latin1");

  test.each([
    ["ISO-8859-1", latin1, "Málaga"],
    ['"windows-1252"', Buffer.from([0x80, 0x35]), "€5"],
    ["Shift_JIS", Buffer.from([0x93, 0x8c, 0x8b, 0x9e]), "東京"],
    ["utf-16", Buffer.from("\uFEFFMálaga", "utf16le").swap16(), "Málaga"],
    ["ISO-8859-1", Buffer.from("\uFEFFMálaga"), "Málaga"],
  ])("charset=%s is decoded", async (name, bytes, text) => {
    expect(await read(bytes, charset(name))).toBe(text);
  });

  test.each([
    ["deflate", deflateSync],
    ["gzip", gzipSync],
    ["GZIP", gzipSync],
    ["br", brotliCompressSync],
  ])("%s is undone, and the limit counts what comes out", async (name, compress) => {
    const headers = { "content-encoding": name, ...charset("latin1") };
    expect(await read(compress(latin1), headers)).toBe("Málaga");
    expect(await read(compress(Buffer.alloc(1001)), headers)).toBeUndefined();
  });

  test("what cannot be decoded is an error that names the cause", async () => {
    await expect(read(latin1, {})).rejects.toThrow("it is not valid UTF-8 text");
    await expect(read(latin1, charset("klingon"))).rejects.toThrow("charset klingon is unknown");
    await expect(read(Buffer.from("x"), { "content-encoding": "compress" })).rejects.toThrow(
      "content-encoding compress is not supported",
    );
  });
});

test("a Response over an ordinary stream is read, in workerd and in Node", async () => {
  const answer = await fetch(workers.url("reading"), { method: "POST", body: "{}" });
  expect(await answer.json()).toEqual({ text: "Málaga" });
  expect(await readText(ordinary(), 7)).toBe("Málaga");
  expect(await readText(ordinary(), 6)).toBeUndefined();
});
