// What a finish would do, for the question that the user approves.
import { targetRemoteOf } from "../branch/github.ts";
import { landedOn } from "../branch/landed.ts";
import { openDoubts } from "../ledger/rules/doubts.ts";
import { uncommittedPaths } from "../ledger/rules/snapshot.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { recordOf, withStep } from "../report/rules/record.ts";
import { waivedItem } from "../report/rules/waived.ts";
import { criteriaOfPlan } from "../review/tester.ts";
import { plainCommitsOf } from "../step/plain_commits.ts";
import { subjectLine } from "../step/rules/trailers.ts";
import { gitList } from "../system/git.ts";
import { section } from "../system/rules/text.ts";
import { baseTips } from "../worktree/base_branch.ts";
import { workingTree } from "../worktree/working_tree.ts";
import { isMadeByUs } from "./cleanup.ts";
import type { FinishRequest } from "./land.ts";

const HEADINGS = { merge: "Commits", linear: "Commits, laid out as a line", squash: "Squashed into one commit" };

export async function describeFinish(work: OpenPlan, request: FinishRequest): Promise<string[]> {
  if (request.choice === "discard") return describeDiscard(work);
  if (request.choice === "merge") return describeMerge(work, request);
  if (request.choice === "pr") return describePullRequest(work, request);
  return ["It neither merges nor pushes."];
}

async function describeMerge(work: OpenPlan, request: FinishRequest): Promise<string[]> {
  const removal = isMadeByUs(work) ? `, and removes ${work.root}` : "";
  const landed = await landedOn(work);
  if (landed) {
    return [`The work has landed on ${landed}, so it only cleans up: it archives plan ${work.slug}${removal}.`];
  }
  return [
    `It merges plan ${work.slug} into ${work.ledger.baseBranch}${removal}.`,
    ...(work.ledger.pushed ? ["If its pull request was merged since the last fetch, it only cleans up."] : []),
    ...(await whatLands(work, request)),
  ];
}

async function describePullRequest(work: OpenPlan, request: FinishRequest): Promise<string[]> {
  const { branch, baseBranch, pullRequest } = work.ledger;
  const kind = request.draft ? "a draft pull request" : "a pull request";
  const then = pullRequest ? `refreshes ${pullRequest}` : `opens ${kind} against ${baseBranch}`;
  // The branch holds commits of the local base too, and the remote's base may lack some.
  const [base] = await baseTips(work, await targetRemoteOf(work));
  const own = await ownCommits(work);
  const others = base ? (await commitLines(work.root, [base.commit])).filter((line) => !own.includes(line)) : [];
  return [
    `It pushes ${branch}, and ${then}.`,
    ...(await whatLands(work, request)),
    ...section(`It also publishes these commits, which are not the plan's and which ${base?.name} lacks`, others, 10),
  ];
}

async function whatLands(work: OpenPlan, { history, withoutPlan }: FinishRequest): Promise<string[]> {
  const { ledger } = work;
  const doubts = openDoubts(ledger).map(({ key, message }) => `[${key}] ${message}`);
  const waived = [...ledger.steps.flatMap((step) => step.waivers), ...ledger.waivers].map((one) => waivedItem(one));
  const undone = ledger.steps.filter(({ status }) => status !== "done").map(({ id, title }) => `step ${id} (${title})`);
  const decided = recordOf(ledger).decidedAlone.map(withStep);
  const plain = await plainCommitsOf(work, await baseTips(work));
  const criteria = await criteriaOfPlan(work);
  const unchecked = criteria.filter(({ state }) => state === "unchecked").map(({ id, text }) => `${id} ${text}`);
  return [
    ...section("In doubt, so it will stop unless these are mended or waived", doubts, 5),
    ...section(HEADINGS[history], await ownCommits(work), 10),
    ...(withoutPlan ? ["The plan file is left out."] : []),
    ...section("Made by no step, and not reviewed", plain.map(subjectLine), 5),
    ...section("Waived", waived, 5),
    ...section("Decided by the agent alone", decided, 5),
    ...section("Criteria that nobody checked", unchecked, 3),
    ...section("Left undone", undone, 5),
  ];
}

export async function describeDiscard(work: OpenPlan): Promise<string[]> {
  if (work.ledger.oneOff) return [`It gives up the one-off "${work.ledger.title}". The files stay as they are.`];
  const fate = isMadeByUs(work)
    ? `It drops plan ${work.slug}, its branch and ${work.root}. Only a recovery ref keeps its work.`
    : `It drops plan ${work.slug}. Its work stays in ${work.root}.`;
  return [
    fate,
    ...section("Commits", await ownCommits(work), 25),
    ...section("Uncommitted", uncommittedPaths(await workingTree(work)), 25),
  ];
}

async function ownCommits(work: OpenPlan): Promise<string[]> {
  const tips = (await baseTips(work)).map(({ commit }) => commit);
  return commitLines(work.root, tips);
}

/** One line for each commit of HEAD that none of `known` holds. */
export function commitLines(root: string, known: string[]): Promise<string[]> {
  return gitList(root)`log -z '--format=%h %s' HEAD ${known.map((commit) => `^${commit}`)} --`;
}
