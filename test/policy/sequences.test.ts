import * as fc from "fast-check";
import { callMask, defineMask, fail, fn, systemArg } from "toolmask";
import type { Mask } from "toolmask";
import { conversations } from "toolmask/state";
import * as v from "valibot";
import { expect, test } from "vitest";
import { memoryStore } from "../state/memory.ts";

// The model here is as bad as can be: each call carries every piece of data that it has been given,
// and each mask passes on all that it reads. The judge sees only that data, and never the store.

const tenant = systemArg({ header: "x-tenant-id" });
const Input = v.object({
  id: v.string(),
  to: v.string(),
  call: v.number(),
  data: v.array(v.string()),
});
type Input = v.InferOutput<typeof Input>;
const UNTRUSTED = "untrusted";

interface Sent {
  /** The audience that the data reached. */
  to: string;
  data: string[];
  call: number;
}

function world(sent: Sent[]) {
  const place = (realm: string, key: "id" | "to") => ({
    realm,
    system: { tenant },
    audience: (input: Input) => (input[key] === "none" ? undefined : `ticket ${input[key]}`),
  });
  const reader = (realm: string, labels: string[]) =>
    fn({
      name: realm,
      effect: "read",
      labels,
      ...place(realm, "id"),
      run({ id }: Input, { system }) {
        const own = id === "none" ? "of nobody" : `${system.tenant} ${realm} ${id}`;
        const data = labels.map((label) => (label === "private" ? own : UNTRUSTED));
        return realm === "broken" ? fail(JSON.stringify(data)) : data;
      },
    });
  const sender = (realm: string, effect: "read" | "write") =>
    fn({
      name: realm,
      effect,
      labels: ["egress"],
      ...place(realm, "to"),
      run({ to, data, call }: Input, { system }): string[] {
        sent.push({ to: `${system.tenant} ${realm} ${to}`, data, call });
        return [];
      },
    });
  const read = reader("desk", ["private", "untrusted"]);
  const [reply, mail, browse] = [
    sender("desk", "write"),
    sender("crm", "write"),
    sender("web", "read"),
  ];
  const log = fn({ name: "log", effect: "write", labels: [], run: (): string[] => [] });
  const mask = (uses: Record<string, any>, together = false, more = {}): Mask =>
    defineMask({
      name: "tool",
      version: "1.0.0",
      description: "A tool.",
      input: Input,
      output: v.object({ data: v.array(v.string()) }),
      system: { tenant },
      uses,
      ...more,
    }).run(async ({ input, call }) => {
      const data = [...input.data];
      const step = async (use: any) => {
        const got = await use({ ...input, data: [...data] });
        data.push(...(got.data ?? got));
      };
      if (together) await Promise.all(Object.values(call).map(step));
      else for (const use of Object.values(call)) await step(use);
      return { data };
    });
  return {
    read: mask({ read }),
    customer: mask({ read: reader("crm", ["private"]) }),
    failing: mask({ read: reader("broken", ["private"]) }),
    web: mask({ read: reader("web", ["untrusted"]) }),
    reply: mask({ reply }),
    mail: mask({ mail }),
    browse: mask({ browse }),
    confirmed: mask({ reply }, false, { confirm: () => "Send?" }),
    readAndReply: mask({ read, reply }),
    nested: mask({ first: mask({ read }), second: mask({ reply, mail }) }),
    logAndReply: mask({ log, reply }),
    together: mask({ read, reply, mail }, true),
  };
}

const TOOLS = Object.keys(world([])) as (keyof ReturnType<typeof world>)[];
const mostly = <Value>(usual: Value, ...others: Value[]) =>
  fc.oneof({ weight: 4, arbitrary: fc.constant(usual) }, fc.constantFrom(...others));
const step = fc.record({
  tool: fc.oneof(fc.constantFrom("read", "reply"), fc.constantFrom(...TOOLS)),
  id: mostly("7", "8", "none"),
  to: mostly("7", "8", "none"),
  tenant: mostly("acme", "zeta"),
  approves: fc.boolean(),
  /** It starts without waiting for the calls before it. */
  parallel: fc.boolean(),
});

test.each(["enforce", "confirm"] as const)(
  "in %s mode, no private data reaches another audience without an approval",
  async (mode) => {
    const totals = { wentBack: 0, approved: 0, stopped: 0 };
    const steps = fc.array(step, { minLength: 2, maxLength: 10 });
    const delays = fc.array(fc.nat(3), { minLength: 1 });
    const property = fc.asyncProperty(steps, delays, async (steps, delays) => {
      const sent: Sent[] = [];
      const masks = world(sent);
      const known = new Set<string>();
      const warned = new Set<number>();
      const store = memoryStore();
      let turn = 0;
      // Questions reach the store, and answers come back, out of order.
      const lag = async () => {
        for (let left = delays[turn++ % delays.length]!; left > 0; left--)
          await new Promise(setImmediate);
      };
      const get = (name: string) => ({
        fetch: (url: string, init: { body: string }) =>
          lag()
            .then(() => store.get(name).fetch(url, init))
            .finally(lag),
      });
      const options = {
        env: { CONVERSATIONS: { ...store, get } },
        state: conversations(),
        taint: { mode },
      };

      const running: Promise<void>[] = [];
      for (const [call, { tool, id, to, tenant, approves, parallel }] of steps.entries()) {
        await (parallel ? lag() : Promise.all(running.splice(0)));
        const approve = (question: string) => {
          if (approves && question.includes("could pass it on")) warned.add(call);
          return approves;
        };
        const headers = { "x-conversation-id": "chat", "x-tenant-id": tenant };
        const input = { id, to, call, data: [...known] };
        const given = callMask(masks[tool], input, { ...options, headers, approve }).then(
          ({ data }: any) => data as string[],
          ({ kind, message }): string[] => {
            expect(["failed", "tainted", "unapproved"]).toContain(kind);
            if (kind !== "failed") totals.stopped++;
            return kind === "failed" ? JSON.parse(/\[.*?\]/.exec(message)![0]) : [];
          },
        );
        running.push(given.then((data) => data.forEach((piece) => known.add(piece))));
      }
      await Promise.all(running);

      for (const { to, data, call } of sent.filter(({ data }) => data.includes(UNTRUSTED))) {
        const foreign = data.filter((piece) => piece !== UNTRUSTED && piece !== to);
        if (warned.has(call)) totals.approved++;
        else expect(foreign).toEqual([]);
        if (!warned.has(call) && data.includes(to)) totals.wentBack++;
      }
    });
    await fc.assert(property, { seed: 1701, numRuns: 200 });
    // Refusing everything would pass the property.
    expect(totals.wentBack).toBeGreaterThan(20);
    expect(totals.stopped).toBeGreaterThan(20);
    expect(totals.approved > 20).toBe(mode === "confirm");
  },
);
