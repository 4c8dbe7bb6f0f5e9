import { html } from "hono/html";
import { Hono } from "hono/tiny";
import type { Context } from "hono";
import type { RegistryContext } from "../shared/registry/context.ts";
import { Refused } from "../shared/registry/records.ts";
import { readText } from "../shared/util/read-text.ts";
import { agentPage, agentsPage } from "./agents.ts";
import { graphPage } from "./graph.ts";
import { heading } from "./parts.ts";
import { decide, revisionPage } from "./revision.ts";
import { comparePage, toolPage } from "./tool.ts";
import { searchTools, toolsPage } from "./tools.ts";
import { addTool, previewToolset, publish, toolsetPage } from "./toolset.ts";
import { tryCall } from "./try.ts";
import { previewVariant, saveVariant, variantPage } from "./variant.ts";
import type { Answer, Html, PageRequest } from "./view.ts";

const MAX_FORM = 2 * 1024 * 1024;

type View = (pageRequest: PageRequest) => Promise<Answer>;

function framed({ source }: RegistryContext, path: string, page: Html): Html {
  const here = path.split("/")[4]?.replace("toolset", "agents");
  const link = (name: string): Html => {
    const to = name.toLowerCase();
    return html`<a href="#/${to}" aria-current="${to === here ? "page" : "false"}">${name}</a>`;
  };
  return html`<header class="top">
      <span class="brand"><img src="icon.svg" alt="" />toolmask</span>
      <nav aria-label="Sections">${["Agents", "Tools", "Graph"].map(link)}</nav>
      <form class="row">
        <span class="hint">${source.caller.id}</span><button>Sign out</button>
      </form>
    </header>
    <main>${page}</main>`;
}

const show =
  (view: View) =>
  async ({ env: context, req }: Context<{ Bindings: RegistryContext }>): Promise<Response> => {
    const posted = req.method === "POST";
    const text = posted ? await readText(req.raw, MAX_FORM) : new URL(req.url).search;
    if (text === undefined) throw new Refused(400, `The form is over ${MAX_FORM} bytes.`);
    const pageRequest = { context, params: req.param(), form: new URLSearchParams(text) };
    const { page, part, ...rest } = await view(pageRequest).catch((error: unknown): Answer => {
      // A refused form stays on the screen as it was typed.
      if (posted || !(error instanceof Refused)) throw error;
      return {
        page: heading(error.status === 404 ? "Not found" : "That did not work", error.message),
      };
    });
    const reply = {
      ...rest,
      page: page && String(await framed(context, req.path, page)),
      part: part && String(await part),
    };
    return Response.json(reply, { headers: { "cache-control": "no-store" } });
  };

/** The workbench's pages, as HTML in JSON. They stand behind the API's gate. */
export const pages = new Hono<{ Bindings: RegistryContext }>()
  .basePath("/registry/api/pages")
  .get("/agents", show(agentsPage))
  .get("/agents/:agent", show(agentPage))
  .get("/agents/:agent/:number{[0-9]+}", show(revisionPage))
  .post("/agents/:agent/:number/:action", show(decide))
  .get("/toolset", show(toolsetPage))
  .post("/toolset", show(publish))
  .post("/toolset/add", show(addTool))
  .post("/toolset/preview", show(previewToolset))
  .get("/tools", show(toolsPage))
  .post("/tools", show(searchTools))
  .get("/tools/:ref", show(toolPage))
  .get("/tools/:ref/compare", show(comparePage))
  .get("/tools/:ref/edit", show(variantPage))
  .post("/tools/:ref/edit", show(saveVariant))
  .post("/tools/:ref/preview", show(previewVariant))
  .post("/tools/:ref/try", show(tryCall))
  .get("/graph", show(graphPage))
  .all(
    "*",
    show(() => Promise.reject(new Refused(404, "There is no such page."))),
  )
  .onError((error) => {
    throw error;
  });
