// What the decisions about a plan's branch would do: merge, push or discard it, adopt commits, replace the plan.
import { landedOn } from "../../scripts/lib/branch/landed.ts";
import { targetRemoteOf } from "../../scripts/lib/branch/remotes.ts";
import { isMadeByUs } from "../../scripts/lib/finish/cleanup.ts";
import { uncommittedPaths } from "../../scripts/lib/ledger/rules/snapshot.ts";
import { isOpen } from "../../scripts/lib/ledger/rules/steps.ts";
import type { OpenPlan } from "../../scripts/lib/ledger/store.ts";
import { waivedItem } from "../../scripts/lib/report/rules/waived.ts";
import { gitList } from "../../scripts/lib/system/git.ts";
import { plural } from "../../scripts/lib/system/rules/text.ts";
import { baseTips } from "../../scripts/lib/worktree/base_branch.ts";
import { workingTree } from "../../scripts/lib/worktree/working_tree.ts";
import { has, planOf, type Request, section } from "./request.ts";

export async function ofMerging(request: Request): Promise<string[]> {
  const work = await planOf(request);
  const removal = isMadeByUs(work) ? `, and removes ${work.root}` : "";
  const landed = await landedOn(work);
  if (landed) {
    return [`The work has landed on ${landed}, so it only cleans up: it archives plan ${work.slug}${removal}.`];
  }
  return [
    `It merges plan ${work.slug} into ${work.ledger.baseBranch}${removal}.`,
    ...(work.ledger.pushed ? ["If its pull request was merged since the last fetch, it only cleans up."] : []),
    ...(await whatLands(request, work)),
  ];
}

export async function ofPullRequest(request: Request): Promise<string[]> {
  const work = await planOf(request);
  const { branch, baseBranch, pullRequest } = work.ledger;
  const kind = has(request, "--draft") ? "a draft pull request" : "a pull request";
  const then = pullRequest ? `refreshes ${pullRequest}` : `opens ${kind} against ${baseBranch}`;
  return [`It pushes ${branch}, and ${then}.`, ...(await whatLands(request, work)), ...(await alsoPublished(work))];
}

/** The branch holds commits of the local base too, and the remote's base may lack some. */
async function alsoPublished(work: OpenPlan): Promise<string[]> {
  const [base] = await baseTips(work, await targetRemoteOf(work));
  if (!base) return [];
  const own = await ownCommits(work);
  const others = (await commitsBeyond(work, [base.commit])).filter((commit) => !own.includes(commit));
  return section(`It also publishes these commits, which are not the plan's and which ${base.name} lacks`, others);
}

async function whatLands(request: Request, work: OpenPlan): Promise<string[]> {
  const { steps, waivers } = work.ledger;
  const deferred = steps.filter(({ status }) => status === "deferred");
  const waived = [...steps.flatMap((step) => step.waivers), ...waivers];
  return [
    ...section(has(request, "--squash") ? "Squashed into one commit" : "Commits", await ownCommits(work)),
    ...(has(request, "--no-plan") ? ["The plan file is left out."] : []),
    ...section("Waived", waived.map(waivedItem), 5),
    ...section(
      "Left undone",
      deferred.map(({ id, title }) => `step ${id} (${title})`),
      5,
    ),
  ];
}

export async function ofDiscarding(request: Request): Promise<string[]> {
  const work = await planOf(request);
  const fate = isMadeByUs(work)
    ? `It drops plan ${work.slug}, its branch and ${work.root}. Only a recovery ref keeps its work.`
    : `It drops plan ${work.slug}. Its work stays in ${work.root}.`;
  return [
    fate,
    ...section("Commits", await ownCommits(work), 15),
    ...section("Uncommitted", uncommittedPaths(await workingTree(work))),
  ];
}

export async function ofAdopting(request: Request): Promise<string[]> {
  const work = await planOf(request);
  const commits = await commitsBeyond(work, [work.ledger.head]);
  if (commits.length === 0) return ["The plan would go on from HEAD, which has no new commit."];
  return section("If the gates pass, the plan takes in these commits, which no step made and nobody reviewed", commits);
}

export async function ofReplacing(request: Request): Promise<string[]> {
  const { slug, ledger } = await planOf(request);
  return [
    `It archives plan ${slug} (${ledger.title}), with ${plural(ledger.steps.filter(isOpen).length, "step")} open.`,
  ];
}

async function ownCommits(work: OpenPlan): Promise<string[]> {
  const tips = await baseTips(work);
  return commitsBeyond(
    work,
    tips.map(({ commit }) => commit),
  );
}

function commitsBeyond({ root }: OpenPlan, known: string[]): Promise<string[]> {
  return gitList(root)`log -z --no-show-signature '--format=%h %s' HEAD ${known.map((commit) => `^${commit}`)} --`;
}
