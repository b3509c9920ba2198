// The branch's history: what its commits say about the plan, and how the ledger follows when they are rewritten.
import { Ledger, type Step } from "../../../schema/ledger.ts";
import type { Plan } from "../../../schema/plan.ts";
import { openObjections } from "../ledger/rules/evidence.ts";
import { ownPaths } from "../ledger/rules/own_files.ts";
import { confirmRebasedSteps, reopenStep, returnToPending } from "../ledger/rules/transitions.ts";
import { type OpenPlan, update } from "../ledger/store.ts";
import { say } from "../system/cli.ts";
import { commitOf, except, gitBytes, gitList, isAncestor, tryGit } from "../system/git.ts";
import { headOf } from "../system/head.ts";
import { CliError } from "../system/rules/cli_error.ts";
import { hash } from "../system/rules/hash.ts";
import { listed, oneLine } from "../system/rules/text.ts";
import type { BaseTip } from "../worktree/base_branch.ts";
import { subjectOf } from "./rules/commit_message.ts";
import { type Binding, isOfPlan, type PastCommit, stepIdsIn, trailersIn } from "./rules/trailers.ts";

export const EMPTY_PATCH = hash("", 12);

/** `selection` is as for `git log`. Oldest first. */
export async function readCommits(root: string, ...selection: string[]): Promise<PastCommit[]> {
  const entries = await gitList(root)`log -z --reverse --topo-order '--format=%H %T %cI %P%n%B' ${selection} --`;
  const commits: PastCommit[] = [];
  for (const entry of entries) {
    const endOfHeader = entry.indexOf("\n");
    const [hash = "", tree = "", date = "", ...parents] = entry.slice(0, endOfHeader).trim().split(" ");
    const commit = { hash, tree, date, parents, message: entry.slice(endOfHeader + 1) };
    commits.push({ ...commit, binding: await bindingOf(root, commit) });
  }
  return commits;
}

async function bindingOf(
  root: string,
  { hash, tree, parents, message }: Omit<PastCommit, "binding">,
): Promise<Binding> {
  const sealedTree = trailersIn(message, "Tree").at(-1);
  if (sealedTree === undefined) return (await followsSealedCommit(root, hash, message)) ? "amended" : "unbound";
  if (sealedTree === tree) return "bound";
  const [parent, merged] = parents;
  // A commit of the plan file alone names no change, since it makes none.
  const sealedPatch = trailersIn(message, "Patch").at(-1) ?? (merged ? undefined : EMPTY_PATCH);
  return parent && sealedPatch && sealedPatch === (await patchIdOf(root, parent, tree)) ? "rebased" : "amended";
}

/** Version 0.1.0 named no files. But once a plan's commits do, trailers that name none were copied from the log. */
async function followsSealedCommit(root: string, commit: string, message: string): Promise<boolean> {
  const plan = trailersIn(message, "Plan").at(-1);
  if (plan === undefined) return false;
  const earlier = await gitList(root)`log -z -200 --first-parent --format=%B ${commit} --`;
  return earlier.some((text) => trailersIn(text, "Plan").includes(plan) && trailersIn(text, "Tree").length > 0);
}

/** The plan that the commit names, as it holds it. Undefined where it names none, or holds none that can be read. */
export async function planOfCommit(root: string, { hash, message }: PastCommit): Promise<Plan | undefined> {
  const path = trailersIn(message, "Plan").at(-1);
  if (path === undefined) return undefined;
  const { ok, stdout } = await tryGit(root)`cat-file blob ${hash}:${path}`;
  // The hooks load this file, and seldom need the parser.
  const { parsePlan } = await import("../plan/rules/parse.ts");
  try {
    return ok ? parsePlan(stdout) : undefined;
  } catch (error) {
    if (error instanceof CliError) return undefined;
    throw error;
  }
}

/** From `tip` back, the newest commit that names a plan. What a merge has brought in belongs to other plans. */
export async function newestPlanCommit(root: string, tip: string): Promise<PastCommit | undefined> {
  return (await readCommits(root, "-1", "--first-parent", "--grep=^Dev-Loop-Plan: ", tip))[0];
}

export async function newestPlan(root: string, tip: string): Promise<Plan | undefined> {
  const newest = await newestPlanCommit(root, tip);
  return newest && planOfCommit(root, newest);
}

/** The commits since the plan began, oldest first, without those that one of `tips` holds. */
export async function commitsOfPlan({ root, ledger }: OpenPlan, tips: BaseTip[] = []): Promise<PastCommit[]> {
  const start = await commitOf(root, ledger.baseline.commit);
  // After a rebase, git may have collected the commit that the plan began on.
  return readCommits(root, "HEAD", start ? `^${start}` : "-5000", ...tips.map(({ commit }) => `^${commit}`));
}

