// Checked by `tsc` alone: each @ts-expect-error fails the check if its line compiles.
import { callMask, collection, defaultFields, defineMask, narrow } from "toolmask";
import * as v from "valibot";
import { expectTypeOf } from "vitest";

const User = v.object({ login: v.string(), email: v.string() });
const Issue = v.object({
  id: v.number(),
  user: v.nullable(User),
  tags: v.array(v.object({ name: v.string() })),
});
const common = {
  name: "list",
  version: "1.0.0",
  description: "Issues.",
  input: v.object({}),
  output: v.object({ repo: v.string(), issues: v.array(Issue) }),
};

const list = defineMask({
  ...common,
  show: defaultFields("issues.id", "issues.user.login"),
  render: ({ repo, issues }) => {
    expectTypeOf(repo).toEqualTypeOf<string | undefined>();
    expectTypeOf(issues[0]!.id).toEqualTypeOf<number>();
    expectTypeOf(issues[0]!.user).toEqualTypeOf<{ login: string; email?: string } | null>();
    return "";
  },
}).run(() => ({ repo: "shop", issues: [] }));
expectTypeOf((await callMask(list, {})).repo).toEqualTypeOf<string>();

// @ts-expect-error
defineMask({ ...common, show: defaultFields("repo", "issues.di") });
// @ts-expect-error
narrow(list, { show: ["issues.di"] });
// @ts-expect-error
narrow(list, { rename: { "issues.di": "issues.number" } });

const flat = narrow(list, {
  pick: ["issues.id", "issues.user.login", "issues.tags"],
  rename: {
    issues: "tickets",
    "issues.user.login": "issues.author",
    "issues.tags.name": "issues.tags",
  },
  constants: { source: "git", "issues.open": true },
  show: ["tickets.author"],
});
const { note: _, ...output } = await callMask(flat, {});
expectTypeOf(output).toEqualTypeOf<{
  tickets: { id: number; author?: string; tags: string[]; open: true }[];
  source: "git";
}>();

const rows = { name: "rows", description: "Rows.", columns: { id: "integer" } } as const;
collection(list, { ...rows, show: ["id"], key: "id" });
collection(list, { ...rows, show: [] as string[] });
// @ts-expect-error
collection(list, { ...rows, show: ["id", "di"] });
// @ts-expect-error
collection(list, { ...rows, key: "di" });
