import { callMask, fn, lookup } from "toolmask";
import * as v from "valibot";
import { expect, test } from "vitest";

const PEOPLE = [
  { id: 1, login: "ann", name: "Ann Lee" },
  { id: 2, login: "Bob", name: "Sam Roe" },
  null,
  { id: 3, login: "BOB", name: "sam roe" },
  { id: 4, login: "twin", name: "" },
  { id: 5, login: "twin" },
  { id: 6, login: "émile", name: "ann" },
];

function people(spec: object = {}, rows: unknown[] = PEOPLE) {
  const pages: number[] = [];
  const source = fn({
    name: "people",
    effect: "read",
    labels: [],
    input: v.object({ page: v.number() }),
    run: ({ page }) => (pages.push(page), rows.slice(page * 2 - 2, page * 2)),
  });
  const mask = lookup(source, {
    noun: "person",
    id: "id",
    names: ["login", "name"],
    pages: { by: "page", argument: "page" },
    ...spec,
  });
  return { pages, find: async (...names: string[]) => (await callMask(mask, { names })).ids };
}

test("finds names on any page and in any case, and gives each id once", async () => {
  expect(await people().find("ÉMILE", " ann lee", "Ann Lee")).toEqual([6, 1]);
});

test("the first name in its own case wins", async () => {
  expect(await people().find("BOB", "Bob", "ann")).toEqual([3, 2, 1]);
});

test("a second name does not become the first where that is empty", async () => {
  const rows = ["", "akim"].map((login, id) => ({ id, login, name: "Alex Kim" }));
  await expect(people({}, rows).find("Alex Kim")).rejects.toThrow("More than one");
});

test.each(["Sprint", "S".repeat(120)])("each form offered for %s finds its row", async (login) => {
  const rows = [login, login, `${login.slice(0, 50)} #0`].map((name, id) => ({ id, login: name }));
  const { find } = people({}, rows);
  const message = await find(login).catch((error: Error) => error.message);
  const offered = JSON.parse(`[${/these: (.*)\./.exec(message as string)![1]}]`);
  expect(await find(...offered, rows[2]!.login)).toEqual([0, 1, 2]);
});

test("reads nothing for no names", async () => {
  const { find, pages } = people();
  expect([await find(), pages]).toEqual([[], []]);
});

test.each([
  ["bob", ["Bob #2", "BOB #3"], [2, 3]],
  ["Sam Roe", ["Bob #2", "BOB #3"], [2, 3]],
  ["twin", ["twin #4", "twin #5"], [4, 5]],
])("%s is ambiguous, and what is offered in its place is not", async (name, offered, ids) => {
  const { find } = people();
  await expect(find(name)).rejects.toThrow(`Pass one of these: "${offered.join('", "')}".`);
  expect(await find(...offered)).toEqual(ids);
});

test("a miss lists the nearest names, and an id is no name", async () => {
  await expect(people().find("ann", "twinn")).rejects.toThrow(
    'There is no person named "twinn". The nearest are "twin", ',
  );
  await expect(people().find("1")).rejects.toThrow('no person named "1"');
  await expect(people({}, []).find("ann")).rejects.toThrow("There are none at all.");
});

test("refuses to choose while pages are unread", async () => {
  await expect(people({ limits: { pages: 2 } }).find("ann")).rejects.toThrow(
    "Not every person could be read: the limit is 2 pages.",
  );
});

test("a wrong spec is named as the cause", async () => {
  expect(() => people({ names: [] })).toThrow("`names` are required");
  expect(() => people({ arguments: { team: { system: "team" } } })).toThrow(
    'no system argument "team"',
  );
  await expect(people({ id: "uid" }).find("ann")).rejects.toMatchObject({
    facts: { detail: expect.stringContaining('an id at "uid"') },
  });
});
