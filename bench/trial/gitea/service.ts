import { join } from "node:path";
import { startGitea } from "../../../test/support/gitea.ts";
import type { Endpoint, Service } from "../service.ts";
import { OWNER, REPO, seed } from "./seed.ts";

const OPERATIONS = [
  "issueListIssues",
  "issueGetIssue",
  "issueCreateIssue",
  "issueGetComments",
  "issueGetRepoComments",
  "issueCreateComment",
  "issueListLabels",
  "issueGetMilestonesList",
];

interface Swagger {
  paths: Record<string, Record<string, Operation>>;
  definitions: Record<string, object>;
}

interface Operation {
  operationId: string;
  summary: string;
  parameters: { name: string; in: string; required?: boolean; schema?: { $ref: string } }[];
}

/** The tools come from the OpenAPI document that this Gitea serves. */
async function readEndpoints(url: string): Promise<Endpoint[]> {
  const text = await (await fetch(`${url}/swagger.v1.json`)).text();
  const { paths, definitions }: Swagger = JSON.parse(text, (key, value) =>
    key.startsWith("x-go-") ? undefined : value,
  );
  return Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods)
      .filter(([, { operationId }]) => OPERATIONS.includes(operationId))
      .map(([method, { operationId, summary, parameters }]) => ({
        name: operationId,
        description: summary,
        method: method.toUpperCase(),
        path,
        properties: Object.fromEntries(
          parameters.map(({ name, in: _in, required: _required, schema, ...rest }) => [
            name,
            schema ? definitions[schema.$ref.split("/").at(-1)!]! : rest,
          ]),
        ),
        required: parameters.filter(({ required }) => required).map(({ name }) => name),
      })),
  );
}

export async function giteaService(): Promise<Service> {
  const gitea = await startGitea();
  try {
    await seed(gitea);
    const token = await gitea.newToken("write:issue,read:repository,read:organization");
    return {
      api: `${gitea.url}/api/v1`,
      authorization: `Bearer ${token}`,
      endpoints: await readEndpoints(gitea.url),
      instructions: `The team's repository has the owner "${OWNER}" and the name "${REPO}".`,
      worker: {
        config: join(import.meta.dirname, "../../../wrangler.toml"),
        name: "gitea",
        vars: { GITEA_URL: gitea.url, GITEA_TOKEN: token, GITEA_OWNER: OWNER, GITEA_REPO: REPO },
      },
      drafts: {
        vars: { GITEA_URL: `${gitea.url}/api/v1`, GITEA_TOKEN: token },
        options: [
          `${gitea.url}/swagger.v1.json`,
          ...OPERATIONS.flatMap((id) => ["--operation", id]),
          ...[`owner=${OWNER}`, `repo=${REPO}`].flatMap((pair) => ["--fix", pair]),
        ],
      },
      close: gitea.close,
    };
  } catch (error) {
    await gitea.close();
    throw error;
  }
}
