// SubagentStop. Records a reviewer's or the tester's report as it was written. One that is malformed, or whose packet was not read
// to its end, is sent back.
import { relative } from "node:path";
import { type Answer, Payload } from "../schema/hooks.ts";
import type { Report, Round } from "../schema/review.ts";
import { type OpenPlan, readLedger } from "../scripts/lib/ledger/store.ts";
import { assignmentIn, packetFiles } from "../scripts/lib/review/packet_files.ts";
import { changeRound, recordReport, roundsOf } from "../scripts/lib/review/rounds.ts";
import { TESTER } from "../scripts/lib/review/rules/criteria.ts";
import { asOneReport, readReports, reportFormat } from "../scripts/lib/review/rules/reply.ts";
import { firstUnreadLine, promptsIn } from "../scripts/lib/review/rules/transcript.ts";
import { isComplete, missingFrom } from "../scripts/lib/review/rules/verdict.ts";
import { editedSince, proofsFromTranscript } from "../scripts/lib/review/tester.ts";
import { readIfExists } from "../scripts/lib/system/files.ts";
import { listed } from "../scripts/lib/system/rules/text.ts";
import { planLocationsNear, sessionPlan } from "./lib/session_plans.ts";

const MAX_SENT_BACK = 3;
const NO_TRANSCRIPT =
  "Claude Code kept no transcript of the reviewer, so nothing shows that it read its packet; `dev-loop review --with claude` needs none";

interface Assignment {
  work: OpenPlan;
  round: Round;
  perspective: string;
}

export async function answer(input: unknown): Promise<Answer> {
  const payload = Payload.parse(input);
  if (!/dev-(?:reviewer|tester)$/.test(payload.agent_type ?? "")) return undefined;
  const transcript = payload.agent_transcript_path && readIfExists(payload.agent_transcript_path);
  if (!transcript) return giveUpWithoutTranscript(payload);
  const assignment = assignmentOf(payload, transcript);
  if (!assignment) return undefined;
  const { work, round, perspective } = assignment;

  const read = readReports(payload.last_assistant_message ?? "");
  const report = "reports" in read ? asOneReport(read.reports, perspective) : undefined;
  const unread = report?.couldNotReview ? undefined : unreadPart(assignment, transcript);
  if (unread) return sendBack(assignment, `Your report does not count: ${unread}`, "did not read its packet");
  if (!report) {
    const fault = "fault" in read ? read.fault : `its perspective must be ${perspective}`;
    return sendBack(assignment, `Your report is malformed: ${fault}`, "gave malformed reports again and again");
  }
  if (perspective === TESTER) await recordTry(assignment, report, transcript);
  else await recordReport(work, round, report);
  return undefined;
}

async function recordTry({ work, round }: Assignment, report: Report, transcript: string): Promise<void> {
  const edited = await editedSince(work, round);
  const why = `the tester's report is void, since tracked files have changed: ${listed(edited)}`;
  if (edited.length > 0) await changeRound(work, round, (now) => (now.unavailable = why));
  else await recordReport(work, round, report, proofsFromTranscript(work, round, report, transcript));
}

/**
 * The packet that the reviewer was last given says which round it answers, so a late report cannot fill a later round,
 * and a reviewer who was given no packet counts for nothing.
 */
function assignmentOf(payload: Payload, transcript: string): Assignment | undefined {
  const named = promptsIn(transcript).map(assignmentIn).findLast(Boolean);
  if (!named) return undefined;
  for (const plan of planLocationsNear(payload.cwd)) {
    const work = { ...plan, ledger: readLedger(plan) };
    const round = roundsOf(work).find(({ id }) => id === named.id);
    if (round?.perspectives.includes(named.perspective)) return { work, round, perspective: named.perspective };
  }
  return undefined;
}

function unreadPart({ work, round, perspective }: Assignment, transcript: string): string | undefined {
  const files = packetFiles(work, round, perspective);
  if (files.length === 0) return "your packet has been removed";
  for (const file of files) {
    const line = firstUnreadLine(transcript, relative(work.root, file), readIfExists(file) ?? "");
    if (line !== undefined) return `you have not read ${file} from line ${line} on. Read your packet to its end first`;
  }
  return undefined;
}

/** After a few tries the round is given up, and a person hears of the reviewer's `failing`. */
async function sendBack({ work, round, perspective }: Assignment, reason: string, failing: string): Promise<Answer> {
  const tries = (round.malformed[perspective] ?? 0) + 1;
  await changeRound(work, round, (now) => {
    now.malformed[perspective] = tries;
    const isAwaited = missingFrom(now).includes(perspective);
    if (isAwaited && tries >= MAX_SENT_BACK) now.unavailable = `the ${perspective} reviewer ${failing}`;
  });
  if (tries >= MAX_SENT_BACK) return undefined;
  return { decision: "block", reason: `${reason}.\n${reportFormat(perspective, round)}` };
}

async function giveUpWithoutTranscript(payload: Payload): Promise<Answer> {
  const plan = sessionPlan(payload);
  if (!plan) return undefined;
  const work = { ...plan, ledger: readLedger(plan) };
  const round = roundsOf(work).findLast((candidate) => !isComplete(candidate));
  if (round) await changeRound(work, round, (now) => (now.unavailable = NO_TRANSCRIPT));
  return undefined;
}
