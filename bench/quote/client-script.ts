// The least that a script needs to call a tool. Arguments: URL, tool, input, headers.
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

const [url, name, input, headers] = process.argv.slice(2) as [string, string, string, string];
const client = new Client({ name: "script", version: "1.0.0" });
const requestInit = { headers: JSON.parse(headers) };
await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
console.log(JSON.stringify(await client.callTool({ name, arguments: JSON.parse(input) })));
await client.close();
