// The plan's branch on the remote, to which a pull request's reviewers may commit too.
import { isDeepStrictEqual } from "node:util";
import { type OpenPlan, update } from "../ledger/store.ts";
import { newestPlan, patchIdOf, planOfCommit, readCommits, takeInReopenings } from "../step/history.ts";
import { indented } from "../step/message_hook.ts";
import { isOfPlan, stepIdsIn } from "../step/rules/trailers.ts";
import { say } from "../system/cli.ts";
import { type CommandResult, git, isAncestor, tryGit } from "../system/git.ts";
import { branchOf, headOf } from "../system/head.ts";
import { waitForRemote } from "../system/process.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { command, oneLine } from "../system/rules/text.ts";
import { type BaseTip, baseTips, fetchBranch, hasRemote, tipOn } from "../worktree/base_branch.ts";
import { watchingHooks } from "../worktree/main_checkout.ts";
import { keepFilesInTheWay } from "../worktree/safekeeping/files.ts";
import { keepRef } from "../worktree/safekeeping/refs.ts";
import { followSubmodules } from "../worktree/submodules.ts";
import { acceptBranch } from "./closed_plan.ts";
import { pushRemoteOf } from "./github.ts";
import { hasMoved, mergeIn } from "./merge_in.ts";

/** Brings in what others have pushed, such as a suggestion that was applied in the browser, or a colleague's `reopen`. */
export async function pullBranch(work: OpenPlan, { toPush }: { toPush: boolean }): Promise<void> {
  const { root, ledger } = work;
  const remote = await pushRemoteOf(work);
  const branch = toPush ? requireBranch(work) : branchOf(work);
  if (!branch || !(await hasRemote(root, remote))) return;
  const { ok, stderr } = await fetchBranch(root, remote, branch);
  // The branch is new, or the push will say what is wrong.
  if (!ok && toPush) return;
  const tip = await tipOn(root, remote, branch);
  if (!ok && tip) say(`Warning: could not fetch ${tip.name}, so going by what is known here: ${oneLine(stderr)}`);
  if (!tip || tip.commit === ledger.pushed?.commit || !(await hasMoved(work, tip))) return;

  if (await isAncestor(root, "HEAD", tip.commit)) {
    await keepFilesInTheWay(work, tip.commit);
    await git(root)`-c branch.${branch}.mergeOptions= merge --ff-only --no-autostash ${tip.commit}`;
    await followSubmodules(root);
    say(`Took the new commits of ${tip.name}.`);
    return acceptBranch(work, "finish");
  }
  const shared = ledger.pushed?.commit ?? ledger.steps.find(({ status }) => status === "done")?.commit;
  if (shared && (await isAncestor(root, shared, tip.commit)) && (await isAncestor(root, shared, "HEAD"))) {
    await requireTheirSteps(work, tip);
    await takeInReopenings(work, tip.commit);
    return mergeIn(work, tip, { ofOwnBranch: true });
  }
  if (ledger.pushed && (await isOnlyRebased(work, ledger.pushed.commit, tip))) {
    const pushed = { ...ledger.pushed, commit: tip.commit };
    await update(work, (stored) => (stored.pushed = pushed));
    return say(`${tip.name} was rebased there, and has no change that this branch lacks.`);
  }
  const why = `${tip.name} has commits that this branch lacks, and one of the two was rewritten or is another plan's`;
  // A branch that was pushed by hand and then rebased, or an earlier plan's of the same name, is no reason not to merge.
  if (!toPush && !ledger.pushed) return say(`Warning: ${why}. They are left out.`);
  const task = "A person decides which to keep, and merges, resets or pushes by hand";
  const compare = command("git", "-C", root, "log", "--oneline", "--left-right", `HEAD...${tip.name}`, "--");
  throw new CliError(EXIT.person, `Cannot ${toPush ? "push" : "finish"}: ${why}. ${task}.`, compare);
}

/** As by GitHub's "Update with rebase": beyond the base, `tip` has the very messages and changes that were pushed. */
async function isOnlyRebased(work: OpenPlan, pushed: string, tip: BaseTip): Promise<boolean> {
  const notOnBase = (await baseTips(work)).map(({ commit }) => `^${commit}`);
  const contentOf = async (head: string): Promise<string[]> => {
    const commits = await readCommits(work.root, head, ...notOnBase);
    return Promise.all(
      commits.map(async ({ hash, message }) => message + (await patchIdOf(work.root, `${hash}^`, hash))),
    );
  };
  return isDeepStrictEqual(await contentOf(pushed), await contentOf(tip.commit));
}

