import type { Endpoint } from "../service.ts";

const LIST = {
  sort: { type: "string", description: "The field to sort by. Dots separate subfields." },
  sort_reverse: { type: "boolean", description: "Reverses the order." },
  columns: {
    type: "string",
    description:
      "The fields to return for each item, separated by commas. Dots separate subfields.",
  },
};
const PAGED = {
  ...LIST,
  page: { type: "integer", description: "The page's number, from 1." },
  page_size: { type: "integer", description: "Items on a page: 100 by default, at most 500." },
  name: { type: "string", description: "With page, filters by name." },
  use_regex: { type: "boolean", description: "Takes name as a regular expression." },
};
const QUEUES = {
  ...PAGED,
  disable_stats: { type: "boolean", description: "Leaves out the metrics." },
  enable_queue_totals: {
    type: "boolean",
    description: "With disable_stats, keeps message counts.",
  },
};
const BODY = { body: { type: "object", description: "The JSON body." } };

const ENDPOINTS: [name: string, method: string, path: string, Endpoint["properties"]][] = [
  ["list_vhosts", "GET", "/vhosts", LIST],
  ["list_queues", "GET", "/queues", QUEUES],
  ["list_vhost_queues", "GET", "/queues/{vhost}", QUEUES],
  ["get_queue", "GET", "/queues/{vhost}/{name}", { columns: LIST.columns }],
  ["put_queue", "PUT", "/queues/{vhost}/{name}", BODY],
  ["purge_queue", "DELETE", "/queues/{vhost}/{name}/contents", {}],
  ["list_queue_bindings", "GET", "/queues/{vhost}/{name}/bindings", LIST],
  ["list_exchanges", "GET", "/exchanges", PAGED],
  ["list_vhost_exchanges", "GET", "/exchanges/{vhost}", PAGED],
  ["list_exchange_bindings", "GET", "/exchanges/{vhost}/{name}/bindings/source", LIST],
  ["list_bindings", "GET", "/bindings", LIST],
  ["list_vhost_bindings", "GET", "/bindings/{vhost}", LIST],
  ["post_binding", "POST", "/bindings/{vhost}/e/{exchange}/q/{queue}", BODY],
];

/** RabbitMQ has no OpenAPI document, so the descriptions come from the help page that it serves. */
export async function readEndpoints(api: string): Promise<Endpoint[]> {
  const page = await (await fetch(`${api}/index.html`)).text();
  const rows = page.matchAll(/<td class="path">\/api(.*?)<\/td>\s*<td>([^]*?)<\/td>/g);
  const help = new Map(
    [...rows].map(([, path, text]) => [
      path!.replace(/<i>(\w+)<\/i>/g, "{$1}"),
      text!
        .replace(/<[^>]+>/g, "")
        .replace(/\s+/g, " ")
        .trim(),
    ]),
  );
  return ENDPOINTS.map(([name, method, path, others]) => {
    if (!help.has(path)) throw new Error(`RabbitMQ's help page does not describe ${path}.`);
    const inPath = path.match(/(?<=\{)\w+/g) ?? [];
    return {
      name,
      method,
      path,
      description: `${method} /api${path}. ${help.get(path)}`,
      properties: {
        ...Object.fromEntries(inPath.map((key) => [key, { type: "string" }])),
        ...others,
      },
      required: "body" in others ? [...inPath, "body"] : [...inPath],
    };
  });
}
