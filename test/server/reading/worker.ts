import { readText } from "../../../shared/util/read-text.ts";

export default {
  async fetch(request: Request) {
    const { url, maxBytes } = await request.json();
    return Response.json({ text: await readText(await fetch(url), maxBytes) });
  },
};
