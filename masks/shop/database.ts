import { d1, sql } from "toolmask/sql";
import { tenant } from "./upstream.ts";

export const database = sql({
  name: "shop_db",
  driver: d1("DB"),
  system: { tenant },
  labels: ["private"],
});
