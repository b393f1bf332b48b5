// Calls every tool through the official TypeScript client, which checks each result against the tool's output schema.
//
// Usage: node typescript_client.mjs EMUPROBE

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

async function findFaults(client, calls) {
  const listed = new Set((await client.listTools()).tools.map((tool) => tool.name));
  const planned = new Set(calls.filter((call) => call.error === null).map((call) => call.name));
  const faults = [...listed, ...planned]
    .filter((name) => listed.has(name) !== planned.has(name))
    .map((name) => `${name} is not both listed and called`);
  for (const call of calls) {
    const result = await client.callTool({ name: call.name, arguments: call.arguments });
    const text = result.content.map((block) => block.text ?? "").join("");
    if ((result.isError ? text.slice(1).split("]")[0] : null) !== call.error) {
      faults.push(`${JSON.stringify(call)}: ${text}`);
    }
  }
  console.log(`TypeScript client: ${listed.size} tools, ${calls.length} calls, ${faults.length} faults`);
  return faults;
}

const project = mkdtempSync(join(tmpdir(), "client-check-"));
const client = new Client({ name: "client-check", version: "1" });
try {
  const planner = fileURLToPath(new URL("plan.py", import.meta.url));
  const plan = JSON.parse(execFileSync(process.env.EMUPROBE_PYTHON ?? "python3", [planner, project]));
  await client.connect(new StdioClientTransport({ command: process.argv[2], env: plan.environment }));
  for (const fault of await findFaults(client, plan.calls)) {
    console.error(fault);
    process.exitCode = 1;
  }
} finally {
  await client.close();
  rmSync(project, { recursive: true });
}
