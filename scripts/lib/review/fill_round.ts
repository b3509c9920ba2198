// Fills a review round: from headless reviewers, from a person's file, or by waiting for subagents.
import * as z from "zod/mini";
import { type Round, StrictReport } from "../../../schema/review.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { ask, type Backend } from "../models/ask.ts";
import { notice } from "../system/cli.ts";
import { readIfExists, readInput } from "../system/files.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { listed, oneLine } from "../system/rules/text.ts";
import { allChecklists } from "./checklists.ts";
import { packetFiles } from "./packet_files.ts";
import { writePackets } from "./packets.ts";
import { changeRound, recordReport } from "./rounds.ts";
import { readReports } from "./rules/reply.ts";
import { isComplete, missingFrom } from "./rules/verdict.ts";

const MAX_FRUITLESS_CALLS = 6;
const MAX_FILE_BYTES = 5_000_000;

/** With neither a `backend` nor a `file`, the reports come from subagents, through the SubagentStop hook. */
export interface ReportSource {
  backend?: Backend;
  timeoutMs?: number;
  file?: string;
}

export async function fillRound(work: OpenPlan, round: Round, source: ReportSource): Promise<Round> {
  await writePackets(work, round);
  if (source.backend) return fillHeadless(work, round, source.backend, source.timeoutMs);
  if (source.file) return fillFromFile(work, round, source.file);
  return changeRound(work, round, (now) => {
    if (isComplete(now)) return;
    now.fruitlessCalls += 1;
    if (now.fruitlessCalls > MAX_FRUITLESS_CALLS) now.unavailable ??= "no reviewer reports back";
  });
}

async function fillHeadless(work: OpenPlan, round: Round, backend: Backend, timeoutMs?: number): Promise<Round> {
  const missing = missingFrom(round);
  if (missing.length === 0) return round;
  notice(`Sending the diff to ${backend} for review: ${missing.join(", ")}`);
  // Codex's service wants every field required. Claude is spared a field that is rarely of use.
  const schema = backend === "codex" ? StrictReport : z.partial(StrictReport, { couldNotReview: true });
  const review = async (perspective: string): Promise<void> => {
    const prompt = packetFiles(work, round, perspective).map(readIfExists).join("");
    const { reply } = await ask({ backend, cwd: work.root, prompt, schema, timeoutMs, retry: "dev-loop review" });
    await recordReport(work, round, { ...reply, perspective });
  };
  const outcomes = await Promise.allSettled(missing.map(review));
  const failure: unknown = outcomes.find((outcome) => outcome.status === "rejected")?.reason;
  if (failure !== undefined && !(failure instanceof CliError)) throw failure;
  return changeRound(work, round, (now) => {
    if (failure) now.unavailable = oneLine(failure.message);
  });
}

/** Reports from perspectives that were not asked count too. Only a name that has no checklist is taken for a typo. */
async function fillFromFile(work: OpenPlan, round: Round, path: string): Promise<Round> {
  const refusal = (why: string): CliError => new CliError(EXIT.usage, `Cannot record the findings in ${path}: ${why}`);
  const read = readReports(await readInput(path, MAX_FILE_BYTES));
  if ("fault" in read) throw refusal(`expected a list of reports; ${read.fault}`);
  const known = [...round.perspectives, ...allChecklists(work).keys()];
  const stranger = read.reports.find(({ perspective }) => !known.includes(perspective));
  if (stranger) {
    throw refusal(`there is no perspective "${stranger.perspective}". This round's are ${listed(round.perspectives)}`);
  }

  let filled = round;
  for (const report of read.reports) {
    const isIn = Object.hasOwn(round.reports, report.perspective);
    if (isIn) notice(`The ${report.perspective} report is in already, and stands. Any new findings are added to it.`);
    if (report.couldNotReview && !round.perspectives.includes(report.perspective)) {
      notice(
        `The ${report.perspective} reviewer, who was not asked, could not review: ${oneLine(report.couldNotReview)}`,
      );
    }
    filled = await recordReport(work, round, report);
  }
  return filled;
}
