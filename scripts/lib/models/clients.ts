// One read-only turn of a headless model, through Claude Code or Codex, whatever the user's settings allow.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import { readIfExists, withTemporaryFolder } from "../system/files.ts";
import { type JobResult, runJob } from "../system/process.ts";

export interface Thread {
  thread: string;
  /** Its running total, with earlier calls and cached input. */
  tokens: { input: number; output: number };
}

export interface ModelCall {
  cwd: string;
  /** A temporary folder of this call's own. */
  scratch: string;
  /** Milliseconds since the epoch. */
  deadline: number;
  prompt: string;
  schema: z.ZodMiniType;
  thread?: string;
  /** For Claude. */
  model?: string;
}

/** Nobody has checked its `json` yet. That is undefined where the model wrote none. */
export type Answer = Thread & { json: unknown };

/** An answer, or the client's own words for why there is none. */
type Turn = Answer | { error: string; timedOut: boolean };

export interface Client {
  name: string;
  maxPromptChars: number;
  install: string;
  login: string;
  turn: (call: ModelCall) => Promise<Turn>;
}

interface ClientResult extends JobResult {
  lines: string[];
  stderr: string;
}

async function runClient(
  { cwd, scratch, deadline }: Pick<ModelCall, "cwd" | "scratch" | "deadline">,
  argv: string[],
  extra: { input?: string; env?: NodeJS.ProcessEnv } = {},
): Promise<ClientResult> {
  const lines: string[] = [];
  const log = join(scratch, "stderr");
  const onLine = (line: string): number => lines.push(line);
  const ended = await runJob({ argv, cwd, log, onLine, timeoutMs: deadline - Date.now(), ...extra });
  return { ...ended, lines, stderr: readIfExists(log) ?? "" };
}

/** A failed turn. A client that gave no `reason` in its protocol has usually ended its stderr with one. */
function failed(ran: ClientResult, reason?: string): Turn {
  const lines = ran.stderr.split("\n").filter((line) => line.trim() && !line.startsWith("WARNING"));
  const fallback = lines.slice(-5).join(" ") || (ran.cut ? "" : `exit code ${ran.code}`);
  return { error: reason || fallback, timedOut: ran.cut === "timeout" };
}

function jsonSchemaOf(schema: z.ZodMiniType, options?: z.core.ToJSONSchemaParams): object {
  const { $schema: _refusedByClaude, ...jsonSchema } = z.toJSONSchema(schema, options);
  return jsonSchema;
}

