/**
 * The checks that may fail or warn, under the feature that toolmask does not offer. An entry is
 * `scenario` or `scenario:check`, and `*` stands for any text.
 */
export const NOT_OFFERED = {
  resources: ["resources-*", "sep-2164-resource-not-found", "caching:sep-2549-resources-*"],
  prompts: ["prompts-*", "caching:sep-2549-prompts-*", "input-required-result-non-tool-request"],
  "completion, which is for prompts and resources": ["completion-complete"],
  "logging to the client": ["logging-set-level", "tools-call-with-logging"],
  "sampling and roots": [
    "tools-call-sampling",
    "input-required-result-basic-sampling",
    "input-required-result-basic-list-roots",
    "input-required-result-capability-check",
    "input-required-result-multiple-input-requests",
  ],
  "a tool that requires a capability: a client that cannot ask gets a link": [
    "server-stateless:sep-2575-server-rejects-undeclared-capability",
    "server-stateless:sep-2575-missing-capability-http-400",
  ],
  "forms other than one approval": [
    "tools-call-elicitation",
    "elicitation-sep*",
    "input-required-result-basic-elicitation:sep-2322-elicitation-incomplete",
    "input-required-result-multi-round",
    // It answers a question that was never put, with no request state.
    "input-required-result-ignore-extra-params",
  ],
  "schemas served word for word: they are compacted, and the pinned one is enforced": [
    "json-schema-2020-12:json-schema-2020-12-$*",
    "json-schema-2020-12:sep-2106-*",
  ],
  "arguments mirrored in headers (x-mcp-header)": ["http-custom-header-server-validation"],
  "tasks, in a Worker without long runs (test/runs/suite.test.ts has one with)": ["tasks-*"],
};
