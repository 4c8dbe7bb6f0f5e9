import type { html } from "hono/html";
import type { Visit } from "../approval/decide.ts";

export type Html = ReturnType<typeof html>;

/** What the person is told of the button that they pressed. */
export interface Notice {
  text: string;
  failed?: boolean;
}

/** One part of the signed-in page. */
export interface Section {
  render(visit: Visit): Promise<Html>;
  /** What its buttons do, by their `name`. Each gets the button's `value`. */
  actions: Record<string, (visit: Visit, value: string) => Promise<Notice>>;
}
