import { defineMask } from "toolmask";
import * as v from "valibot";
import { shop } from "./upstream.ts";

const Post = v.object({ id: v.number() });

const addPost = shop.post("/support/posts", {
  body: v.object({ text: v.string() }),
  response: Post,
  destructive: false,
  labels: ["egress"],
});

export const publishPost = defineMask({
  name: "publish_post",
  version: "1.0.0",
  description: "Publishes a post on the shop's public blog.",
  input: v.object({ text: v.pipe(v.string(), v.nonEmpty("Write the post."), v.maxLength(20_000)) }),
  output: Post,
  uses: { addPost },
}).run(({ input, call }) => call.addPost({ body: input }));
