// The official TypeScript SDK saves a fact on a shared server, and prints the answer to a question.
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StreamableHTTPClientTransport } = require("@modelcontextprotocol/sdk/client/streamableHttp.js");

async function main(url, content, question) {
  const headers = { Authorization: `Bearer ${process.env.WIKIC_TOKEN}` };
  const client = new Client({ name: "typescript-check", version: "1" });
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }));
  await client.callTool({ name: "ingest", arguments: { action: "remember", content, force: true } });
  const answer = await client.callTool({ name: "query", arguments: { question } });
  console.log(answer.content[0].text);
  await client.close();
}

main(...process.argv.slice(2));
