import { join } from "node:path";
import * as fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { readText } from "../../shared/util/read-text.ts";
import { startUpstream } from "../support/upstream.ts";
import { startWorkers } from "../support/workers.ts";

const api = await startUpstream();
const workers = await startWorkers({ config: join(import.meta.dirname, "reading/wrangler.toml") });
afterAll(async () => {
  await workers.close();
  api.close();
});

const READERS = {
  workerd: async (url: string, maxBytes: number) => {
    const body = JSON.stringify({ url, maxBytes });
    return (await (await fetch(workers.url("reading"), { method: "POST", body })).json()).text;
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
      fc.uint8Array({ minLength: 1, maxLength: 5 }),
      fc.constant(Buffer.from("a")),
    );
    const run = fc.tuple(fc.nat(200_000), unit).map(([size, fill]) => Buffer.alloc(size, fill));
    await fc.assert(
      fc.asyncProperty(fc.array(run, { maxLength: 4 }), async (runs) => {
        const bytes = Buffer.concat(runs);
        return (await read(bytes)) === new TextDecoder().decode(bytes);
      }),
      { seed: 5, numRuns: 60 },
    );
  });
});
