import { defineMask, env, http, serve } from "toolmask";
import { connectedAccount, signIn } from "toolmask/oauth";
import { conversations } from "toolmask/state";
import * as v from "valibot";

export { ConversationObject } from "toolmask/state";

const auth = connectedAccount({
  name: "Drive",
  authorizeUrl: env("AUTHORIZE_URL"),
  tokenUrl: env("TOKEN_URL"),
  clientId: "public",
});
const User = v.object({ user: v.string() });
const drive = http({ name: "drive", baseUrl: env("DRIVE_URL"), labels: [], auth });

const whoAmI = defineMask({
  name: "who_am_i",
  version: "1.0.0",
  description: "Names the user.",
  scopes: ["read"],
  input: v.object({}),
  output: User,
  uses: { me: drive.get("/me", { response: User }) },
}).run(({ call }) => call.me());

export default serve({ name: "drive", masks: [whoAmI], state: conversations(), oauth: signIn() });
