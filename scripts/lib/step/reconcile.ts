// Compares HEAD with the ledger. A new commit that holds a verified tree is accepted, whoever made it.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Ledger, Step } from "../../../schema/ledger.ts";
import { lockOf, type PlanLocation } from "../ledger/paths.ts";
import { acceptHead } from "../ledger/rules/baseline.ts";
import { gatesPassed } from "../ledger/rules/evidence.ts";
import { stepInProgress } from "../ledger/rules/steps.ts";
import { type OpenPlan, readLedger, reloadLedger, update } from "../ledger/store.ts";
import { planText } from "../plan/plan_file.ts";
import { isVerified } from "../review/rules/verdict.ts";
import { say } from "../system/cli.ts";
import { lock } from "../system/files.ts";
import { isPushed, tryGit } from "../system/git.ts";
import { branchOf, headOf } from "../system/head.ts";
import { CliError } from "../system/rules/cli_error.ts";
import { endOneOff } from "./end_one_off.ts";
import { readCommits } from "./history.ts";
import { resealHead, rewriteHead } from "./make_commit.ts";
import { driftOf, planHashAfter, refreshPlan } from "./plan_drift.ts";
import { commitMessage } from "./rules/commit_message.ts";
import { completeStep } from "./rules/progress.ts";
import { isPlanUpdate, type PastCommit, stepIdsIn } from "./rules/trailers.ts";

/** "write" is for the holder of the work lock. Whoever else holds it is in mid-commit, and will reconcile by itself. */
export async function reconcile(work: OpenPlan, mode: "read" | "write" | "write unless busy"): Promise<void> {
  const { closed, branch, head } = work.ledger;
  if (closed || (branch !== null && branch !== branchOf(work))) return;
  if (headOf(work) === head && !wasAborted(work)) return;
  if (mode !== "write unless busy") return accept(work, mode);

  const release = await lock(lockOf(work, "work"), 0);
  if (!release) return;
  try {
    reloadLedger(work);
    await accept(work, "write");
  } finally {
    release();
  }
}

/** A merge is on record, but `git merge --abort` has undone it, or it never began. */
function wasAborted(work: OpenPlan): boolean {
  const { merging, head } = work.ledger;
  return merging !== undefined && headOf(work) === head && !existsSync(join(work.gitDir, "MERGE_HEAD"));
}

/** Whether HEAD holds exactly `tree`, but for the plan file. */
async function headHolds({ root, ledger }: OpenPlan, tree: string): Promise<boolean> {
  const { ok, stdout } = await tryGit(root)`diff-tree -r -z --name-only --ignore-submodules=none ${tree} HEAD`;
  return ok && stdout.split("\0").every((path) => path === "" || path === ledger.planDoc);
}

async function accept(work: OpenPlan, mode: "read" | "write"): Promise<void> {
  const change = wasAborted(work) ? forgetMerge : await acceptanceOf(work, mode);
  if (!change) return;
  if (mode === "read") return change(work.ledger);
  await update(work, change);
  if (work.ledger.oneOff && work.ledger.closed) await endOneOff(work);
}

type Change = (ledger: Ledger) => void;

function forgetMerge(ledger: Ledger): void {
  ledger.merging = undefined;
}

/** What to record of HEAD, or nothing if it is a stray. Only a direct child of the accepted head can be accepted. */
async function acceptanceOf(work: OpenPlan, mode: "read" | "write"): Promise<Change | undefined> {
  const { ledger } = work;
  const [head] = await readCommits(work.root, "-1", "HEAD");
  const [parent, merged, ...others] = head?.parents ?? [];
  if (!head || parent !== ledger.head || others.length > 0) return undefined;
  if (merged !== undefined) return merged === ledger.merging?.commit ? checkedMerge(work, head, mode) : undefined;
  return (await verifiedStep(work, head, mode)) ?? planUpdate(work, head);
}

