// Makes the calls on standard input to the server at a URL, or started by a command, and prints the results.
import { json } from "node:stream/consumers";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [server, ...args] = process.argv.slice(2);
const client = new Client({ name: "test", version: "1" });
await client.connect(
  args.length ? new StdioClientTransport({ command: server, args }) : new StreamableHTTPClientTransport(new URL(server)),
);
const { tools } = await client.listTools();
const replies = [];
for (const [name, given] of await json(process.stdin)) {
  replies.push(await client.callTool({ name, arguments: given }));
}
console.log(JSON.stringify({ tools, replies }));
await client.close();
