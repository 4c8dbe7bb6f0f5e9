import { defineMask } from "toolmask";
import * as v from "valibot";
import { shop } from "./upstream.ts";

const Questions = v.array(v.object({ id: v.number(), text: v.string() }));

// Not "private": the questions stand on the shop's public pages.
const getQuestions = shop.get("/support/questions", { response: Questions, labels: ["untrusted"] });

export const readInbox = defineMask({
  name: "read_inbox",
  version: "1.0.0",
  description: "The 50 newest questions that visitors have asked on the shop's public pages.",
  input: v.object({}),
  output: v.object({ questions: Questions }),
  uses: { getQuestions },
}).run(async ({ call }) => ({ questions: await call.getQuestions() }));