/** A merge keeps our plan file, so a step that a colleague has added, and not done yet, would be lost without a word. */
async function requireTheirSteps({ root, ledger }: OpenPlan, tip: BaseTip): Promise<void> {
  const theirs = (await readCommits(root, "--no-merges", `HEAD..${tip.commit}`)).filter((commit) =>
    isOfPlan(ledger, commit),
  );
  const [first] = theirs;
  if (!first) return;
  const before = await newestPlan(root, `${first.hash}^`);
  const after = await planOfCommit(root, theirs.at(-1) ?? first);
  const accountedFor = [...(before?.steps ?? ledger.steps).map(({ id }) => id), ...theirs.flatMap(stepIdsIn)];
  // Both sides may have given a new step the same number.
  const lacking = after?.steps.find(
    ({ id, title }) => !accountedFor.includes(id) && !ledger.steps.some((step) => step.title === title),
  );
  if (!lacking) return;
  const why = `Cannot finish: the plan on ${tip.name} has gained a step, "${lacking.title}". Add it here, then do or defer it`;
  throw new CliError(EXIT.refused, why, command("dev-loop", "add", lacking.title, `--goal=${lacking.goal}`));
}

/** Pushes `commit` as the plan's branch. */
export async function pushBranch(work: OpenPlan, commit: string, retryCommand: string): Promise<void> {
  const { root } = work;
  const remote = await pushRemoteOf(work);
  const branch = requireBranch(work);
  const replaced = await commitToReplace(work, remote, commit);
  const lease = replaced ? [`--force-with-lease=refs/heads/${branch}:${replaced}`] : [];
  // A pre-push hook may look at the local name.
  const source = commit === headOf(work) ? `refs/heads/${branch}` : commit;

  const limit = waitForRemote(`${remote} to take the push`);
  const push = (): Promise<CommandResult> =>
    tryGit(root, { limit })`push ${lease} -- ${remote} ${source}:refs/heads/${branch}`;
  const { ok, stdout, stderr } = await watchingHooks(work, push);
  if (!ok) {
    const task = `A person mends that, and then runs \`${retryCommand}\`.`;
    // Only a pre-push hook writes to stdout.
    const hook = stdout.trim() && `\nThe pre-push hook says:${indented(stdout)}`;
    const why = `Cannot push ${branch} to ${remote}. Git says:\n${stderr.trim()}${hook}\n${task}`;
    throw new CliError(EXIT.person, why, hook ? "git status" : "git remote -v");
  }
  await git(root)`config branch.${branch}.remote ${remote}`;
  await git(root)`config branch.${branch}.merge refs/heads/${branch}`;
  say(`Pushed ${branch} to ${remote}.`);
  if (!replaced) return;
  const ref = await keepRef(work, "pushed", replaced);
  say(`That replaced its earlier commits there, which are kept under ${ref}`);
}

/** The remote's tip, where `commit` does not grow from it although this branch has had it: after a squash or a rebase. */
async function commitToReplace(work: OpenPlan, remote: string, commit: string): Promise<string | undefined> {
  const { root, ledger } = work;
  const branch = requireBranch(work);
  const tip = (await tipOn(root, remote, branch))?.commit;
  if (!tip || (await isAncestor(root, tip, commit))) return undefined;
  if (tip !== ledger.pushed?.commit && !(await isAncestor(root, tip, "HEAD"))) return undefined;
  // The branch may have been deleted there since it was fetched, and then a lease on it would never hold.
  const listing = await tryGit(root, {
    limit: waitForRemote(`${remote} to answer`),
  })`ls-remote -- ${remote} refs/heads/${branch}`;
  return listing.ok && listing.stdout === "" ? undefined : tip;
}

export function requireBranch(work: OpenPlan): string {
  const branch = branchOf(work);
  if (branch) return branch;
  throw new CliError(
    EXIT.refused,
    "Cannot push: HEAD is detached",
    command("git", "-C", work.root, "switch", "-c", work.slug),
  );
}