/**
 * Makes HEAD the accepted head where it is not simply the next commit: after a rebase, a squash, a pull or an adoption.
 * Each done step finds its commit again, or is open again. `record` is stored in the same write.
 */
export async function moveHead(work: OpenPlan, record?: (ledger: Ledger) => void): Promise<void> {
  await takeInReopenings(work, "HEAD");
  const history = await commitsOfPlan(work);
  const lastTree = (await tryGit(work.root)`rev-parse -q --verify ${work.ledger.head}^{tree}`).stdout.trim();
  const lost = await update(work, (ledger) => {
    record?.(ledger);
    ledger.head = headOf(work);
    const steps = relink(ledger, history, lastTree);
    const { checked } = ledger;
    const tipPassed =
      checked && checked.tree === history.at(-1)?.tree && openObjections(ledger, undefined, checked).length === 0;
    if (tipPassed) confirmRebasedSteps(ledger);
    return steps.map(({ id }) => id);
  });
  if (lost.length > 0) say(`No longer on this branch, so pending again: step ${listed(lost)}.`);
}

/** A colleague's `reopen` travels in the plan file, which our next commit would write over. `tip` has their commits. */
export async function takeInReopenings(work: OpenPlan, tip: string): Promise<void> {
  const { root, ledger } = work;
  if (!(await commitOf(root, ledger.head))) return;
  const gained = await readCommits(root, "--no-merges", `${ledger.head}..${tip}`);
  const newest = gained.findLast((commit) => isOfPlan(ledger, commit));
  if (!newest) return;
  const reasons = (await planOfCommit(root, newest))?.frontMatter.progress?.reopened ?? {};
  for (const step of ledger.steps) {
    const reason = reasons[step.id];
    // Where their branch lacks the step's commit, they have reopened an earlier one.
    if (!reason || !step.commit || !(await isAncestor(root, step.commit, `${newest.hash}^`))) continue;
    // Version 0.1.0 still lists a step as reopened in the commit that redoes it.
    if (stepIdsIn(newest).includes(step.id)) continue;
    await update(work, () => reopenStep(step, reason));
    say(`Step ${step.id} was reopened in another clone: ${oneLine(reason)}`);
  }
}

/** Returns the done steps whose commit `history` no longer holds. `lastTree` is that of the head before the move. */
export function relink(ledger: Ledger, history: PastCommit[], lastTree?: string): Step[] {
  const squashByHand = history.find((commit) => commit.tree === lastTree && !isOfPlan(ledger, commit));
  const lost: Step[] = [];
  // The original plugin's steps have short hashes and no trailers, and may lie before the baseline.
  const linked = ledger.steps.filter(({ status, commit }) => status === "done" && /^\w{40,}$/.test(commit ?? ""));
  for (const step of linked.filter(({ commit }) => !history.some(({ hash }) => hash === commit))) {
    const candidates = history.filter(({ hash }) => !step.earlierCommits?.includes(hash));
    const found =
      candidates.findLast((commit) => isOfPlan(ledger, commit) && stepIdsIn(commit).includes(step.id)) ??
      (squashByHand && { ...squashByHand, binding: "amended" as const }) ??
      candidates.findLast((commit) => !isOfPlan(ledger, commit) && commit.message.startsWith(subjectOf(ledger, step)));
    if (found) moveTo(step, found);
    else lost.push(step);
  }
  for (const step of lost) returnToPending(step);
  return lost;
}

/** An amended commit gets here only once a person has adopted it. Its trailers cannot say so, so the plan file must. */
function moveTo(step: Step, { hash, binding }: PastCommit): void {
  step.commit = hash;
  step.rebased = binding === "rebased" || binding === "unbound" || undefined;
  step.amended = binding === "amended" || undefined;
  if (step.amended) step.plainCommit = true;
}

/**
 * Names a change: the same for the same lines in the same surroundings, wherever in their files. Plan files are left out.
 * `git patch-id` will not do: it ignores white space, which in Python or YAML changes what the code means.
 */
export async function patchIdOf(root: string, from: string, to: string): Promise<string> {
  const patch = await gitBytes(root)`
    -c core.quotePath=true diff-tree -r -p --full-index --no-renames --indent-heuristic
    --ignore-submodules=none ${from} ${to} ${except(ownPaths("plan"))}`;
  // Line numbers and blob ids move with a rebase. A binary file has only its ids to show what changed.
  const lines = patch.toString("latin1").replace(/^@@ .*$|^index .*$(?!\nBinary files )/gm, "");
  return hash(lines, 12);
}
