// Fills a review round without subagents: from headless reviewers, or from a person's file.
import * as z from "zod/mini";
import { explain } from "../../../schema/explain.ts";
import { Report, type Round, StrictReport } from "../../../schema/review.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { ask, type Backend } from "../models/ask.ts";
import { progress } from "../system/cli.ts";
import { readIfExists, readInput } from "../system/files.ts";
import { CliError, EXIT, messageOf } from "../system/rules/cli_error.ts";
import { oneLine } from "../system/rules/text.ts";
import { packetPath } from "./packets.ts";
import { changeRound, recordReport } from "./rounds.ts";

const Reports = z.array(Report);

export async function fillHeadless(work: OpenPlan, round: Round, backend: Backend, timeoutMs?: number): Promise<Round> {
  const missing = round.perspectives.filter((perspective) => !Object.hasOwn(round.reports, perspective));
  if (missing.length === 0) return round;
  progress(`Sending the diff to ${backend} for review: ${missing.join(", ")}`);
  const outcomes = await Promise.allSettled(
    missing.map(async (perspective) => {
      const prompt = readIfExists(packetPath(work, round, perspective)) ?? "";
      const { reply } = await ask({
        backend,
        cwd: work.root,
        prompt,
        schema: StrictReport,
        timeoutMs,
        retry: "dev-loop review",
      });
      await recordReport(work, round, { ...reply, perspective });
    }),
  );
  const failure: unknown = outcomes.find((outcome) => outcome.status === "rejected")?.reason;
  if (failure !== undefined && !(failure instanceof CliError)) throw failure;
  return changeRound(work, round, (now) => (now.unavailable = failure && oneLine(failure.message)));
}

export async function fillFromFile(work: OpenPlan, round: Round, path: string): Promise<Round> {
  const text = await readInput(path, 5_000_000);
  const refuse = (why: string): never => {
    throw new CliError(EXIT.usage, `Cannot record the findings in ${path}: ${why}`);
  };
  let json: unknown;
  try {
    json = [JSON.parse(text)].flat();
  } catch (error) {
    refuse(`it is not JSON (${messageOf(error)})`);
  }
  const reports = Reports.safeParse(json).data ?? refuse(`expected a list of reports; ${explain(Reports, json)}`);
  const stranger = reports.find(({ perspective }) => !round.perspectives.includes(perspective));
  if (stranger) refuse(`this round's perspectives are ${round.perspectives.join(", ")}, got "${stranger.perspective}"`);

  let filled = round;
  for (const perspective of new Set(reports.map((report) => report.perspective))) {
    const findings = reports
      .filter((report) => report.perspective === perspective)
      .flatMap((report) => report.findings);
    if (Object.hasOwn(round.reports, perspective)) progress(`The ${perspective} report is in already, and stands.`);
    filled = await recordReport(work, round, { perspective, findings });
  }
  return filled;
}
