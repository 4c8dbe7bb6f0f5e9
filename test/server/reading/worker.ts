import { readText } from "../../../shared/util/read-text.ts";
import { ordinary } from "./ordinary.ts";

export default {
  async fetch(request: Request) {
    const { url, maxBytes = 100 } = await request.json();
    try {
      return Response.json({ text: await readText(url ? await fetch(url) : ordinary(), maxBytes) });
    } catch (error) {
      return Response.json({ error: String(error) });
    }
  },
};