async function checkedMerge(work: OpenPlan, head: PastCommit, mode: "read" | "write"): Promise<Change | undefined> {
  const { checked } = work.ledger;
  // A pass of the same files at `finish` or under `recover --adopt` did not judge this merge.
  if (checked?.parents !== head.parents.join(" ")) return undefined;
  if (!gatesPassed(work.ledger, checked.tree) || !(await headHolds(work, checked.tree))) return undefined;
  if (mode === "write") await resealHead(work);
  return (ledger) => {
    acceptHead(ledger, headOf(work), checked.results);
    const { from = "", mended: files = [] } = ledger.merging ?? {};
    if (files.length > 0) (ledger.mendedMerges ??= []).push({ commit: ledger.head, from, files });
    forgetMerge(ledger);
  };
}

async function verifiedStep(work: OpenPlan, head: PastCommit, mode: "read" | "write"): Promise<Change | undefined> {
  const step = stepInProgress(work.ledger);
  const tree = step?.evidence?.gates?.tree;
  if (!step || !tree || !isVerified(work.ledger, step, tree) || !(await headHolds(work, tree))) return undefined;

  const writtenPlan = mode === "write" ? await annotateCommit(work, step, head) : undefined;
  const commit = headOf(work);
  const planHash = await planHashAfter(work, writtenPlan);
  if (mode === "write") say(`Step ${step.id} is done: commit ${commit.slice(0, 7)} holds the verified tree.`);
  return (ledger) => {
    if (commit === head.hash && head.binding !== "bound") step.plainCommit = true;
    completeStep(ledger, step, commit, new Date().toISOString());
    ledger.planHash = planHash;
  };
}

/** A commit of ours that changes the plan file alone. One that came from a remote is a colleague's, and has news for `resume`. */
async function planUpdate(work: OpenPlan, head: PastCommit): Promise<Change | undefined> {
  if (!isPlanUpdate(work.ledger, head) || !(await headHolds(work, work.ledger.head))) return undefined;
  return (await isPushed(work.root, head.hash)) ? undefined : (ledger) => acceptHead(ledger, head.hash, []);
}

/**
 * Gives someone's plain commit of a verified tree what ours would have had: the plan, the subject and the trailers.
 * Returns the plan file's text as written, unless a hand edit has kept it out.
 */
async function annotateCommit(work: OpenPlan, step: Step, head: PastCommit): Promise<string | undefined> {
  const isPlanEdited = (await driftOf(work)) !== undefined;
  if (!isPlanEdited) await refreshPlan(work, step);
  const writtenPlan = isPlanEdited ? undefined : planText(work);

  if (stepIdsIn(head).includes(step.id) && head.binding === "bound") return writtenPlan;
  if (await isPushed(work.root, "HEAD")) say("The commit is pushed already, so its message stays as it is.");
  else await addTrailers(work, step, head, !isPlanEdited);
  return writtenPlan;
}

async function addTrailers(work: OpenPlan, step: Step, head: PastCommit, withPlan: boolean): Promise<void> {
  const [subject = "", ...body] = head.message.split("\n");
  const underOurSubject = commitMessage(work.ledger, step, body.join("\n"));
  // Another subject than the step's becomes the first line of the body.
  const message = underOurSubject.startsWith(subject)
    ? underOurSubject
    : commitMessage(work.ledger, step, head.message);
  const complaint = await rewriteHead(work, message, { withPlan });
  say(
    complaint
      ? `Could not add the trailers: ${complaint}`
      : "Amended the commit: it gained the step's subject, the trailers and the plan.",
  );
}

/** For a hook: the plan, brought up to date with HEAD, or the `CliError` that says why its ledger cannot be read. */
export async function reconciled(place: PlanLocation): Promise<OpenPlan | CliError> {
  try {
    const work = { ...place, ledger: readLedger(place) };
    await reconcile(work, "write unless busy");
    return work;
  } catch (error) {
    if (error instanceof CliError) return error;
    throw error;
  }
}
