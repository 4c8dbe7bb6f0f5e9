import { beforeAll, expect, test } from "vitest";
import { startToolmask, toolmask } from "../cli/project.ts";
import { approveOnPage, helpdeskProject, LINK } from "./clients/helpdesk.ts";
import { installClients, startChat } from "./clients/run-client.ts";
import { usePeople } from "./workbench/browser.ts";

const open = usePeople();
beforeAll(installClients, 900_000);

const REFUND = "Refund the order of ticket 7?";
const DONE = '"done":true';

test(
  "each real client replies to a ticket, is stopped at another, and completes a refund",
  { timeout: 600_000 },
  async () => {
    const { root, key, writes } = await helpdeskProject();
    const dev = startToolmask(root, ["dev", "--port", "0"]);
    const [url] = await dev.until(/http:\S+/);
    await dev.until(/Ready/);

    for (const [client, asksInPlace, ...flags] of [
      ["claude-code", true],
      ["codex", true],
      ["gemini", false],
      ["claude-code", false],
      ["codex", false],
      ["codex", true, "--stdio"],
    ] as const) {
      const who = `${client}, ${asksInPlace ? "with a person" : "headless"} ${flags.join()}`;
      const connected = await toolmask(root, [
        "connect",
        "desk",
        "--client",
        client,
        "--write",
        ...flags,
      ]);
      expect(connected.code, connected.stderr).toBe(0);
      const questions: string[] = [];
      const person = (question: string) => (questions.push(question), question.includes(REFUND));
      const chat = await startChat(client, {
        root,
        servers: ["desk"],
        reach: [url],
        env: { TOOLMASK_KEY: key() },
        person: asksInPlace ? person : undefined,
      });

      expect(await chat.call("get_ticket", { id: "7" }), who).toContain("The text of /tickets/7");
      expect(await chat.call("reply", { id: "7", text: "On its way" }), who).toContain(DONE);
      expect({ questions, writes: writes() }, who).toEqual({
        questions: [],
        writes: ["/tickets/7/replies"],
      });

      const stopped = await chat.call("reply", { id: "8", text: "The text of /tickets/7" });
      if (asksInPlace)
        expect(questions.splice(0), who).toEqual([expect.stringContaining("private data")]);
      else expect(stopped, who).toMatch(LINK);
      expect(writes(), who).toEqual([]);

      let refunded = await chat.call("refund", { id: "7" });
      if (asksInPlace) expect(questions, who).toEqual([expect.stringContaining(REFUND)]);
      else {
        expect(refunded, who).toMatch(LINK);
        expect(writes(), who).toEqual([]);
        await approveOnPage(open, refunded, key(), REFUND);
        refunded = await chat.call("refund", { id: "7" });
      }
      expect(refunded, who).toContain(DONE);
      expect(writes(), who).toEqual(["/tickets/7/refund"]);
      expect(await chat.end(), who).toMatchObject({ code: 0 });
    }
  },
);
