// Lands the plan's branch on the local base, wherever that is checked out. It never stashes or overwrites.
// Whatever the shape of the commit that lands, it has HEAD's tree, which is the one that passed.
import { existsSync } from "node:fs";
import type { Settings } from "../../../schema/settings.ts";
import { saysWhatToInstall } from "../gates/setup.ts";
import { requireCheckout } from "../ledger/paths.ts";
import { type OpenPlan, update } from "../ledger/store.ts";
import { readCommits } from "../step/history.ts";
import { makeCommit } from "../step/make_commit.ts";
import { underAcceptedSubject } from "../step/message_hook.ts";
import { isOfPlan, trailersIn } from "../step/rules/trailers.ts";
import { say } from "../system/cli.ts";
import { changedPaths, type CommandResult, commitOf, gitLine, isAncestor, isPushed, tryGit } from "../system/git.ts";
import { branchOf, headOf } from "../system/head.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { command, listed, oneLine } from "../system/rules/text.ts";
import { baseRemoteOf, type BaseTip, tipOn } from "../worktree/base_branch.ts";
import { watchingHooks } from "../worktree/main_checkout.ts";
import { keepWhatFiltersHide } from "../worktree/safekeeping/files.ts";
import { checkoutOfBranch } from "../worktree/worktree.ts";
import { layOut } from "./lay_out.ts";
import { landingMergeBody, planSubjects } from "./rules/landing_messages.ts";

export type Choice = "merge" | "pr" | "keep" | "discard";

/** What a call of `finish` asks for. */
export interface FinishRequest {
  /** Without one, `finish` only gets the plan ready. */
  choice: Choice | undefined;
  history: Settings["history"];
  /** For the pull request, and for a commit that stands for several steps. */
  title: string | undefined;
  withoutPlan: boolean;
  draft: boolean;
  /** The command that asks the same again. */
  retryCommand: string;
}

/** The branch holds every tip by now, so the base gets exactly the tree that the gates passed. */
export async function landOnBase(work: OpenPlan, tips: BaseTip[], request: FinishRequest): Promise<void> {
  const { baseBranch } = work.ledger;
  const base = await tipToLandOn(work, tips, request);
  const commit = request.history === "merge" ? await mergeOnto(work, base, request) : await layOut(work, base, request);

  const recorded = await checkoutOfBranch(work, baseBranch);
  const holder = recorded !== undefined && existsSync(recorded) ? recorded : undefined;
  const before = holder ? headOf(requireCheckout(holder)) : "";
  const { ok, stderr } = await watchingHooks(work, () => fastForwardBase(work, holder, commit));
  if (!ok || (await commitOf(work.root, `refs/heads/${baseBranch}`)) !== commit) {
    const why = [
      `Cannot merge into ${baseBranch}${holder ? ` in ${holder}` : ""}, and nothing was changed. Git says:`,
      stderr.trim(),
      `A person commits, moves or undoes what is in the way there, and then runs \`${request.retryCommand}\`.`,
    ];
    const look = holder ? command("git", "-C", holder, "status") : "git worktree list";
    throw new CliError(EXIT.person, why.join("\n"), look);
  }
  const how = request.history === "squash" ? " as one commit" : "";
  say(`Merged into ${baseBranch}${how}, which is now at ${commit.slice(0, 7)}. Nothing was pushed.`);
  const manifests = holder ? (await changedPaths(work.root, before, commit)).filter(saysWhatToInstall) : [];
  const { setup } = work.ledger;
  if (setup && manifests.length > 0) {
    say(`The plan changed ${listed(manifests, 3)}, so ${holder} needs its setup again: ${oneLine(setup)}`);
  }
}

/** `holder` is the folder in which the base is checked out, if there is one. */
async function fastForwardBase(work: OpenPlan, holder: string | undefined, commit: string): Promise<CommandResult> {
  const { baseBranch } = work.ledger;
  if (!holder) return tryGit(work.root)`fetch --quiet . ${commit}:refs/heads/${baseBranch}`;
  await keepWhatFiltersHide({ ...requireCheckout(holder), slug: work.slug }, commit);
  return tryGit(holder)`
    -c branch.${baseBranch}.mergeOptions= merge --ff-only --no-overwrite-ignore --no-autostash --no-squash ${commit}`;
}

