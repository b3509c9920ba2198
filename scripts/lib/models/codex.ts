// One read-only turn of `codex exec`, whatever the user's Codex settings allow.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import { type Client, type ClientContext, failed, jsonOf, type ModelCall, runClient, type Turn } from "./client.ts";

export const codex: Client = {
  name: "Codex",
  maxPromptChars: 1_048_576,
  install: "npm install -g @openai/codex",
  login: "codex login",
  turn,
};

const SETTINGS = [
  'approval_policy="never"', // Otherwise automatic review can let a command out of the sandbox.
  // These act outside the sandbox.
  "features.apps=false",
  "features.hooks=false",
  "features.plugins=false",
  "notify=[]",
  // A search would carry words from the user's code to the web, and bring strangers' text back.
  'web_search="disabled"',
].flatMap((setting) => ["-c", setting]);

// An allow rule would also let a command out. Older versions forget the sandbox on resume, so every turn repeats these.
const FLAGS = ["--json", "--sandbox", "read-only", "--ignore-rules", "--skip-git-repo-check", ...SETTINGS];

const Servers = z.array(z.object({ name: z.string() }));
const Event = z.object({
  type: z.string(),
  thread_id: z.optional(z.string()),
  message: z.optional(z.string()),
  error: z.optional(z.object({ message: z.string() })),
  item: z.optional(z.object({ type: z.string(), text: z.optional(z.string()) })),
  usage: z.optional(z.object({ input_tokens: z.number(), output_tokens: z.number() })),
});

/** Where it cannot, every command of the model fails, and Codex still reports success. */
export async function codexSandboxStarts(setting: ClientContext): Promise<boolean> {
  const ran = await runClient(setting, ["codex", "sandbox", "-c", 'sandbox_mode="read-only"', "--", "true"]);
  return ran.code === 0 && !ran.cut;
}

async function turn(call: ModelCall): Promise<Turn> {
  // MCP servers run outside the sandbox too, and can be turned off only by name.
  const listing = await runClient(call, ["codex", ...SETTINGS, "mcp", "list", "--json"]);
  const servers = Servers.safeParse(jsonOf(listing.lines.join("\n"))).data;
  if (!servers) return failed(listing);
  const noServers = `mcp_servers={${servers.map(({ name }) => `${JSON.stringify(name)}={enabled=false}`).join(",")}}`;

  const schemaFile = join(call.scratch, "schema.json");
  writeFileSync(schemaFile, JSON.stringify(call.jsonSchema));
  const argv = ["codex", "exec", ...FLAGS, "-c", noServers, "--output-schema", schemaFile, "-C", call.cwd];
  const ran = await runClient(call, [...argv, ...(call.thread ? ["resume", call.thread] : []), "-"], {
    input: call.prompt,
  });

  const events = ran.lines.flatMap((line) => Event.safeParse(jsonOf(line)).data ?? []);
  const last = (type: string): z.infer<typeof Event> | undefined => events.findLast((event) => event.type === type);
  const thread = last("thread.started")?.thread_id;
  const usage = last("turn.completed")?.usage;
  if (ran.cut || ran.code !== 0 || !thread || !usage) {
    return failed(ran, last("turn.failed")?.error?.message ?? last("error")?.message);
  }
  // Progress messages are forced into the schema as well, so only the last message is the answer.
  const text = events.findLast(({ item }) => item?.type === "agent_message")?.item?.text ?? "";
  return { text, thread, tokens: { input: usage.input_tokens, output: usage.output_tokens } };
}
