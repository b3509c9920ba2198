// Runs the real `claude` CLI against a scripted model on 127.0.0.1.
//
// A script is a list of turns, consumed one per model request. A turn is one of:
//   "text"                                  a final answer
//   { tool: "Bash", input: {...} }          a tool call
//   [turn, turn]                            several blocks in one message
//   { status: 529, type?, message?, headers? }  an API error
//   (request) => turn                       computed (may be async)
import { spawn } from "node:child_process";
import { createServer } from "node:http";
import { ROOT } from "./sandbox.ts";

/** TEST_CLAUDE names another version, such as the oldest that the docs state. */
export const CLAUDE = process.env.TEST_CLAUDE ?? `${ROOT}/tests/clients/node_modules/.bin/claude`;

/** Turns for the tools that most scripts call. */
export const call = {
  bash: (command) => ({ tool: "Bash", input: { command } }),
  write: (file_path, content = "x\n") => ({ tool: "Write", input: { file_path, content } }),
  enterWorktree: (path) => ({ tool: "EnterWorktree", input: { path } }),
  exitWorktree: () => ({ tool: "ExitWorktree", input: { action: "keep" } }),
  /** Runs the last `Next:` line that a tool printed. */
  next({ body }) {
    const results = body.messages.flatMap(({ content }) => content).filter(({ type }) => type === "tool_result");
    return call.bash([...textOf(results).matchAll(/^Next: (.*)/gm)].at(-1)[1]);
  },
};

/** What a sandbox's environment needs so that `claude` talks to the scripted `model`, and to nothing else. */
export function claudeEnv(model) {
  return {
    ANTHROPIC_BASE_URL: model.url,
    ANTHROPIC_API_KEY: "dummy-key",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_AUTOUPDATER: "1",
  };
}

/** All the text in a string, a content block, a message, or a list of those. */
export function textOf(value) {
  if (value == null) return "";
  if (typeof value === "string") return value;
  if (Array.isArray(value)) return value.map(textOf).filter(Boolean).join("\n");
  return textOf(value.text ?? value.content);
}

/**
 * Starts the mock Messages API.
 * `turns` answers the main conversation. `agents` maps a marker to a script for any other
 * conversation (subagent, nested `claude -p`) whose opening prompt contains that marker.
 * Everything else (titles, summaries, an exhausted script) gets `fallback`.
 */
export async function startModel({ turns = [], agents = {}, fallback = "ok" } = {}) {
  const queues = new Map(Object.entries({ ...agents, main: turns }).map(([k, v]) => [k, [...v]]));
  const requests = [];
  let serial = 0;

  function laneOf(body, headers) {
    const firstReply = body.messages.findIndex((m) => m.role === "assistant");
    const opening = textOf(firstReply < 0 ? body.messages : body.messages.slice(0, firstReply));
    const isCompaction = textOf(body.messages.findLast((m) => m.role === "user")).includes("Respond with TEXT ONLY");
    if (isCompaction || !body.tools?.length) return "side";
    const marker = Object.keys(agents).find((m) => opening.includes(m));
    return marker ?? (headers["x-claude-code-agent-id"] ? "side" : "main");
  }

  async function answer(req, res) {
    const chunks = [];
    for await (const chunk of req) chunks.push(chunk);
    const raw = Buffer.concat(chunks);
    const path = req.url.split("?")[0];
    if (path === "/v1/messages/count_tokens") return json(res, 200, { input_tokens: raw.length >> 2 });
    if (path !== "/v1/messages") return json(res, 404, {});

    const body = JSON.parse(raw);
    const request = { lane: laneOf(body, req.headers), headers: req.headers, body, bytes: raw.length };
    requests.push(request);
    let turn = queues.get(request.lane)?.shift() ?? fallback;
    if (typeof turn === "function") turn = await turn(request);
    if (turn.status) {
      const error = { type: turn.type ?? "api_error", message: turn.message ?? "scripted error" };
      return json(res, turn.status, { type: "error", error }, turn.headers);
    }

    const content = [turn].flat().map((block) =>
      typeof block === "string"
        ? { type: "text", text: block }
        : {
            type: "tool_use",
            id: `toolu_${process.pid}_${Date.now()}_${++serial}`,
            name: block.tool,
            input: block.input ?? {},
          },
    );
    const message = {
      id: `msg_${Date.now()}_${++serial}`,
      type: "message",
      role: "assistant",
      model: body.model,
      content,
      stop_reason: content.some((b) => b.type === "tool_use") ? "tool_use" : "end_turn",
      stop_sequence: null,
      usage: { input_tokens: 1000, output_tokens: 10 },
    };
    return body.stream ? stream(res, message) : json(res, 200, message);
  }

  const errors = []; // thrown by turn functions; runClaude rethrows the first
  const server = createServer((req, res) =>
    answer(req, res).catch((error) => {
      errors.push(error);
      json(res, 400, { type: "error", error: { type: "invalid_request_error", message: String(error) } });
    }),
  );
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    errors,
    unusedTurns: () => [...queues.values()].reduce((sum, queue) => sum + queue.length, 0),
    close: () => new Promise((resolve) => (server.close(resolve), server.closeAllConnections())),
  };
}