/** The local base, or the remote's where that is further on. Stops the verb where the plan cannot land. */
export async function tipToLandOn(work: OpenPlan, tips: BaseTip[], request: FinishRequest): Promise<BaseTip> {
  const local = tips.find(({ remote }) => remote === undefined);
  const onRemote = tips.find(({ remote }) => remote !== undefined);
  if (!local) throw baseIsGone(work, request);
  if (!onRemote || (await isAncestor(work.root, onRemote.commit, local.commit))) return local;
  if (await isAncestor(work.root, local.commit, onRemote.commit)) return onRemote;
  if (request.history === "merge") return local;
  const why = [
    `Cannot land without a merge: ${local.name} and ${onRemote.name} each have commits that the other lacks.`,
    `A person brings ${local.name} up to date, as with \`git pull\`.`,
  ];
  const compare = command("git", "log", "--oneline", "--left-right", `${local.name}...${onRemote.name}`, "--");
  throw new CliError(EXIT.person, why.join(" "), compare);
}

export function baseIsGone({ ledger }: OpenPlan, { retryCommand }: FinishRequest): CliError {
  const task = `A person makes it again, or names another with \`${retryCommand} --base BRANCH\``;
  const why = `Cannot land on ${ledger.baseBranch}: there is no such branch here. ${task}.`;
  return new CliError(EXIT.person, why, "git branch --all");
}

/** For `--base`. The next commit of the plan file records the new name. */
export async function changeBase(work: OpenPlan, name: string): Promise<void> {
  const { root } = work;
  if (name === work.ledger.baseBranch) return;
  const isBranchName = (await tryGit(root)`check-ref-format refs/heads/${name}`).ok;
  const exists = (await commitOf(root, `refs/heads/${name}`)) ?? (await tipOn(root, await baseRemoteOf(work), name));
  if (!isBranchName || !exists || name === branchOf(work)) {
    const why = `Cannot make "${name}" the base: there is no other branch of that name`;
    throw new CliError(EXIT.usage, why, "git branch --all");
  }
  await update(work, (ledger) => (ledger.baseBranch = name));
  say(`The plan's base is now ${name}.`);
}

/**
 * HEAD itself where it grew from `base`. Where it has merged `base` in, a fast-forward would push the base's own commits
 * off its first-parent line, so they get a merge with the base as its first parent.
 */
async function mergeOnto(work: OpenPlan, base: BaseTip, { title }: FinishRequest): Promise<string> {
  const firstParents = await gitLine(work.root)`rev-list --first-parent --parents ${base.commit}..HEAD --`;
  const grewFrom = firstParents.split("\n").at(-1)?.split(" ")[1];
  if (grewFrom === base.commit) return headOf(work);
  const usual = `Merge branch '${branchOf(work) ?? work.slug}': ${oneLine(work.ledger.title)}`;
  const subjects = [...(title ? [] : [usual]), ...planSubjects(work.ledger, title)];
  const message = await underAcceptedSubject(work, subjects, landingMergeBody(work.ledger));
  return makeCommit(work, { tree: "HEAD", parents: [base.commit, await tipToMerge(work, base)], message });
}

/** A last merge of the base that nobody has mended or seen says nothing that the landing merge does not. */
async function tipToMerge(work: OpenPlan, base: BaseTip): Promise<string> {
  const [head] = await readCommits(work.root, "-1", "HEAD");
  const [beforeMerge, merged] = head?.parents ?? [];
  if (!head || !beforeMerge || merged !== base.commit) return headOf(work);
  const isUntouched =
    isOfPlan(work.ledger, head) && head.binding === "bound" && trailersIn(head.message, "Mended").length === 0;
  return isUntouched && !(await isPushed(work.root, head.hash)) ? beforeMerge : head.hash;
}
