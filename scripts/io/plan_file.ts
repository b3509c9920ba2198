// The running plan's file: noticing a hand edit, and refreshing it for a commit.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Step } from "../../schema/ledger.ts";
import type { Plan } from "../../schema/plan.ts";
import { hash } from "../rules/hash.ts";
import { followupSteps } from "../rules/review/followups.ts";
import type { Snapshot } from "../rules/snapshot.ts";
import { stepInTree } from "../rules/steps.ts";
import { Stop } from "../rules/stop.ts";
import { command, listed } from "../rules/text.ts";
import { say } from "./cli.ts";
import { readIfExists, writeAtomically } from "./files.ts";
import { ADD, git, run } from "./git.ts";
import { sweep, type Work } from "./ledger.ts";
import { backupOf, ownPath } from "./places.ts";
import { archiveFolder } from "./registry.ts";

export function planText(work: Work): string | undefined {
  return readIfExists(ownPath(work, work.ledger.planDoc));
}

/** The plan as it was last accepted. */
export async function acceptedPlan(work: Work): Promise<Plan> {
  const { parsePlan } = await import("../rules/plan/parse.ts");
  const [text, { title, steps }] = [planText(work), work.ledger];
  const accepted = text !== undefined && hash(text) === work.ledger.planHash ? text : readIfExists(backupOf(work).plan);
  return accepted === undefined ? { title, frontMatter: {}, steps } : parsePlan(accepted);
}

export async function driftOf(work: Work): Promise<Snapshot["drift"]> {
  const { ledger } = work;
  const text = planText(work);
  if (text === undefined) return { why: `the plan file ${ledger.planDoc} is missing`, command: "dev-loop resume" };
  if (hash(text) === ledger.planHash) return undefined;

  const [{ parsePlan }, changes] = await Promise.all([
    import("../rules/plan/parse.ts"),
    import("../rules/plan/changes.ts"),
  ]);
  const path = join(work.root, ledger.planDoc);
  const undo = `To drop the edit instead: ${command("cp", backupOf(work).plan, path)}`;
  const amend = command("dev-loop", "amend", "--plan", path);
  try {
    const [plan, accepted, step] = [parsePlan(text), await acceptedPlan(work), stepInTree(ledger)];
    // A commit that was cut short may have appended its follow-up steps already.
    const known = [...accepted.steps, ...ledger.steps, ...(step ? followupSteps(ledger, step) : [])];
    const steps = [...changes.changedSteps(plan, known), ...changes.missingSteps(plan, accepted)];
    const what = [
      ...steps.map(({ id }) => `step ${id}`),
      ...Object.keys(changes.changedSettings(plan, accepted, ledger)),
    ];
    return what.length > 0
      ? { why: `the plan file was edited by hand (${listed(what)}). ${undo}`, command: amend }
      : undefined;
  } catch (error) {
    if (!(error instanceof Stop)) throw error;
    return { why: `the plan file was edited by hand. ${error.message}. Mend it first. ${undo}`, command: amend };
  }
}

/** Before the plan file is replaced or removed: saves it in the archive, if it has edits that were never accepted. */
export async function keepHandEdit(work: Work): Promise<void> {
  const text = planText(work);
  if (text === undefined || hash(text) === work.ledger.planHash) return;
  const copy = `${archiveFolder(work, work.slug)}-edited-plan.md`;
  await writeAtomically(copy, text);
  say(`The plan file had been edited by hand. That version is kept at ${copy}`);
}

export async function writePlan(work: Work, text: string): Promise<void> {
  const path = ownPath(work, work.ledger.planDoc);
  if (text !== readIfExists(path)) await writeAtomically(path, text);
  sweep(path);
}

/** Brings the front matter up to date, and appends the steps that the review of `step` calls for. */
export async function refreshPlan(work: Work, step?: Step): Promise<void> {
  const { refreshed } = await import("../rules/plan/changes.ts");
  await writePlan(work, refreshed(planText(work) ?? "", work.ledger, step && followupSteps(work.ledger, step)));
  // Once committed, the plan meets the project's own `prettier --check`.
  const prettier = join(work.root, "node_modules", ".bin", "prettier");
  if (!existsSync(prettier)) return;
  const plain = planText(work) ?? "";
  await run(work.root, [prettier, "--write", work.ledger.planDoc]);
  if (await driftOf(work)) await writePlan(work, plain);
}

/** The `planHash` to record after we have written the plan. A commit hook may have rewritten it since, so look. */
export async function planHashAfter(work: Work, written: string | undefined): Promise<string> {
  const text = planText(work);
  return text !== undefined && (text === written || !(await driftOf(work))) ? hash(text) : work.ledger.planHash;
}

/** Even where `.claude/` is ignored. */
export async function stagePlan({ root, ledger }: Work): Promise<void> {
  await git(root, [...ADD, "--force", "--", ledger.planDoc]);
}
