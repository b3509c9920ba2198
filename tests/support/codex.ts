// A scripted stand-in for the OpenAI Responses API, for driving the real Codex CLI in tests.
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text as readText } from "node:stream/consumers";
import { ROOT } from "./sandbox.ts";

export const CODEX = `${ROOT}/tests/clients/node_modules/.bin/codex`;

/**
 * One reply is used per model request, retries included.
 * @typedef {string                            // a final message
 *   | { text: string | string[] }             // one or more messages
 *   | { tool: string, args: object }          // a tool call, e.g. "exec_command" with { cmd }
 *   | { items: object[] }                     // raw Responses output items
 *   | { status: number, error?: object, headers?: Record<string, string> } // an HTTP error
 *   | { cut: true }                           // the stream starts, then the socket closes
 *   | { hang: "headers" | "stream" }          // silence before, or after, the headers
 * } Reply
 */

const USAGE = {
  input_tokens: 100,
  input_tokens_details: { cached_tokens: 40 },
  output_tokens: 20,
  output_tokens_details: { reasoning_tokens: 5 },
  total_tokens: 120,
};

const EXHAUSTED = { status: 400, error: { message: "scripted-codex: no reply left" } };

/**
 * @param {Reply[]} replies
 * @param {object} [options]
 * @param {string} [options.config] extra TOML: top-level keys first, then tables
 * @param {string} [options.provider] extra TOML for the provider; the default turns retries off
 * @param {string} [options.parent] where CODEX_HOME is made
 * @returns {Promise<{ env: Record<string, string>, requests: any[], close(): Promise<void> }>}
 */
export async function scriptedCodex(replies, options = {}) {
  const { config = "", provider = "request_max_retries = 0\nstream_max_retries = 0", parent = tmpdir() } = options;
  const requests = [];

  const server = createServer(async (req, res) => {
    if (req.method !== "POST" || req.url !== "/v1/responses") return res.writeHead(404).end();
    const body = await readText(req).catch(() => null);
    if (body === null) return; // the client went away
    const n = requests.push(JSON.parse(body));
    send(res, replies[n - 1] ?? EXHAUSTED, n);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));

  await mkdir(parent, { recursive: true });
  const home = await mkdtemp(join(parent, "codex-home-"));
  await writeFile(
    join(home, "config.toml"),
    `model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false
${config}

[model_providers.scripted]
name = "scripted"
base_url = "http://127.0.0.1:${server.address().port}/v1"
wire_api = "responses"
${provider}
`,
  );

  async function close() {
    server.closeAllConnections();
    await new Promise((resolve) => server.close(resolve));
    await rm(home, { recursive: true, force: true, maxRetries: 3 });
  }
  return { env: { CODEX_HOME: home }, requests, close };
}

function send(res, scripted, n) {
  const reply = typeof scripted === "string" ? { text: scripted } : scripted;
  if (reply.hang === "headers") return;
  if (reply.status) {
    res.writeHead(reply.status, { "content-type": "application/json", ...reply.headers });
    return res.end(JSON.stringify({ error: reply.error ?? { message: `scripted ${reply.status}` } }));
  }

  const id = `resp_${n}`;
  const emit = (type, data, flushed) =>
    res.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`, flushed);
  res.writeHead(200, { "content-type": "text/event-stream" });
  emit("response.created", { response: { id } }, () => reply.cut && res.destroy());
  if (reply.cut || reply.hang) return;

  for (const item of outputItems(reply, n)) emit("response.output_item.done", { item });
  emit("response.completed", { response: { id, usage: USAGE } });
  res.end();
}

function outputItems({ text, tool, args, items }, n) {
  if (items) return items;
  if (tool) {
    return [{ type: "function_call", call_id: `call_${n}`, name: tool, arguments: JSON.stringify(args) }];
  }
  return [text].flat().map((part, i) => ({
    type: "message",
    role: "assistant",
    id: `msg_${n}_${i}`,
    content: [{ type: "output_text", text: part }],
  }));
}
