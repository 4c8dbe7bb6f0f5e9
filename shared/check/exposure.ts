import type { Tool } from "../mask/tool.ts";
import type { Mask } from "../mask/types.ts";
import { formsOf } from "../schema/walk.ts";
import { found } from "./finding.ts";
import type { Finding } from "./finding.ts";
import type { Argument, Place } from "./places.ts";
import { keyWords, snakeCase } from "./words.ts";

const SECRET =
  /(^|_)(password|passwd|passphrase|secret|credentials?|apikey|authorization|jwt|(api|access|private|secret)_key|(api|access|auth|bearer|refresh|session|private|bot)_token)$|^(token|cookie)$/;
// A bare `token` is often a cursor, or a word of a text.
const NO_SECRET = /pag(e|ing|ination)|cursor|continu|symbol|ticker/i;
const ACTOR =
  /^(x_)?(tenant|sudo|impersonate|on_behalf_of|(acting|as|current)_user|caller)(_(id|name|slug|user))?$/;
const OWNER = /^(user|customer|account|org|organi[sz]ation|workspace)_id$/;

const SYSTEM_FIX =
  "Take it from the request with systemArg(), in `system` or a spec's `{ system }`.";

function exposure(tool: Tool, place: Place, supplied: Set<string>): Finding | undefined {
  const { path, schema } = place;
  const forms = formsOf(schema, tool.inputSchema);
  if (forms.some((form) => form.enum ?? ("const" in form || form.type === "boolean")))
    return undefined;
  const name = snakeCase(path.split(".").at(-1)!);
  if (SECRET.test(name) && !(name === "token" && NO_SECRET.test(schema.description ?? ""))) {
    return found(
      "secret",
      `${path} looks like a secret, which would pass through the model and its logs.`,
      'Give it to the upstream with secret(), and remove the argument. In narrow(), fill it with `{ system: "key" }`, and pass `{ system: { key: secret("NAME") } }` after the spec.',
    );
  }
  if (ACTOR.test(name)) {
    const message = `${path} lets the model choose whom the call acts for.`;
    return found("identity", message, SYSTEM_FIX);
  }
  const noun = name.replace(/_id$/, "");
  // In get_user, user_id is what is looked up. A nested one is data, such as a mention.
  const owns = OWNER.test(name) && !keyWords(tool.name).has(noun);
  if (path.includes(".") || !(owns || supplied.has(noun))) return undefined;
  const message = `${path} may say whose data this is, and the model can set it to anyone's.`;
  return found("identity", message, SYSTEM_FIX, { level: "warning" });
}

/** Arguments that the system should supply. `masks` are all those served beside the tool. */
export function exposureFindings(tool: Tool, all: Argument[], masks: readonly Mask[]): Finding[] {
  const supplied = new Set(
    masks.flatMap((mask) =>
      mask.systemArgs.flatMap(([, { identity, claim }]) =>
        identity && claim ? snakeCase(claim) : [],
      ),
    ),
  );
  const guards = masks.find(({ name }) => name === tool.name)?.guards ?? [];
  const held = guards.flatMap(({ reads }) => (reads?.system.length ? reads.argument : []));
  return all.flatMap(({ path, places }) =>
    places
      .filter((place, at) => place.path !== places[at - 1]?.path && !held.includes(place.path))
      .flatMap((place) => exposure(tool, place, supplied) ?? [])
      .slice(0, 1)
      .map((one) => ({ ...one, argument: path })),
  );
}
