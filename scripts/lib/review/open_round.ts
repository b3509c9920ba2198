// Opens a round: on the step in progress, where it counts, or as a dry run or on the whole plan, where it only reports.
import { randomBytes } from "node:crypto";
import type { Step } from "../../../schema/ledger.ts";
import type { Round } from "../../../schema/review.ts";
import { fingerprintOf } from "../ledger/rules/evidence.ts";
import type { WorkingTree } from "../ledger/rules/snapshot.ts";
import { currentStepOf, evidenceOf, stepInTree } from "../ledger/rules/steps.ts";
import { type OpenPlan, update } from "../ledger/store.ts";
import { say } from "../system/cli.ts";
import { commitOf } from "../system/git.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { diffOf } from "../worktree/diff.ts";
import { startOfPlan } from "./branch.ts";
import { ownChecklists } from "./checklists.ts";
import { writePackets } from "./packets.ts";
import { rewrittenIn } from "./quotes.ts";
import { changeRound, reportOnlyRounds, saveReportOnlyRound } from "./rounds.ts";
import { findingsWithFates } from "./rules/fates.ts";
import { perspectivesForFix, pickPerspectives } from "./rules/perspectives.ts";
import { reviewSettings } from "./rules/verdict.ts";
import { wholePlan } from "./rules/whole_plan.ts";

/** `stepId` is absent where `subject` is the whole plan. */
interface Change {
  subject: Step;
  stepId?: number;
  base: string;
  tree: string;
}

export async function openRound(work: OpenPlan, step: Step, tree: string): Promise<Round> {
  const { root, ledger } = work;
  const round = await newRound(work, { subject: step, stepId: step.id, base: ledger.head, tree });
  const wasPicked = reviewSettings(ledger).perspectives.length === 0;
  if (wasPicked) round.perspectives = perspectivesForFix(ledger, step, round.perspectives);
  round.rewritten = await rewrittenIn(root, round, findingsWithFates(ledger, step));
  await writePackets(work, round);
  await update(work, () => evidenceOf(step).rounds.push(round));
  return round;
}

/** The step that the uncommitted changes belong to, or else the one that was committed last. */
export function stepForDryRun({ ledger }: OpenPlan, tree: WorkingTree): Step | undefined {
  const owner = stepInTree(ledger) ?? (tree.changed.length > 0 ? currentStepOf(ledger) : undefined);
  return owner ?? ledger.steps.findLast(({ commit }) => commit === ledger.head);
}

/** Reviews the uncommitted changes, or else a done step's commit. */
export async function openDryRound(work: OpenPlan, step: Step, tree: WorkingTree): Promise<Round> {
  const change = { subject: step, stepId: step.id, base: work.ledger.head, tree: tree.hash };
  if (step.status !== "done" || !step.commit || tree.changed.length > 0) return openReportOnly(work, change);
  const parent = await commitOf(work.root, `${step.commit}^`);
  if (parent) return openReportOnly(work, { ...change, base: parent, tree: step.commit });
  const why = `Cannot review step ${step.id}: its commit is not in this repository`;
  throw new CliError(EXIT.refused, why, "dev-loop resume");
}

export async function openBranchRound(work: OpenPlan): Promise<Round> {
  const { ledger } = work;
  return openReportOnly(work, { subject: wholePlan(ledger), base: await startOfPlan(work), tree: ledger.head });
}

/** Asked again about the same change, it gives the same round, with the reports that have come in. */
async function openReportOnly(work: OpenPlan, change: Change): Promise<Round> {
  const fingerprint = fingerprintOf(work.ledger, change.tree, change.subject);
  const open = reportOnlyRounds(work).find((round) => round.fingerprint === fingerprint);
  if (open?.unavailable) {
    say(`The last try failed: ${open.unavailable}`);
    return changeRound(work, open, (now) =>
      Object.assign(now, { unavailable: undefined, malformed: {}, fruitlessCalls: 0 }),
    );
  }
  if (open) return open;
  const round = await newRound(work, change);
  await writePackets(work, round);
  await saveReportOnlyRound(work, round);
  return round;
}

async function newRound(work: OpenPlan, { subject, stepId, base, tree }: Change): Promise<Round> {
  const { paths, diff } = await diffOf(work, base, tree);
  if (paths.length === 0) {
    const name = stepId === undefined ? "the plan's commits" : `step ${stepId}`;
    throw new CliError(EXIT.refused, `Cannot review ${name}: the diff is empty`, "dev-loop status");
  }
  const given = reviewSettings(work.ledger).perspectives;
  const picked = given.length > 0 ? given : pickPerspectives(paths, diff, [...ownChecklists(work).keys()]);
  return {
    id: randomBytes(4).toString("hex"),
    stepId,
    fingerprint: fingerprintOf(work.ledger, tree, subject),
    base,
    tree,
    perspectives: [...new Set(picked)],
    reports: {},
    malformed: {},
    fruitlessCalls: 0,
  };
}
