// Compares HEAD with the ledger. A new commit that holds a verified tree is accepted, whoever made it.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Ledger, Step } from "../../../schema/ledger.ts";
import { lockOf } from "../ledger/paths.ts";
import { acceptHead } from "../ledger/rules/baseline.ts";
import { gatesPassed } from "../ledger/rules/evidence.ts";
import { stepInProgress } from "../ledger/rules/steps.ts";
import { type OpenPlan, reloadLedger, update } from "../ledger/store.ts";
import { planText, stagePlan } from "../plan/plan_file.ts";
import { isVerified } from "../review/rules/verdict.ts";
import { say } from "../system/cli.ts";
import { git, gitLine, tryGit } from "../system/git.ts";
import { isPushed } from "../system/git_queries.ts";
import { branchOf, headOf } from "../system/head.ts";
import { lock } from "../system/lock.ts";
import { oneLine } from "../system/rules/text.ts";
import { driftOf, planHashAfter, refreshPlan } from "./plan_drift.ts";
import { commitMessage, trailersIn } from "./rules/commit_message.ts";
import { completeStep } from "./rules/complete.ts";

/** "write" is for the holder of the work lock. Whoever else holds it is in mid-commit, and will reconcile by itself. */
export async function reconcile(work: OpenPlan, mode: "read" | "write" | "write unless busy"): Promise<void> {
  const { closed, branch, head } = work.ledger;
  if (closed || (branch !== null && branch !== branchOf(work))) return;
  if (headOf(work) === head && !wasAborted(work)) return;
  if (mode !== "write unless busy") return accept(work, mode === "write");

  const release = await lock(lockOf(work, "work"), 0);
  if (!release) return;
  try {
    reloadLedger(work);
    await accept(work, true);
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

async function accept(work: OpenPlan, write: boolean): Promise<void> {
  const { root, ledger } = work;
  const apply = async (change: (ledger: Ledger) => void): Promise<void> =>
    write ? update(work, change) : change(ledger);
  if (wasAborted(work)) return apply((ledger) => delete ledger.merging);
  const log = await git(root)`log -1 --no-show-signature --format=%H%x00%P%x00%b HEAD --`;
  const [head = "", parents, body = ""] = log.split("\0");

  const { merging, checked } = ledger;
  if (merging && checked && parents === `${ledger.head} ${merging.commit}`) {
    if (!gatesPassed(ledger, checked.tree) || !(await headHolds(work, checked.tree))) return;
    return apply((ledger) => {
      acceptHead(ledger, head, checked.results);
      ledger.merging = undefined;
    });
  }
  if (parents !== ledger.head) return;

  const step = stepInProgress(ledger);
  const tree = step?.evidence?.gates?.tree;
  if (step && tree && isVerified(ledger, step, tree) && (await headHolds(work, tree))) {
    const written = write ? await annotate(work, step, body) : undefined;
    const commit = headOf(work);
    const planHash = await planHashAfter(work, written);
    const plainCommit = (commit === head && trailersIn(body, "Step").length === 0) || undefined;
    await apply((ledger) => {
      completeStep(ledger, Object.assign(step, { plainCommit }), commit, new Date().toISOString());
      ledger.planHash = planHash;
    });
    if (write) say(`Step ${step.id} is done: commit ${commit.slice(0, 7)} holds the verified tree.`);
  } else if (trailersIn(body, "Plan").includes(ledger.planDoc) && trailersIn(body, "Step").length === 0) {
    if (await headHolds(work, ledger.head)) await apply((ledger) => acceptHead(ledger, head, []));
  }
}

/** Gives someone's plain commit what ours would have had: the plan, the review tail and the trailers. */
async function annotate(work: OpenPlan, step: Step, body: string): Promise<string | undefined> {
  const { root, ledger } = work;
  const drifted = await driftOf(work);
  if (!drifted) await refreshPlan(work, step);
  const written = drifted ? undefined : planText(work);
  if (trailersIn(body, "Step").includes(String(step.id))) return written;
  if (await isPushed(root, "HEAD")) {
    say("The commit is pushed already, so its message stays as it is, without dev-loop's trailers.");
    return written;
  }
  const subject = await gitLine(root)`log -1 --no-show-signature --format=%s HEAD --`;
  const message = commitMessage(ledger, step, body);
  const input = message.startsWith(subject) ? message : commitMessage(ledger, step, `${subject}\n\n${body}`);
  const plan = drifted ? [] : [ledger.planDoc];
  if (!drifted) await stagePlan(work);
  // The user's hooks have seen these files already, and a second run could change them.
  const { ok, stderr } = await tryGit(root, { input })`
    -c core.hooksPath=/dev/null commit --amend --only --allow-empty --cleanup=whitespace -F - -- ${plan}`;
  say(
    ok
      ? "Amended the commit: it gained the step's subject, the trailers and the plan."
      : `Could not add the trailers: ${oneLine(stderr)}`,
  );
  return written;
}
