import { lookup } from "toolmask";
import * as v from "valibot";
import {
  getAssignees,
  getLabels,
  getMilestones,
  inRepository,
  pages,
  repository,
} from "./upstream.ts";

// A check stays out of the tool list, where this bound would tell the model nothing.
export const Name = v.pipe(
  v.string(),
  v.check((name) => name.length <= 255, "A name has at most 255 characters."),
);
export const ByName = v.optional(v.pipe(Name, v.description("By name")));

const code = { system: repository };
const paged = { id: "id", arguments: inRepository, pages: { ...pages, by: "page" } } as const;

export const findLabels = lookup(getLabels, { ...paged, noun: "label", names: ["name"] }, code);

export const findMilestones = lookup(
  getMilestones,
  { ...paged, noun: "milestone", names: ["title"] },
  code,
);

export const findAssignees = lookup(
  getAssignees,
  { noun: "assignee", id: "login", names: ["login", "full_name"], arguments: inRepository },
  code,
);
