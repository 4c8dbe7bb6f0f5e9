import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import type { Gitea } from "../../../test/support/gitea.ts";
import { seeded } from "../random.ts";
import {
  CLOSINGS,
  COMMENTS,
  DETAILS,
  FEATURES,
  MILESTONES,
  PROBLEMS,
  REPORTERS,
  TEAM,
} from "./content.ts";

export const OWNER = "innkeep";
export const REPO = "bookings";
const PATH = `/repos/${OWNER}/${REPO}`;
const ISSUES = 120;
const HOUR = 3600;
const START = Date.parse("2026-06-01T08:00:00Z") / 1000;

/** Makes the people, the repository and its labels and milestones. Returns the labels' ids. */
async function seedRepository({ api }: Gitea): Promise<Map<string, number>> {
  await api("POST", "/orgs", { username: OWNER });
  await api("POST", `/orgs/${OWNER}/repos`, { name: REPO, private: true });
  for (const [username, full_name] of Object.entries({ ...TEAM, ...REPORTERS })) {
    const account = { username, full_name, email: `${username}@example.com` };
    await api("POST", "/admin/users", {
      ...account,
      password: randomUUID(),
      must_change_password: false,
    });
    await api("PUT", `${PATH}/collaborators/${username}`, { permission: "write" });
  }
  for (const milestone of MILESTONES) await api("POST", `${PATH}/milestones`, milestone);
  const names = [...PROBLEMS.map(([kind]) => kind), ...FEATURES.map(([, area]) => area), "urgent"];
  const labels = new Map<string, number>();
  for (const name of new Set(names))
    labels.set(name, (await api("POST", `${PATH}/labels`, { name, color: "#5b7fa6" })).id);
  return labels;
}

export async function seed(gitea: Gitea): Promise<void> {
  const labels = await seedRepository(gitea);
  const { below, chance, pick, sample } = seeded(20_260_601);
  const team = Object.keys(TEAM);
  const people = [...team, ...Object.keys(REPORTERS)];
  const topics = FEATURES.flatMap((feature) => PROBLEMS.map((problem) => ({ feature, problem })));
  // The API dates everything today, so the dates are set in the database afterwards.
  const dates: string[] = [];

  for (const [index, { feature, problem }] of sample(topics, ISSUES).entries()) {
    const [kind, title, opening] = problem;
    const closed = chance(index < ISSUES / 2 ? 0.55 : 0.2);
    const milestone = closed && index < ISSUES / 2 ? 1 : pick([2, 2, 3]);
    const names = [kind, feature[1], ...(chance(0.15) ? ["urgent"] : [])];
    const issue = await gitea.api("POST", `${PATH}/issues?sudo=${pick(people)}`, {
      title: title.replace("%", feature[0]),
      body: [opening.replaceAll("%", feature[0]), ...sample(DETAILS, 1 + below(3))].join("\n\n"),
      labels: chance(0.93) ? names.map((name) => labels.get(name)) : [],
      assignees: sample(team, pick([0, 0, 1, 1, 1, 1, 2])),
      milestone: chance(0.7) ? milestone : undefined,
      closed,
    });
    const created = START + (index * 41 + below(30)) * HOUR;
    let updated = created;
    const talk = sample(COMMENTS, chance(0.08) ? 5 + below(7) : pick([0, 0, 0, 1, 1, 2, 3]));
    for (const body of closed ? [...talk, pick(CLOSINGS)] : talk) {
      const comments = `${PATH}/issues/${issue.number}/comments?sudo=${pick(people)}`;
      const { id } = await gitea.api("POST", comments, { body });
      updated += (1 + below(30)) * HOUR;
      dates.push(
        `UPDATE comment SET created_unix = ${updated}, updated_unix = ${updated} WHERE id = ${id}`,
      );
    }
    dates.push(
      `UPDATE issue SET created_unix = ${created}, updated_unix = ${updated}, closed_unix = ${closed ? updated : 0} WHERE id = ${issue.id}`,
    );
  }
  const database = new DatabaseSync(join(gitea.home, "gitea.db"), { timeout: 30_000 });
  database.exec(`BEGIN IMMEDIATE; ${dates.join(";")}; COMMIT`);
  database.close();
}
