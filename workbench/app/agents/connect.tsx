import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { GATEWAY } from "../api.ts";
import { notice } from "../navigation.ts";
import { Select } from "../ui/field.tsx";
import { Code, Folded } from "../ui/parts.tsx";

const KEY = "TOOLMASK_KEY";

const asJson = (table: string, agent: string, entry: object, variable: string): string =>
  JSON.stringify(
    { [table]: { [agent]: { ...entry, headers: { authorization: `Bearer \${${variable}}` } } } },
    null,
    2,
  );

const CLIENTS: Record<string, (agent: string, url: string) => [file: string, text: string]> = {
  "Claude Code": (agent, url) => [
    ".mcp.json",
    asJson("mcpServers", agent, { type: "http", url }, KEY),
  ],
  Codex: (agent, url) => [
    "~/.codex/config.toml",
    `[mcp_servers.${agent}]\nurl = "${url}"\nbearer_token_env_var = "${KEY}"`,
  ],
  Cursor: (agent, url) => [".cursor/mcp.json", asJson("mcpServers", agent, { url }, `env:${KEY}`)],
  "Gemini CLI": (agent, httpUrl) => [
    ".gemini/settings.json",
    asJson("mcpServers", agent, { httpUrl }, KEY),
  ],
  "VS Code": (agent, url) => [
    ".vscode/mcp.json",
    asJson("servers", agent, { type: "http", url }, `env:${KEY}`),
  ],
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
