// SubagentStop. Records a reviewer's report as the reviewer wrote it, and sends a malformed one back.
import { explain } from "../schema/explain.ts";
import { type Answer, Payload } from "../schema/hooks.ts";
import { Report, type Round } from "../schema/review.ts";
import { type OpenPlan, readLedger } from "../scripts/lib/ledger/store.ts";
import { changeRound, recordReport, roundsOf } from "../scripts/lib/review/rounds.ts";
import { reportFormat } from "../scripts/lib/review/rules/packet.ts";
import { isComplete } from "../scripts/lib/review/rules/verdict.ts";
import { readIfExists } from "../scripts/lib/system/files.ts";
import { plansNear, sessionPlan } from "./lib/session_plans.ts";

const MAX_MALFORMED = 3;
const PACKET = /\.dev-loop\/review\/(\w+)\/([\w-]+)\.txt/;

export async function answer(input: unknown): Promise<Answer> {
  const payload = Payload.parse(input);
  if (!payload.agent_type?.endsWith("dev-reviewer")) return undefined;
  const assignment = assignmentOf(payload);
  if (!assignment) return undefined;
  const { work, round, perspective } = assignment;

  const reply = jsonIn(payload.last_assistant_message ?? "");
  const report = Report.safeParse(reply).data;
  const expected = perspective ? [perspective] : round.perspectives;
  if (report && expected.includes(report.perspective)) {
    await recordReport(work, round, report);
    return undefined;
  }

  const fault = report
    ? `its perspective must be ${expected.join(" or ")}`
    : reply === undefined
      ? "it is not one JSON object"
      : explain(Report, reply);
  const who = perspective ?? payload.agent_id ?? "a reviewer";
  const { unavailable } = await changeRound(work, round, (now) => {
    now.malformed[who] = (now.malformed[who] ?? 0) + 1;
    const total = Object.values(now.malformed).reduce((sum, count) => sum + count, 0);
    const hopeless = (now.malformed[who] ?? 0) >= MAX_MALFORMED || total >= MAX_MALFORMED * now.perspectives.length;
    if (hopeless) now.unavailable = `the ${who} reviewer's reports were malformed again and again`;
  });
  if (unavailable) return undefined;
  return {
    decision: "block",
    reason: `Your report is malformed: ${fault}.\n${reportFormat(perspective ?? "<yours>")}`,
  };
}

/**
 * The packet that the reviewer's prompt names says which round it answers, so a late report cannot fill a later round,
 * and a reviewer who was given no packet counts for nothing. Without a transcript, it is the session's open round.
 */
function assignmentOf(payload: Payload): { work: OpenPlan; round: Round; perspective?: string } | undefined {
  const transcript = payload.agent_transcript_path ? readIfExists(payload.agent_transcript_path) : undefined;
  const prompt = transcript?.split("\n").find((line) => /"type": ?"user"/.test(line));
  const [, id, perspective] = PACKET.exec(prompt ?? "") ?? [];
  const near = plansNear(payload.cwd);
  for (const plan of prompt ? near : [sessionPlan(payload) ?? (near.length === 1 ? near : [])].flat()) {
    const work = { ...plan, ledger: readLedger(plan) };
    const round = roundsOf(work).findLast((candidate) => (prompt ? candidate.id === id : !isComplete(candidate)));
    if (round && !(perspective && Object.hasOwn(round.reports, perspective))) return { work, round, perspective };
  }
  return undefined;
}

/** Models like to put a sentence or a fence around their JSON. */
function jsonIn(text: string): unknown {
  try {
    const start = text.search(/\{\s*"/);
    return start < 0 ? undefined : JSON.parse(text.slice(start, text.lastIndexOf("}") + 1));
  } catch {
    return undefined;
  }
}
