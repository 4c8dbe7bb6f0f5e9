import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { CLIENT_FORMATS, KEY } from "../../../shared/util/client-formats.ts";
import type { JsonFormat } from "../../../shared/util/client-formats.ts";
import { GATEWAY } from "../api.ts";
import { notice } from "../navigation.ts";
import { Select } from "../ui/field.tsx";
import { Code, Folded } from "../ui/parts.tsx";

type Write = (agent: string, url: string) => [file: string, text: string];

function asJson({ file, list, typed, urlKey, variable }: JsonFormat): Write {
  const headers = { authorization: `Bearer ${variable(KEY)}` };
  return (agent, url) => {
    const entry = { ...(typed && { type: "http" }), [urlKey]: url, headers };
    return [file, JSON.stringify({ [list]: { [agent]: entry } }, null, 2)];
  };
}

const CLIENTS: Record<string, Write> = {
  "Claude Code": asJson(CLIENT_FORMATS["claude-code"]),
  Codex: (agent, url) => [
    `~/${CLIENT_FORMATS.codex.file}`,
    `[${CLIENT_FORMATS.codex.list}.${agent}]\nurl = "${url}"\nbearer_token_env_var = "${KEY}"`,
  ],
  Cursor: asJson(CLIENT_FORMATS.cursor),
  "Gemini CLI": asJson(CLIENT_FORMATS.gemini),
  "VS Code": asJson(CLIENT_FORMATS.vscode),
};

function Copy({ what, text }: { what: string; text: string }): VNode {
  const copy = (): void =>
    void navigator.clipboard.writeText(text).then(
      () => (notice.value = `The ${what} is copied.`),
      () =>
        (notice.value = `The browser did not allow it. Select the ${what}, and copy it by hand.`),
    );
  return <button onClick={copy}>Copy {what}</button>;
}

export function Connect({ agent }: { agent: string }): VNode {
  const [client, setClient] = useState("Claude Code");
  const url = `${GATEWAY}agents/${agent}/mcp`;
  const [file, text] = CLIENTS[client]!(agent, url);
  return (
    <section class="card" aria-label="Connect">
      <div class="url">
        <h2>MCP URL</h2>
        <code>{url}</code>
        <Copy what="URL" text={url} />
      </div>
      <Folded summary="Configuration for a client">
        <div class="stack">
          <div class="row">
            <Select
              label="Client"
              value={client}
              onChange={setClient}
              options={Object.keys(CLIENTS)}
            />
            <Copy what="configuration" text={text} />
          </div>
          <Code value={text} />
          <p class="hint">
            Add it to <code>{file}</code>, and put a caller's key in the environment variable{" "}
            <code>{KEY}</code>.
          </p>
        </div>
      </Folded>
    </section>
  );
}
