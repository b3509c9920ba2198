// The tester, who tries the finished plan as its user would. Its word counts only as far as its transcript bears it out.
import { extname, join, resolve } from "node:path";
import type { Ledger } from "../../../schema/ledger.ts";
import type { Proof, Report, Round } from "../../../schema/review.ts";
import { planBase } from "../gates/baseline.ts";
import { isDocumentation } from "../gates/rules/probe_files.ts";
import { backupOf } from "../ledger/paths.ts";
import { isWaived } from "../ledger/rules/objections.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { say } from "../system/cli.ts";
import { thisSession, unattendedStepId } from "../system/environment.ts";
import { copyPath, statOf } from "../system/files.ts";
import { changedPaths, except, gitList, tryGit } from "../system/git.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { clip, listed, oneLine } from "../system/rules/text.ts";
import { changeRound } from "./rounds.ts";
import { criteriaOfStep, type CriterionRecord, proofsIn, TESTER } from "./rules/criteria.ts";
import { callsIn, type ToolCall } from "./rules/transcript.ts";
import { isComplete, reviewSettings } from "./rules/verdict.ts";

const MAX_OUTPUT_CHARACTERS = 3000;
const MAX_IMAGE_BYTES = 3_000_000;
export const IMAGE_TYPES: Record<string, string> = { ".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".webp": "webp" };

/** There is nothing to try in a one-off, in docs alone, or where the review is off. */
export async function wantsTester(work: OpenPlan): Promise<boolean> {
  const { root, ledger } = work;
  if (ledger.oneOff || !reviewSettings(ledger).enabled || isWaived(ledger, undefined, "review")) return false;
  return !(await changedPaths(root, await planBase(work), ledger.head, [ledger.planDoc])).every(isDocumentation);
}

/** Only a subagent can be the tester, so without `canLaunch` the round does not wait for one. */
export async function withTesterIfDue(
  work: OpenPlan,
  round: Round,
  { canLaunch }: { canLaunch: boolean },
): Promise<Round> {
  const isUnattended = unattendedStepId() !== undefined;
  const others = round.perspectives.filter((name) => name !== TESTER);
  const report = round.reports[TESTER];
  // What was denied at night, a person may allow now.
  const isWorthRetrying =
    round.wasUnattended &&
    !isUnattended &&
    report?.length === 0 &&
    round.criteria?.some(({ state }) => state !== "run");
  if (report && !(canLaunch && isWorthRetrying)) return round;
  if (!canLaunch) return changeRound(work, round, (now) => (now.perspectives = others));
  if ((isComplete(round) && !thisSession()) || !(await wantsTester(work))) return round;

  const edited = await editedSince(work, round);
  if (edited.length > 0 && !round.perspectives.includes(TESTER)) {
    say("There is no tester, since the worktree has uncommitted changes.");
    return round;
  }
  if (edited.length > 0) {
    const why = `Cannot have the plan tried: these files differ from its last commit: ${listed(edited)}. Put them back`;
    throw new CliError(EXIT.refused, why, "git status");
  }
  return changeRound(work, round, (now) => {
    now.perspectives = [...others, TESTER];
    now.wasUnattended = isUnattended;
    delete now.reports[TESTER];
  });
}

/** The tracked files that are not as in the round's commit. A tester who leaves any has tried something else. */
export function editedSince({ root, ledger }: OpenPlan, round: Round): Promise<string[]> {
  return gitList(root)`diff -z --name-only --no-ext-diff ${round.tree} ${except([ledger.planDoc])}`;
}

/** A criterion counts as run only if the transcript holds the call that the report cites. */
export function proofsFromTranscript(work: OpenPlan, round: Round, report: Report, transcript: string): Proof[] {
  const calls = callsIn(transcript);
  return proofsIn(report).map((proof, index): Proof => {
    const { met, command: cited, image } = report.criteria?.[index] ?? {};
    const call = cited ? calls.findLast((candidate) => isCitedAs(candidate, oneLine(cited))) : undefined;
    if (!call) {
      return met ? { ...proof, evidence: "it cited no command that it ran, so its word does not count." } : proof;
    }
    return {
      ...proof,
      state: met ? "run" : proof.state,
      command: clip(call.command || call.tool, MAX_OUTPUT_CHARACTERS),
      output: clip(call.output, MAX_OUTPUT_CHARACTERS),
      image: image ? keepImage(work, calls, image, `${round.id}-${index}`) : undefined,
    };
  });
}

function isCitedAs({ tool, command }: ToolCall, cited: string): boolean {
  if (tool.startsWith("mcp__")) return cited.startsWith(tool);
  const withoutFolder = (line: string): string => line.replace(/^cd (?:"[^"]*"|'[^']*'|\S+) ?(?:&&|;) /, "");
  return tool === "Bash" && withoutFolder(oneLine(command)) === withoutFolder(cited);
}

/** Only one that the tester has looked at. Returns its path within the plan's folder. */
function keepImage(work: OpenPlan, calls: ToolCall[], cited: string, name: string): string | undefined {
  const path = resolve(work.root, cited);
  const wasRead = calls.some((call) => call.tool === "Read" && resolve(work.root, call.path) === path);
  const stats = statOf(path);
  if (!wasRead || !IMAGE_TYPES[extname(path)] || !stats?.isFile() || stats.size > MAX_IMAGE_BYTES) return undefined;
  const kept = join("proof", name + extname(path));
  copyPath(path, join(backupOf(work).folder, kept));
  return kept;
}

/** Whether the last tester saw the files that the plan has now. */
export async function isTried(root: string, { tried, head, planDoc }: Ledger): Promise<boolean> {
  if (!tried) return false;
  return (await tryGit(root)`diff-tree --quiet -r ${tried.commit} ${head} ${except([planDoc])}`).ok;
}

/** Those of the steps that are done. */
export async function criteriaOfPlan({ root, ledger }: OpenPlan): Promise<CriterionRecord[]> {
  const isFresh = await isTried(root, ledger);
  return ledger.steps
    .filter(({ status }) => status === "done")
    .flatMap((step) => criteriaOfStep(ledger, step, isFresh));
}
