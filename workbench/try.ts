import { html } from "hono/html";
import { resultText } from "../shared/mask/result.ts";
import type { ToolResult } from "../shared/mask/result.ts";
import type { Mask } from "../shared/mask/types.ts";
import { CONVERSATION_HEADER } from "../shared/policy/conversation.ts";
import type { RegistryContext } from "../shared/registry/context.ts";
import { findVersion } from "../shared/registry/versions.ts";
import { countTokens } from "../shared/util/count-tokens.ts";
import { parseJson } from "../shared/util/json.ts";
import { argumentsIn, typedValue } from "./fields.ts";
import { code, count, input, RESULT, tokens } from "./parts.ts";
import { ask, textIn } from "./view.ts";
import type { Answer, Html, Listed, PageRequest } from "./view.ts";

const MAX_RAW = 40_000;

export function tryForm(
  { source: { caller }, config }: RegistryContext,
  { ref, contract }: Listed,
  mask: Mask,
): Html {
  const headers = new Set(
    mask.systemArgs.flatMap(([, { header, identity }]) =>
      header && (caller.host || !identity) ? header : [],
    ),
  );
  return html`<form class="stack" data-post="tools/${ref}/try">
    <div class="row">
      ${argumentsIn(contract.tool).map(({ path, type, required }) => input(path, `argument:${path}`, "", required ? type : `${type}, optional`))}
      ${[...headers].map((header) => input(`Header ${header}`, `header:${header}`, "", "Set by the host"))}
      ${config.state && caller.host && input("Conversation", `header:${CONVERSATION_HEADER}`, `try-${crypto.randomUUID().slice(0, 8)}`)}
      <button>Call</button>
    </div>
    <p class="hint">It runs for real, as ${caller.id}.</p>
    ${RESULT}
  </form>`;
}

function shown(title: string, text: string, more?: unknown): Html {
  const data = text.length > MAX_RAW ? undefined : parseJson(text);
  // Parsing would round a long number.
  const laidOut = JSON.stringify(data) === text ? data : text.slice(0, MAX_RAW);
  return html`<div class="stack">
    <header>
      <h3>${title}</h3>
      ${tokens(countTokens(text))}
    </header>
    ${code(laidOut)}
    ${text.length > MAX_RAW && html`<p class="hint">Cut to ${count(MAX_RAW, "character")}.</p>`}
    ${more}
  </div>`;
}

export async function tryCall({ context, params, form }: PageRequest): Promise<Answer> {
  const { ref, contract } = await findVersion(context, params.ref!);
  const given = argumentsIn(contract.tool).flatMap((field) => {
    const text = form.get(`argument:${field.path}`);
    return text ? [[field.path, typedValue(text, field)] as const] : [];
  });
  const write = form.has("write");
  if (contract.effect === "write" && !write) {
    const part = html`<p class="note warning">
        ${contract.tool.name} changes real data. Run it with the values above?
      </p>
      <button class="danger" name="write" value="yes">Yes, run it</button>`;
    return { part };
  }
  const headers = { get: (name: string): string | null => textIn(form, `header:${name}`) || null };
  const { result } = await ask<{ result: ToolResult }>(
    { ...context, source: { ...context.source, headers } },
    ["try"],
    { tool: ref, arguments: Object.fromEntries(given), write },
  );
  if (result.isError) return { part: html`<p class="note error">${resultText(result)}</p>` };
  // Only a local host gets these.
  const raw = context.source.raw && (result._meta?.["toolmask/raw"] as string[]);
  const others = result.content.filter(({ type }) => type !== "text").map(({ type }) => type);
  const more = others.length > 0 && html`<p class="hint">Also: ${others.join(", ")}.</p>`;
  const part = html`<div class="pair">
    ${raw?.length ? shown("Raw response", raw.join("\n")) : ""}
    ${shown("What the model gets", resultText(result), more)}
  </div>`;
  return { part };
}
