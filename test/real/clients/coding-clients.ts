import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { createInterface } from "node:readline";
import { write } from "../../cli/project.ts";

/** Someone at the client, who gets each question that a server asks, and agrees or not. */
export type Person = (question: string) => boolean;

export interface Launch {
  /** From the folder of the installed packages. */
  script: string;
  args: string[];
  env: Record<string, string>;
  prepare?: (home: string) => void;
  /** Talks to the client. Without it, the client gets no input. */
  drive?: (child: ChildProcessWithoutNullStreams) => void;
}

export interface Setting {
  root: string;
  servers: string[];
  modelUrl: string;
  /** Answers a POST of `{ message }` as the person would. Absent when nobody is there. */
  personUrl?: string;
}

const MODEL_KEY = "made-up-key-0123456789";
const PROMPT = "Do the task.";

function claudeCode({ servers, modelUrl, personUrl }: Setting): Launch {
  const settings = {
    enabledMcpjsonServers: servers,
    permissions: { allow: servers.map((name) => `mcp__${name}`) },
    hooks: personUrl && { Elicitation: [{ hooks: [{ type: "http", url: personUrl }] }] },
  };
  return {
    script: "@anthropic-ai/claude-code/cli-wrapper.cjs",
    args: ["--print", PROMPT, "--settings", JSON.stringify(settings)],
    env: {
      ANTHROPIC_API_KEY: MODEL_KEY,
      ANTHROPIC_BASE_URL: modelUrl,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      // The model gets the servers' tools at once, however long they take to connect.
      ENABLE_TOOL_SEARCH: "false",
      MCP_TIMEOUT: "100000",
      MCP_CONNECTION_NONBLOCKING: "false",
      MCP_CONNECT_TIMEOUT_MS: "100000",
    },
  };
}

/** Plays Codex's own interface, which talks to `codex app-server`. */
function driveCodex({ stdin, stdout }: ChildProcessWithoutNullStreams, personUrl: string) {
  const send = (message: object) => stdin.write(`${JSON.stringify(message)}\n`);
  async function answer({ id, method, params, result, error }: any) {
    if (method === "mcpServer/elicitation/request") {
      // Codex first asks on its own account whether the tool may be called.
      if (params._meta?.codex_approval_kind) return send({ id, result: { action: "accept" } });
      const response = await fetch(personUrl, { method: "POST", body: JSON.stringify(params) });
      const { action, content } = (await response.json()).hookSpecificOutput;
      send({ id, result: { action, content } });
    } else if (method === "turn/completed" || error) stdin.end();
    else if (id === "hello") send({ id: "thread", method: "thread/start", params: {} });
    else if (id === "thread") {
      const input = [{ type: "text", text: PROMPT }];
      send({ id: "turn", method: "turn/start", params: { threadId: result.thread.id, input } });
    }
    return undefined;
  }
  createInterface(stdout).on("line", (line) => void answer(JSON.parse(line)));
  send({
    id: "hello",
    method: "initialize",
    params: { clientInfo: { name: "test", version: "1" } },
  });
}

function codex({ root, servers, modelUrl, personUrl }: Setting): Launch {
  // Codex would otherwise give the model whichever servers have started in time.
  const each = servers.map(
    (name) =>
      `[mcp_servers.${name}]\nrequired = true\nstartup_timeout_sec = 100\ndefault_tools_approval_mode = "approve"\n`,
  );
  const config = `model = "scripted"
model_provider = "scripted"
[model_providers.scripted]
name = "scripted"
base_url = "${modelUrl}/v1"
env_key = "MODEL_KEY"
[projects.${JSON.stringify(root)}]
trust_level = "trusted"
${each.join("")}`;
  return {
    script: "@openai/codex/bin/codex.js",
    args: personUrl ? ["app-server"] : ["exec", "--skip-git-repo-check", PROMPT],
    env: { MODEL_KEY },
    prepare: (home) => write(home, { ".codex/config.toml": config }),
    drive: personUrl ? (child) => driveCodex(child, personUrl) : undefined,
  };
}

function gemini({ modelUrl }: Setting): Launch {
  const settings = {
    security: { auth: { selectedType: "gemini-api-key" } },
    privacy: { usageStatisticsEnabled: false },
  };
  return {
    script: "@google/gemini-cli/bundle/gemini.js",
    args: ["--prompt", PROMPT, "--model", "gemini-2.5-flash", "--yolo"],
    env: {
      GEMINI_API_KEY: MODEL_KEY,
      GOOGLE_GEMINI_BASE_URL: modelUrl,
      GEMINI_CLI_TRUST_WORKSPACE: "true",
      GEMINI_CLI_NO_RELAUNCH: "true",
    },
    prepare: (home) => write(home, { ".gemini/settings.json": JSON.stringify(settings) }),
  };
}

/** By their names in `toolmask connect`. Each may call the servers' tools without asking first. */
export const CODING_CLIENTS = { "claude-code": claudeCode, codex, gemini };
