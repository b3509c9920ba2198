// Findings, and ways to take a step through review rounds.
import { readFileSync } from "node:fs";
import { textOf } from "./claude.ts";
import { GATE, hook, planOf, withPlan } from "./plan.ts";

export function finding(summary, more = {}) {
  const place = { file: "b.js", line: 1, evidence: "let b" };
  return { label: "must", scope: "in-step", requiresHuman: false, autoFixable: true, ...place, summary, ...more };
}

/** A plan with review on, its first step started. `review` goes into the front matter. */
export function withReview(review, body, plan = planOf("", "")) {
  const settings = JSON.stringify({ perspectives: ["correctness"], ...review });
  return withPlan({ plan: `---\nprobes: off\nreview: ${settings}\n---\n${plan}`, flags: GATE }, async (context) => {
    await context.work.dl("start");
    return body(context);
  });
}

/** Edits b.js, passes the gates and opens a round. Returns its reviewers. */
export async function openRound(work, version) {
  work.write("b.js", `let b = ${version};\n`);
  await work.dl("gate");
  return (await work.dl("review --json")).json.reviewers;
}

let agents = 0;

/** The entries that Claude Code writes to a transcript for one Read. */
export function readEntries(path, text, id = path) {
  const content = text
    .split("\n")
    .map((line, index) => `${index + 1}\t${line}`)
    .join("\n");
  return [
    { type: "assistant", message: { content: [{ type: "tool_use", id, name: "Read", input: { file_path: path } }] } },
    { type: "user", message: { content: [{ type: "tool_result", tool_use_id: id, content }] } },
  ];
}

/** The same for one Bash call. */
export function ranEntries(command, content, isError = false) {
  const result = { type: "tool_result", tool_use_id: command, content, is_error: isError };
  return [
    { type: "assistant", message: { content: [{ type: "tool_use", id: command, name: "Bash", input: { command } }] } },
    { type: "user", message: { content: [result] } },
  ];
}

/** The files of the packet that a prompt names. */
export function packetFilesOf(prompt) {
  const first = /the file (.+\.txt) \(/.exec(prompt)?.[1];
  const count = Number(/first of (\d+) parts/.exec(prompt)?.[1] ?? 1);
  if (!first) return [];
  return Array.from({ length: count }, (_, index) => (index ? first.replace(/txt$/, `${index + 1}.txt`) : first));
}

/** For a scripted reviewer behind the real Claude Code: the turn in which it reads its packet. */
export function readsPacket({ body }) {
  const [prompt] = /Your \S+ review packet is the file .*/.exec(textOf(body.messages));
  return packetFilesOf(prompt).map((file_path) => ({ tool: "Read", input: { file_path } }));
}

/** What Claude Code does when a reviewer with this prompt reads `files` and ends with `reply`. It may have had `earlier` prompts. */
export function reviewerStops(
  work,
  { prompt, perspective, agent, calls = [] },
  reply,
  files = packetFilesOf(prompt),
  earlier = [],
) {
  const name = `.dev-loop/agent-${++agents}.jsonl`;
  const reads = files.flatMap((path) => readEntries(path, readFileSync(path, "utf8")));
  const entries = [
    ...[...earlier, prompt].map((content) => ({ type: "user", message: { content } })),
    ...reads,
    ...calls,
  ];
  work.write(name, entries.map((entry) => `${JSON.stringify(entry)}\n`).join(""));
  const text = typeof reply === "string" ? reply : JSON.stringify({ perspective, findings: reply });
  const payload = {
    agent_type: agent ?? "dev-loop:dev-reviewer",
    agent_transcript_path: work.path(name),
    last_assistant_message: text,
  };
  return hook(work, "subagent_stop", payload);
}

/** One whole round. Returns `review`'s JSON, after asserting its exit code. */
export async function round(work, version, findings, code) {
  const [reviewer] = await openRound(work, version);
  await reviewerStops(work, reviewer, findings);
  return (await work.dl("review --json", code)).json;
}

export function packetOf(work, { prompt }) {
  return work.read(/\.dev-loop\/review\/\S+\.txt/.exec(prompt)[0]);
}
