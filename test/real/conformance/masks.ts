import { defineMask, env, fail, fn, narrow, secret } from "toolmask";
import type { Content } from "toolmask";
import { mcp } from "toolmask/mcp";
import * as v from "valibot";
import { lock } from "./lock.ts";

const common = {
  version: "1.0.0",
  description: "A fixture of the conformance suite.",
  input: v.object({}),
  output: v.object({}),
};

const text = { type: "text", text: "This is a simple text response for testing." } as const;
// One pixel, and a WAV header with no samples.
const image = {
  type: "image",
  mimeType: "image/png",
  data: "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==",
} as const;
const audio = {
  type: "audio",
  mimeType: "audio/wav",
  data: "UklGRiQAAABXQVZFZm10IBAAAAABAAEAQB8AAIA+AAACABAAZGF0YQAAAAA=",
} as const;
const resource = {
  type: "resource",
  resource: { uri: "test://embedded-resource", mimeType: "text/plain", text: "Embedded text." },
} as const;

const showing = (name: string, ...content: Content[]) =>
  defineMask({ ...common, name, render: () => content }).run(() => ({}));

const asking = (name: string) => defineMask({ ...common, name, confirm: "Go on?" }).run(() => ({}));

const work = fn({
  name: "work",
  effect: "read",
  labels: [],
  env: { key: secret("HOST_KEY") },
  progress: true,
  run: async (_: null, { env: { key }, progress }) => {
    for (const done of [0, 50, 100]) {
      progress({ progress: done, total: 100, message: `Working with ${key}` });
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
    return {};
  },
});

const pinned = mcp({ name: "pinned", url: env("PINNED_URL"), labels: [], lock });

export const masks = [
  showing("test_simple_text", text),
  showing("test_image_content", image),
  showing("test_audio_content", audio),
  showing("test_embedded_resource", resource),
  showing("test_multiple_content_types", text, image, resource),
  defineMask({ ...common, name: "test_error_handling" }).run(() => fail("This tool always fails.")),
  defineMask({ ...common, name: "test_tool_with_progress", uses: { work } }).run(({ call }) =>
    call.work(null),
  ),
  narrow(pinned.tools.json_schema_2020_12_tool, {}),
  asking("test_input_required_result_elicitation"),
  asking("test_input_required_result_request_state"),
  asking("test_input_required_result_tampered_state"),
  asking("test_missing_capability"),
  asking("test_streaming_elicitation"),
  showing("test_logging_tool", text),
];
