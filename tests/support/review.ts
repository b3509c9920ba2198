// Findings, and ways to take a step through review rounds.
import { GATE, hook, planOf, withPlan } from "./plan.ts";

export function finding(summary, more = {}) {
  const place = { file: "b.js", line: 1, evidence: "let b" };
  return { label: "must", scope: "in-step", requiresHuman: false, autoFixable: true, ...place, summary, ...more };
}

/** A plan with review on, its first step started. `review` goes into the front matter. */
export function withReview(review, body, plan = planOf("", "")) {
  const settings = JSON.stringify({ perspectives: ["correctness"], ...review });
  return withPlan({ plan: `---\nreview: ${settings}\n---\n${plan}`, flags: GATE }, async (context) => {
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

/** What Claude Code does when a reviewer with this prompt ends with `reply`. */
export function reviewerStops(work, { prompt, perspective }, reply) {
  const transcript = work.at(".dev-loop").path(`agent-${++agents}.jsonl`);
  work.write(`.dev-loop/agent-${agents}.jsonl`, `${JSON.stringify({ type: "user", message: { content: prompt } })}\n`);
  const text = typeof reply === "string" ? reply : JSON.stringify({ perspective, findings: reply });
  const payload = {
    agent_type: "dev-loop:dev-reviewer",
    agent_transcript_path: transcript,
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
