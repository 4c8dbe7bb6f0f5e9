import { defineMask, fn, savedValue, systemArg } from "toolmask";
import * as v from "valibot";

const account = savedValue({ name: "account", schema: v.string(), missing: "Choose one." });
const tenant = systemArg({ header: "x-tenant-id" });
const base = {
  version: "1.0.0",
  description: "A tool.",
  input: v.object({}),
  output: v.object({}),
};
const labelled = (name: string, labels: string[], audience?: string) =>
  fn({ name, effect: "read", labels, audience, realm: "desk", run: () => ({}) });

export const choose = defineMask({
  ...base,
  name: "choose",
  system: { tenant },
  saves: { account },
  uses: { read: labelled("read", ["private", "untrusted"]) },
}).run(async ({ call, save }) => {
  save.account("A-1");
  return call.read();
});

export const recall = defineMask({
  ...base,
  name: "recall",
  system: { tenant, account },
  output: v.object({ account: v.string() }),
}).run(({ system }) => system);

export const send = defineMask({
  ...base,
  name: "send",
  uses: { post: labelled("post", ["egress"]) },
}).run(({ call }) => call.post());

export const readTicket = defineMask({
  ...base,
  name: "read_ticket",
  uses: { read: labelled("ticket", ["private", "untrusted"], "ticket 7") },
}).run(({ call }) => call.read());

export const reply = defineMask({
  ...base,
  name: "reply",
  uses: { post: labelled("reply", ["egress"], "ticket 7") },
}).run(({ call }) => call.post());
