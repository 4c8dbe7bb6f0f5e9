import { collection } from "toolmask";
import { byOffset, paged, shop } from "./upstream.ts";

// Not "private": the questions stand on the shop's public pages.
const getQuestions = shop.get("/support/questions", { ...paged, labels: ["untrusted"] });

export const readInbox = collection(getQuestions, {
  name: "read_inbox",
  version: "2.0.0",
  description: "The questions that visitors have asked on the shop's public pages, newest first.",
  pages: byOffset,
  key: "id",
  columns: { id: "integer", text: "text" },
});
