import type { Hono } from "hono/tiny";
import type { Caller } from "../mask/types.ts";
import type { Arrival, ServerConfig } from "../server/config.ts";
import { refusal } from "../server/refusal.ts";
import type { Bindings, Gate } from "../server/serve.ts";
import { readText } from "../util/read-text.ts";
import { pageResponse } from "./page-response.ts";
import type { Section } from "./section.ts";
import { pageFile } from "./shell.ts";
import { answerView, refuseVisit } from "./view.ts";

const MAX_FORM_BYTES = 2048;

/** How the page gets a token of its own, as an OAuth client with PKCE. */
export interface PageSignIn {
  isOn(at: Arrival): boolean;
  /** Whether the caller came with a token that a person gave to an app, which is not that person. */
  isApp(caller: Caller): boolean;
  /** The URL at which the person signs in. */
  start(at: Arrival, challenge: string, state: string, workbench: boolean): Promise<string>;
  /** The token for a code, or `null` if the code is not good. */
  finish(at: Arrival, code: string, verifier: string): Promise<string | null>;
}

export interface PageParts {
  sections: readonly Section[];
  signIn?: PageSignIn;
}

export function addPage(
  parts: readonly PageParts[],
  config: ServerConfig,
  app: Hono<Bindings>,
  gate: Gate,
): void {
  const sections = parts.flatMap((part) => part.sections);
  const signIn = parts.find((part) => part.signIn)?.signIn;

  app.on("GET", ["/account", "/account/", "/account/:name"], (c) => {
    // The page's addresses are relative, so it needs the last slash.
    if (c.req.path === "/account") return c.redirect("account/");
    const redirects = signIn?.isOn({ config, request: c.req.raw, env: c.env }) ?? false;
    return pageFile(c.req.param("name") ?? "", redirects);
  });
  // The page calls this from the Worker's own origin. It sends the key itself, and has no cookie.
  app.on(["GET", "POST"], "/account/:ref/view", (c) =>
    gate(async (request, source) => {
      const ref = c.req.param("ref").replace(/^all$/, "");
      const query = new URL(request.url).searchParams;
      const visit = { config, source, request, ref, query };
      return signIn?.isApp(source.caller)
        ? refuseVisit(
            visit,
            "That is an app's token, which does not open this page. Press Sign in.",
          )
        : answerView(sections, visit);
    }, true)(c),
  );
  if (!signIn) return;
  // The workbench asks this before it offers the button.
  app.get("/account/sign-in/offered", ({ req, env }) =>
    Response.json(signIn.isOn({ config, request: req.raw, env })),
  );
  app.post("/account/sign-in/:step", async ({ req, env }) => {
    const form = new URLSearchParams(await readText(req.raw, MAX_FORM_BYTES));
    const field = (name: string): string => form.get(name) ?? "";
    const at = { config, request: req.raw, env };
    const answer = await (req.param("step") === "start"
      ? signIn.start(at, field("challenge"), field("state"), form.has("workbench"))
      : signIn.finish(at, field("code"), field("verifier")));
    return answer
      ? pageResponse("text/plain", answer)
      : refusal(400, "The sign-in has expired. Try again.");
  });
}