/** Undefined for text that is not JSON. */
export function jsonOf(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export const claude: Client = {
  name: "Claude",
  maxPromptChars: 600_000, // What a context of 200,000 tokens holds, at three characters a token.
  install: "npm install -g @anthropic-ai/claude-code",
  login: "claude auth login",
  turn: claudeTurn,
};

/** Without the user's plugins, hooks or MCP servers. */
const CLAUDE_FLAGS = [
  "--tools",
  "Read,Grep,Glob",
  "--permission-mode",
  "dontAsk",
  "--strict-mcp-config",
  "--safe-mode",
];

const CLAUDE_ENV = {
  CLAUDE_CODE_MAX_RETRIES: "2", // The default of 10 spends minutes on a 401.
  MAX_STRUCTURED_OUTPUT_RETRIES: "1", // The one retry is ours.
  CLAUDE_CODE_DISABLE_ATTACHMENTS: "1", // Otherwise `@name` in the text under review attaches that file.
};

const Usage = z.object({
  inputTokens: z.number(),
  cacheCreationInputTokens: z.number(),
  cacheReadInputTokens: z.number(),
  outputTokens: z.number(),
});
const Result = z.object({
  type: z.literal("result"),
  subtype: z.string(),
  is_error: z.boolean(),
  session_id: z.string(),
  result: z.optional(z.string()),
  errors: z.optional(z.array(z.string())),
  api_error_status: z.nullish(z.number()),
  structured_output: z.optional(z.unknown()),
  // Unlike `usage`, this covers the whole thread, failed turns included.
  modelUsage: z.record(z.string(), Usage),
});

async function claudeTurn(call: ModelCall): Promise<Turn> {
  const schema = JSON.stringify(jsonSchemaOf(call.schema));
  const argv = ["claude", "-p", "--output-format", "json", "--json-schema", schema, ...CLAUDE_FLAGS];
  if (call.model) argv.push(`--model=${call.model}`);
  if (call.thread) argv.push(`--resume=${call.thread}`);
  const ran = await runClient(call, argv, { input: call.prompt, env: CLAUDE_ENV });

  // With `verbose` in the user's settings, the result comes last in a list of all messages.
  const messages = ran.lines.flatMap(jsonOf);
  const result = messages.flatMap((message) => Result.safeParse(message).data ?? []).at(-1);
  if (ran.cut || !result) return failed(ran);
  if (result.is_error && result.subtype !== "error_max_structured_output_retries") {
    const status = result.api_error_status ? [`status ${result.api_error_status}:`] : [];
    return failed(ran, [...status, result.result ?? "", ...(result.errors ?? [])].join(" ").trim());
  }

  const tokens = { input: 0, output: 0 };
  for (const usage of Object.values(result.modelUsage)) {
    tokens.input += usage.inputTokens + usage.cacheCreationInputTokens + usage.cacheReadInputTokens;
    tokens.output += usage.outputTokens;
  }
  return { json: result.structured_output ?? jsonOf(result.result ?? ""), thread: result.session_id, tokens };
}

export const codex: Client = {
  name: "Codex",
  maxPromptChars: 1_048_576,
  install: "npm install -g @openai/codex",
  login: "codex login",
  turn: codexTurn,
};

const CODEX_SETTINGS = [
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
const CODEX_FLAGS = ["--json", "--sandbox", "read-only", "--ignore-rules", "--skip-git-repo-check", ...CODEX_SETTINGS];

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
export async function codexSandboxStarts(cwd: string): Promise<boolean> {
  const argv = ["codex", "sandbox", "-c", 'sandbox_mode="read-only"', "--", "true"];
  const ran = await withTemporaryFolder((scratch) => runClient({ cwd, scratch, deadline: Date.now() + 15_000 }, argv));
  return ran.code === 0 && !ran.cut;
}

async function codexTurn(call: ModelCall): Promise<Turn> {
  // MCP servers run outside the sandbox too, and can be turned off only by name.
  const listing = await runClient(call, ["codex", ...CODEX_SETTINGS, "mcp", "list", "--json"]);
  const servers = Servers.safeParse(jsonOf(listing.lines.join("\n"))).data;
  if (!servers) return failed(listing);
  const noServers = `mcp_servers={${servers.map(({ name }) => `${JSON.stringify(name)}={enabled=false}`).join(",")}}`;

  const schemaFile = join(call.scratch, "schema.json");
  // OpenAI's strict mode has refused `default`. Such a field is required all the same, so nothing is lost.
  const schema = jsonSchemaOf(call.schema, { override: ({ jsonSchema }) => delete jsonSchema.default });
  writeFileSync(schemaFile, JSON.stringify(schema));
  const argv = ["codex", "exec", ...CODEX_FLAGS, "-c", noServers, "--output-schema", schemaFile, "-C", call.cwd];
  if (call.thread) argv.push("resume", call.thread);
  const ran = await runClient(call, [...argv, "-"], { input: call.prompt });

  const events = ran.lines.flatMap((line) => Event.safeParse(jsonOf(line)).data ?? []);
  const last = (type: string): z.infer<typeof Event> | undefined => events.findLast((event) => event.type === type);
  const thread = last("thread.started")?.thread_id;
  const usage = last("turn.completed")?.usage;
  if (ran.cut || ran.code !== 0 || !thread || !usage) {
    return failed(ran, last("turn.failed")?.error?.message ?? last("error")?.message);
  }
  // Progress messages are forced into the schema as well, so only the last message is the answer.
  const text = events.findLast(({ item }) => item?.type === "agent_message")?.item?.text ?? "";
  return { json: jsonOf(text), thread, tokens: { input: usage.input_tokens, output: usage.output_tokens } };
}
