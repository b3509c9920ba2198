// Gets a plan whose steps are all done ready to land: its plan file committed, the base merged in, every gate passed.
import { asReopened, whileOpen } from "../branch/closed_plan.ts";
import { commitLateWaivers, commitNotes, commitPlan, commitPlanRemoval } from "../branch/commit_plan.ts";
import { targetRemoteOf } from "../branch/github.ts";
import { howItLanded } from "../branch/landed.ts";
import { hasMoved, mergeIn } from "../branch/merge_in.ts";
import { pullBranch } from "../branch/remote_branch.ts";
import { requireCheckpoint } from "../gates/checkpoint.ts";
import { acceptCommand, doubtLines, doubtNotice, openDoubts } from "../ledger/rules/doubts.ts";
import { unwaived } from "../ledger/rules/objections.ts";
import { uncommittedPaths } from "../ledger/rules/snapshot.ts";
import { isOpen } from "../ledger/rules/steps.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { criteriaLine } from "../review/rules/criteria.ts";
import { criteriaOfPlan } from "../review/tester.ts";
import { plainCommitsOf, treeWithout, withheldInHistory } from "../step/plain_commits.ts";
import { driftOf } from "../step/plan_drift.ts";
import { nextAction, refusal } from "../step/rules/next.ts";
import { subjectLine } from "../step/rules/trailers.ts";
import { takeSnapshot } from "../step/snapshot.ts";
import { say } from "../system/cli.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { command, listed } from "../system/rules/text.ts";
import { type BaseTip, baseTips, fetchBase, isOnBase } from "../worktree/base_branch.ts";
import { workingTree } from "../worktree/working_tree.ts";
import { type FinishRequest, tipToLandOn } from "./land.ts";

interface Readiness {
  /** The tips of the base that the branch now holds. */
  tips: BaseTip[];
  /** The base has the work already, so nothing was done. */
  landed: boolean;
}

const MEND_IN_STEP = {
  advice: "Mend that in a new step",
  mendCommand: command("dev-loop", "add", "Mend what the final checks found"),
};
const MEND_HISTORY = {
  advice:
    "A later commit does not take a file out of the history. Rewrite its commit, or remove it and finish with --squash",
  mendCommand: "git log --stat --max-count=20",
};

export async function prepareFinish(work: OpenPlan, request: FinishRequest): Promise<Readiness> {
  const { choice } = request;
  const wasClosed = work.ledger.closed !== undefined;
  await requireStepsDone(asReopened(work), request, { despiteDrift: wasClosed });

  const criteria = await criteriaOfPlan(work);
  if (criteria.length > 0) say(`${criteriaLine(criteria)}.`);

  const syncs = choice !== "keep" && !isOnBase(work);
  const allTips = syncs ? await fetchBase(work, choice === "pr" ? await targetRemoteOf(work) : undefined) : [];
  // The local base may have commits of its own. A merge needs them; a pull request must not publish them.
  const tips = choice === "merge" ? allTips : allTips.slice(0, 1);
  const mayHaveLanded = syncs && !work.ledger.steps.some(isOpen);
  const how = mayHaveLanded && (await howItLanded(work, choice === "pr" ? tips : allTips));
  if (how) {
    say(`The work has landed: ${how}.`);
    return { tips, landed: true };
  }
  // Where the plan cannot land, that is better said before the gates run.
  if (choice === "merge") await tipToLandOn(work, tips, request);

  await whileOpen(work, "finish", async () => {
    if (syncs) await pullBranch(work, { toPush: choice === "pr" });
    await requireStepsDone(work, request);
    // Whatever became of the plan file on a closed plan, or in its pull request, is someone's own doing.
    const leavesPlanFile = wasClosed || (await driftOf(work));
    if (request.withoutPlan) await commitPlanRemoval(work, tips);
    else if (leavesPlanFile) await commitNotes(work);
    else if (work.ledger.steps.some(({ status }) => status === "done")) await commitPlan(work);
    for (const tip of tips) {
      if (await hasMoved(work, tip)) await mergeIn(work, tip);
    }
    await commitLateWaivers(work);
    await checkBranch(work, syncs ? allTips : await baseTips(work), request);
    requireNoDoubt(work, request);
    // A hook, the setup or a person may have changed the files or the branch meanwhile.
    await requireStepsDone(work, request);
  });
  return { tips, landed: false };
}

/** For a draft, one step is enough, once the edits of the others are out of the tree. */
async function requireStepsDone(work: OpenPlan, { draft }: FinishRequest, { despiteDrift = true } = {}): Promise<void> {
  const snapshot = await takeSnapshot(work);
  const action = nextAction(despiteDrift ? { ...snapshot, drift: undefined } : snapshot);
  if (action.kind === "finish") return;
  const isBetweenSteps = action.step !== undefined && uncommittedPaths(snapshot.tree).length === 0;
  if (draft && isBetweenSteps && work.ledger.steps.some(({ status }) => status === "done")) return;
  const open = work.ledger.steps.filter(isOpen).map(({ id }) => id);
  throw refusal(open.length > 0 ? `finish, with step ${listed(open)} open` : "finish", action);
}

/** The checkpoint for the whole branch. Each step and merge has had its own, so only plain commits are judged anew. */
async function checkBranch(work: OpenPlan, tips: BaseTip[], request: FinishRequest): Promise<void> {
  const { choice, history, retryCommand } = request;
  const plainCommits = await plainCommitsOf(work, tips);
  if (plainCommits.length > 0) {
    say("These commits were made outside the steps. They go through the checks now, but have had no review:");
    say(...plainCommits.map((commit) => `  ${commit.hash.slice(0, 7)} ${subjectLine(commit)}`));
  }
  const tree = await workingTree(work);
  // The branch's commits may go nowhere: a squash hands over only the tree.
  const staysHere = history === "squash" || choice === "keep" || isOnBase(work);
  const targets = choice === "pr" ? tips.slice(0, 1) : tips;
  const inHistory = await withheldInHistory(work, staysHere ? [] : targets);
  const from = await treeWithout(work.root, tree.hash, plainCommits);
  await requireCheckpoint(
    // A choice that is made right after the plain `finish` reuses its run.
    { work, kind: "finish", tree, from, inHistory, retryCommand, fresh: choice === undefined },
    { what: "finish", ...(unwaived(work.ledger, undefined, inHistory).length > 0 ? MEND_HISTORY : MEND_IN_STEP) },
  );
}

/** Doubts stop only what lands. */
function requireNoDoubt({ ledger }: OpenPlan, { choice, retryCommand }: FinishRequest): void {
  const doubts = openDoubts(ledger);
  if (doubts.length === 0 || (choice !== "merge" && choice !== "pr")) return say(...doubtNotice(doubts));
  const why = [
    `Cannot finish with ${choice} while this is in doubt:`,
    ...doubtLines(doubts),
    `Mend that, or a person accepts it with \`${acceptCommand(doubts)}\``,
  ];
  const objections = doubts.map(({ key, message }) => ({ key, message }));
  throw new CliError(EXIT.person, why.join("\n"), retryCommand, { gates: ledger.checked?.results, objections });
}
