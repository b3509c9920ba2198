// One read-only turn of headless Claude Code, without the user's plugins, hooks or MCP servers.
import * as z from "zod/mini";
import { type Client, failed, jsonOf, type ModelCall, runClient, type Turn } from "./client.ts";

export const claude: Client = {
  name: "Claude",
  maxPromptChars: 600_000, // What a context of 200,000 tokens holds, at three characters a token.
  install: "npm install -g @anthropic-ai/claude-code",
  login: "claude auth login",
  turn,
};

const FLAGS = ["--tools", "Read,Grep,Glob", "--permission-mode", "dontAsk", "--strict-mcp-config", "--safe-mode"];

const ENV = {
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

async function turn(call: ModelCall): Promise<Turn> {
  const argv = ["claude", "-p", "--output-format", "json", "--json-schema", JSON.stringify(call.jsonSchema), ...FLAGS];
  const ran = await runClient(call, [...argv, ...(call.thread ? [`--resume=${call.thread}`] : [])], {
    input: call.prompt,
    env: ENV,
  });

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
  return { text: JSON.stringify(result.structured_output) ?? result.result ?? "", thread: result.session_id, tokens };
}
