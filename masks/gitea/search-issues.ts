import { defineMask, table } from "toolmask";
import * as v from "valibot";
import { ByName, findAssignees } from "./names.ts";
import { bestPassages } from "./passages.ts";
import { narrowedPage, PAGE } from "./search-pages.ts";
import type { ReadPage } from "./search-pages.ts";
import { findIssues, getComments, NO_REPOSITORY, repository } from "./upstream.ts";

const MAX_QUOTES = 3;

export const searchIssues = defineMask({
  name: "search_issues",
  version: "1.2.0",
  description: "Quotes every match of a phrase in issues and comments, with who wrote it.",
  input: v.object({
    text: v.pipe(v.string(), v.trim(), v.nonEmpty("Give a word."), v.maxLength(200)),
    state: v.optional(v.picklist(["open", "closed", "all"]), "all"),
    assignee: ByName,
    label: ByName,
    milestone: ByName,
    page: v.optional(v.pipe(v.number(), v.integer(), v.minValue(1))),
  }),
  system: repository,
  output: v.object({
    matches: v.array(
      v.object({
        number: v.number(),
        title: v.string(),
        state: v.string(),
        place: v.string(),
        text: v.string(),
      }),
    ),
    issues: v.number(),
  }),
  render: ({ matches, issues }) => `${table(matches)}\nissues: ${issues}`,
  uses: { findAssignees, findIssues, getComments },
  errors: { findIssues: { 404: NO_REPOSITORY } },
}).run(async ({ input, system, call, note }) => {
  const { text: words, state, label, milestone, page = 1 } = input;
  const { ids } = await call.findAssignees({ names: input.assignee ? [input.assignee] : [] });
  const assignee = ids[0]?.toString();
  const read: ReadPage = async (at, limit) => {
    const query = { q: words, state, page: at, limit };
    const { body, headers } = await call.findIssues({ path: system, query });
    const more = !!headers.link?.includes('rel="next"');
    return { found: body, more, total: Number(headers["x-total-count"]) };
  };
  const { found, more, total } = await (assignee || label || milestone
    ? narrowedPage(read, { assignee, label, milestone }, page, note)
    : read(page, PAGE));
  const matches = await Promise.all(
    found.map(async ({ number, title, state: status, body, comments: count }) => {
      const path = { ...system, number };
      const comments = count > 0 ? await call.getComments({ path }) : [];
      const passages = [
        { place: "title", text: title },
        { place: "text", text: body },
        ...comments.map((one, at) => ({
          place: `comment ${at + 1} of ${comments.length} by ${one.user?.login}`,
          text: one.body,
        })),
      ];
      const best = bestPassages(passages, words);
      // An issue's text mostly repeats its title.
      const quoted = best.filter(({ place }) => place !== "text" || best[0]!.place !== "title");
      if (quoted.length > MAX_QUOTES)
        note(`#${number} has ${quoted.length} matches. read_issue shows them all.`);
      // Gitea also finds an issue by its number, or by another form of a word.
      const [first = { place: "", text: "" }, ...others] = quoted.slice(0, MAX_QUOTES);
      return [first, ...others].map(({ place, text }) => ({
        number,
        title,
        state: status,
        place,
        text: place === "title" ? "" : text,
      }));
    }),
  );
  if (found.length === 0 && words.includes(" "))
    note("The words may have been sought as one phrase. Try the rarest one alone.");
  if (more) note(`There are more on page ${page + 1}.`);
  return { matches: matches.flat(), issues: total };
});
