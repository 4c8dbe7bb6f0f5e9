import { useRoute } from "preact-iso/router";
import type { VNode } from "preact";
import { nameProblem } from "../agents/agent-name.ts";
import { loadCatalog } from "../agents/catalog.ts";
import { answer, api, ApiError, at } from "../api.ts";
import { useLoad } from "../hooks.ts";
import { Loaded } from "../ui/parts.tsx";
import { formOf } from "./form.ts";
import type { Form } from "./form.ts";
import { ToolsetEditor } from "./toolset-editor.tsx";
import type { Start } from "./toolset-editor.tsx";

const routes = api.agents[":agent"];

/** Makes the changes of a stale or rejected revision again, on top of the newest. */
async function redone(agent: string, number: string): Promise<Form> {
  const {
    toolset,
    parent: base,
    note,
  } = await answer(routes[":number"].$get(at({ agent, number })));
  return formOf(
    await answer(routes.merge.$post({ ...at({ agent }), json: { toolset, base } })),
    note,
  );
}

async function loadStart({ agent = "", redo, use }: Record<string, string>): Promise<Start> {
  const problem = nameProblem(agent);
  if (problem) throw new ApiError(400, problem);
  const [catalog, head] = await Promise.all([
    loadCatalog(),
    answer(routes.head.$get(at({ agent }))),
  ]);
  if (use && !catalog.has(use)) throw new ApiError(404, `There is no version ${use}.`);
  return { agent, redo, catalog, head, initial: redo ? await redone(agent, redo) : formOf(head) };
}

export function ToolsetPage(): VNode {
  const { query } = useRoute();
  const loading = useLoad(() => loadStart(query), [query.agent, query.redo]);
  return (
    <Loaded from={loading.busy ? { ...loading, value: undefined } : loading} page>
      {(start) => <ToolsetEditor {...start} />}
    </Loaded>
  );
}
