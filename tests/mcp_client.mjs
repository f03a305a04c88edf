// Starts the server with the official TypeScript client, makes the calls in argv, and prints what came back.
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const { command, cwd, calls, resource } = JSON.parse(process.argv[2]);
const client = new Client({ name: "unstale-tests", version: "0" });
await client.connect(new StdioClientTransport({ command: command[0], args: command.slice(1), cwd, env: process.env }));

// Listing comes first, so that the client checks each result against its tool's output schema.
const { tools } = await client.listTools();
const results = [];
for (const [name, args] of calls) results.push(await client.callTool({ name, arguments: args }));
const { contents } = await client.readResource({ uri: resource });
await client.close();
console.log(JSON.stringify({ tools: tools.map((tool) => tool.name), results, pack: contents[0].text }));