function json(res, status, body, headers = {}) {
  res.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
}

function stream(res, { content, stop_reason, ...message }) {
  res.writeHead(200, { "content-type": "text/event-stream" });
  const send = (type, data) => res.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
  send("message_start", { message: { ...message, content: [], stop_reason: null } });
  content.forEach((block, index) => {
    const [content_block, delta] =
      block.type === "text"
        ? [
            { ...block, text: "" },
            { type: "text_delta", text: block.text },
          ]
        : [
            { ...block, input: {} },
            { type: "input_json_delta", partial_json: JSON.stringify(block.input) },
          ];
    send("content_block_start", { index, content_block });
    send("content_block_delta", { index, delta });
    send("content_block_stop", { index });
  });
  send("message_delta", { delta: { stop_reason, stop_sequence: null }, usage: message.usage });
  send("message_stop", {});
  res.end();
}

/**
 * Runs `claude -p` once at `place`, in its sandbox's environment and HOME.
 * `prompt` may be a list: each is sent after the previous one's result, in the same process.
 * `approve(request)` plays the user at permission prompts; without it every prompt is refused.
 */
export async function runClaude(place, options) {
  const { prompt, pluginDirs = [ROOT], args = [], env = {}, approve, timeoutMs = 120_000, ...script } = options;
  const model = await startModel(script);
  try {
    const child = spawn(
      CLAUDE,
      ["-p", "--verbose", "--input-format", "stream-json", "--output-format", "stream-json", "--include-hook-events"]
        .concat(approve ? ["--permission-prompt-tool", "stdio"] : [])
        .concat(
          pluginDirs.flatMap((dir) => ["--plugin-dir", dir]),
          args,
        ),
      {
        cwd: place.dir,
        timeout: timeoutMs,
        env: { ...place.env, ...claudeEnv(model), ...env },
      },
    );

    const prompts = [prompt].flat();
    const permissionPrompts = [];
    const send = (message) => child.stdin.write(`${JSON.stringify(message)}\n`);
    const sendNext = () =>
      prompts.length ? send({ type: "user", message: { role: "user", content: prompts.shift() } }) : child.stdin.end();
    const answerPrompt = ({ request_id, request }) => {
      permissionPrompts.push(request);
      const response = approve(request)
        ? { behavior: "allow", updatedInput: request.input }
        : { behavior: "deny", message: "The user refused." };
      send({ type: "control_response", response: { subtype: "success", request_id, response } });
    };
    const events = [];
    let partial = "";
    let stderr = "";
    child.stdin.on("error", () => {}); // claude exited early: `code` and `stderr` say why
    child.stderr.setEncoding("utf8").on("data", (data) => (stderr += data));
    child.stdout.setEncoding("utf8").on("data", (data) => {
      const lines = (partial + data).split("\n");
      partial = lines.pop();
      for (const line of lines.filter((l) => l.startsWith("{"))) {
        const event = JSON.parse(line);
        events.push(event);
        if (event.type === "result") sendNext();
        if (event.request?.subtype === "can_use_tool") answerPrompt(event);
      }
    });
    sendNext();
    const code = await new Promise((resolve, reject) => child.on("close", resolve).on("error", reject));
    if (model.errors.length) throw model.errors[0];

    return {
      code,
      timedOut: child.killed,
      stderr,
      events,
      result: events.findLast((e) => e.type === "result"),
      toolResults: toolResultsOf(events),
      permissionPrompts,
      requests: model.requests,
      unusedTurns: model.unusedTurns(),
    };
  } finally {
    await model.close();
  }
}

function toolResultsOf(events) {
  const blocks = events.flatMap((event) =>
    Array.isArray(event.message?.content) ? event.message.content.map((block) => ({ block, event })) : [],
  );
  const calls = new Map(blocks.filter(({ block }) => block.type === "tool_use").map(({ block }) => [block.id, block]));
  return blocks
    .filter(({ block }) => block.type === "tool_result")
    .map(({ block, event }) => ({
      tool: calls.get(block.tool_use_id)?.name,
      input: calls.get(block.tool_use_id)?.input,
      text: textOf(block.content),
      isError: block.is_error === true,
      inSubagent: Boolean(event.parent_tool_use_id),
    }));
}

/** The bytes that the plugin adds to the first request at `place`: always, and on top of that for `/step`. */
export async function contextBytes(place) {
  const bytes = async (prompt, pluginDirs) => {
    const { requests } = await runClaude(place, { prompt, pluginDirs });
    return requests.find(({ lane }) => lane === "main").bytes;
  };
  const bare = await bytes("hi", []);
  const loaded = await bytes("hi", [ROOT]);
  const invoked = await bytes("/step", [ROOT]);
  return { always: loaded - bare, step: invoked - loaded };
}
