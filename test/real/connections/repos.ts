import { defineMask, env, http, secret, serve } from "toolmask";
import { connectedAccount } from "toolmask/oauth";
import { conversations } from "toolmask/state";
import * as v from "valibot";

export { ConversationObject } from "toolmask/state";

const gitea = http({
  name: "gitea",
  baseUrl: env("GITEA_API"),
  labels: ["private"],
  timeoutMs: 60_000,
  auth: connectedAccount({
    name: "Gitea",
    authorizeUrl: env("GITEA_AUTHORIZE_URL"),
    tokenUrl: env("GITEA_TOKEN_URL"),
    clientId: env("GITEA_CLIENT_ID"),
    clientSecret: secret("GITEA_CLIENT_SECRET"),
  }),
});

const Found = v.object({ data: v.array(v.object({ full_name: v.string() })) });
const base = { version: "1.0.0", input: v.object({}) };

const listRepos = defineMask({
  ...base,
  name: "list_repos",
  description: "Lists the repositories that the user can see.",
  output: v.object({ repos: v.array(v.string()) }),
  uses: {
    search: gitea.get("/repos/search", { response: Found, upstreamScopes: ["read:repository"] }),
  },
}).run(async ({ call }) => ({ repos: (await call.search()).data.map((repo) => repo.full_name) }));

const User = v.object({ login: v.string() });
const whoami = defineMask({
  ...base,
  name: "whoami",
  description: "Names the user.",
  output: User,
  uses: { user: gitea.get("/user", { response: User, upstreamScopes: ["read:user"] }) },
}).run(({ call }) => call.user());

export default serve({ masks: [listRepos, whoami], state: conversations() });
