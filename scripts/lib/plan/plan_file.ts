// Reads, writes and stages the running plan's file.
import type { Plan } from "../../../schema/plan.ts";
import { backupOf, ownPath } from "../ledger/paths.ts";
import { archiveFolder, exclude, type OpenPlan, removeTemporaryFiles } from "../ledger/store.ts";
import { say } from "../system/cli.ts";
import { readIfExists, writeAtomically } from "../system/files.ts";
import { ADD, git } from "../system/git.ts";
import { hash } from "../system/rules/hash.ts";

export function planText(work: OpenPlan): string | undefined {
  return readIfExists(ownPath(work, work.ledger.planDoc));
}

/** The plan file as it was last accepted, unless both it and its backup are gone. */
export function acceptedPlanText(work: OpenPlan): string | undefined {
  const text = planText(work);
  return text !== undefined && hash(text) === work.ledger.planHash ? text : readIfExists(backupOf(work).plan);
}

export async function acceptedPlan(work: OpenPlan): Promise<Plan> {
  const { parsePlan } = await import("./rules/parse.ts");
  const { title, steps } = work.ledger;
  const accepted = acceptedPlanText(work);
  return accepted === undefined ? { title, frontMatter: {}, background: "", steps } : parsePlan(accepted);
}

/** Before the plan file is replaced or removed: saves it in the archive, if it has edits that were never accepted. */
export async function keepHandEdit(work: OpenPlan): Promise<void> {
  const text = planText(work);
  if (text === undefined || hash(text) === work.ledger.planHash) return;
  const copy = `${archiveFolder(work, work.slug)}-edited-plan.md`;
  await writeAtomically(copy, text);
  say(`The plan file had been edited by hand. That version is kept at ${copy}`);
}

export async function writePlan(work: OpenPlan, text: string): Promise<void> {
  const path = ownPath(work, work.ledger.planDoc);
  if (text !== readIfExists(path)) await writeAtomically(path, text);
  removeTemporaryFiles(path);
}

/** Even where `.claude/` is ignored. A plan that is not kept is hidden from git instead, so that no `git add -A` takes it. */
export async function stagePlan(work: OpenPlan): Promise<void> {
  const { planDoc, keepPlan } = work.ledger;
  if (keepPlan) await git(work.root)`${ADD} --force -- ${planDoc}`;
  else await exclude(work, [planDoc]);
}
