import { serve, systemArg } from "toolmask";
import { d1, explore, sql } from "toolmask/sql";
import { COLUMNS } from "./table.ts";

export default serve({
  masks: explore(sql({ name: "events", driver: d1("DB"), labels: ["private"] }), {
    tenant: { tenant_id: systemArg({ header: "x-tenant-id" }) },
    tables: { events: { description: "Events.", key: ["id"], columns: COLUMNS } },
  }),
});
