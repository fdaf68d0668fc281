// assistant.js MODE CALLS URL, or assistant.js MODE CALLS COMMAND...: connects with the Model Context
// Protocol's own SDK, makes the calls, and prints what it learnt as JSON.
const {Client, StreamableHTTPClientTransport} = require('@modelcontextprotocol/client');
const {StdioClientTransport} = require('@modelcontextprotocol/client/stdio');

const [mode, calls, command, ...args] = process.argv.slice(2);

async function main() {
  const client = new Client({name: 'tests', version: '1'}, {versionNegotiation: {mode}});
  await client.connect(args.length ? new StdioClientTransport({command, args})
    : new StreamableHTTPClientTransport(new URL(command)));
  const {tools} = await client.listTools();
  const results = [];
  for (const call of JSON.parse(calls)) results.push(await client.callTool(call));
  console.log(JSON.stringify({
    version: client.getNegotiatedProtocolVersion(),
    instructions: client.getInstructions(),
    tools,
    results,
  }));
  await client.close();
}

main();
