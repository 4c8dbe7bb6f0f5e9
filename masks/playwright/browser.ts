import { curate } from "toolmask/mcp";
import { app, playwright } from "./upstream.ts";

const target = {
  description: "The element's ref in the latest snapshot",
  // A selector could test a hidden value letter by letter, which no redaction would catch.
  guard: {
    pattern: String.raw`(f\d+)?e\d+`,
    prompt: "Take a snapshot, and give a ref from it, such as f1e12.",
  },
};

export const browser = curate(
  playwright,
  {
    keep: [
      "browser_navigate",
      "browser_navigate_back",
      "browser_tabs",
      "browser_snapshot",
      "browser_click",
      "browser_type",
      "browser_select_option",
      "browser_press_key",
      "browser_wait_for",
      "browser_handle_dialog",
      "browser_file_upload",
    ],
    arguments: {
      url: { guard: { origins: [{ system: "app" }] } },
      paths: { guard: { inside: "uploads" } },
      // It would overwrite any file in the folder, evidence too.
      filename: { hide: true },
      element: { hide: true },
      target,
    },
    // The others are code, and links to files that the model cannot open.
    all: { sections: ["Result?", "Page?", "Modal state?", "Open tabs?", "Snapshot*?"] },
    tools: {
      browser_navigate: {
        description: "Opens a page of the app under review. You are already logged in.",
        arguments: { url: { description: "A full URL. A snapshot shows the current one" } },
      },
      browser_navigate_back: { description: "Goes back one page." },
      browser_tabs: {
        description: "Lists the tabs, or switches to one that a link has opened.",
        only: [],
        arguments: {
          action: { enum: ["list", "select"] },
          index: { description: "The tab to select" },
        },
      },
      browser_snapshot: {
        description: "Reads the page as text, with a ref for each element.",
        only: ["target"],
        more: "To read one part, pass its ref as target.",
      },
      browser_click: {
        description: "Clicks an element. Take a snapshot before you click, and again afterwards.",
        only: ["target"],
      },
      browser_type: {
        description: "Replaces the text of a field. Take a snapshot first.",
        only: ["target", "text", "submit"],
      },
      browser_select_option: { description: "Chooses from a dropdown. Take a snapshot first." },
      browser_press_key: { description: "Presses one key." },
      browser_wait_for: { description: "Waits until a text appears or goes." },
      browser_handle_dialog: { description: "Accepts or dismisses the open dialog." },
      browser_file_upload: {
        description: "Answers the file chooser that a click has opened.",
        arguments: { paths: { description: "Such as uploads/receipt.pdf. Omit to cancel" } },
      },
    },
  },
  { system: { app } },
);
