import { lookup } from "toolmask";
import {
  getAssignees,
  getLabels,
  getMilestones,
  inRepository,
  pages,
  repository,
} from "./upstream.ts";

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
