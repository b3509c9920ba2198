// Lays a branch that holds its base out on that base: as a line of commits, or as one. Whatever the shape, the last
// commit has HEAD's tree, which is the one that passed. No branch moves and no file is touched.
import type { Step } from "../../../schema/ledger.ts";
import { learningText } from "../ledger/rules/steps.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { acceptedPlan } from "../plan/plan_file.ts";
import { patchIdOf, readCommits } from "../step/history.ts";
import { makeCommit, writeCommit } from "../step/make_commit.ts";
import { underAcceptedSubject } from "../step/message_hook.ts";
import { unreviewedAmong, weakeningsSince } from "../step/plain_commits.ts";
import { choreSubjects, subjectOf } from "../step/rules/commit_message.ts";
import { type PastCommit, subjectLine, trailersIn } from "../step/rules/trailers.ts";
import { say } from "../system/cli.ts";
import { changedPaths, gitLine } from "../system/git.ts";
import { headOf } from "../system/head.ts";
import { listed } from "../system/rules/text.ts";
import type { BaseTip } from "../worktree/base_branch.ts";
import { withCleanChange } from "../worktree/merge_result.ts";
import type { FinishRequest } from "./land.ts";
import { planSubjects, type Squash, squashBody } from "./rules/landing_messages.ts";

/** Returns the last commit. That is HEAD where the branch has the wanted shape already. */
export async function layOut(work: OpenPlan, base: BaseTip, { history, title }: FinishRequest): Promise<string> {
  const commits = await readCommits(work.root, `${base.commit}..HEAD`);
  if (history === "linear") return lineOn(work, base, commits, title);

  const { ledger } = work;
  if (commits.length === 1 && headOf(work) === ledger.squashed?.commit) return headOf(work);
  const { background } = await acceptedPlan(work);
  const steps = ledger.steps.filter(({ status }) => status === "done");
  const notes = ledger.globalLearnings.map(learningText);
  return joinOn(work, base.commit, commits, { subjects: planSubjects(ledger, title), background, steps, notes });
}

/** Commits move one by one, up to the first that has a conflict. One last commit takes the rest, and what merges mended. */
async function lineOn(work: OpenPlan, base: BaseTip, commits: PastCommit[], title?: string): Promise<string> {
  const { root, ledger } = work;
  const waiting = commits.filter(({ parents }) => parents.length === 1);
  const merges = commits.filter((commit) => !waiting.includes(commit));
  if (merges.length === 0) return headOf(work);

  let tip = base.commit;
  while (waiting[0]) {
    const moved = await moveOnto(work, waiting[0], tip);
    if (!moved) break;
    tip = moved;
    waiting.shift();
  }
  const remaining = await changedPaths(root, tip, "HEAD");
  say(`Laid the commits out as a line on ${base.name}.`);
  if (waiting[0]) {
    say(`"${subjectLine(waiting[0])}" does not apply cleanly there, so from it on these become one commit:`);
    say(...waiting.map((commit) => `  ${subjectLine(commit)}`));
  } else if (remaining.length > 0) say(`What was mended in a merge becomes one more commit: ${listed(remaining)}`);
  else return tip;

  const steps = ledger.steps.filter((step) => waiting.some(({ hash }) => hash === step.commit));
  const subjects =
    subjectsOfRest(work, steps, title) ?? choreSubjects(ledger, `Adapt to the changes on ${ledger.baseBranch}`);
  const notes = waiting.flatMap(({ message }) => trailersIn(message, "Learning"));
  return joinOn(work, tip, [...waiting, ...merges], { subjects, background: "", steps, notes });
}

function subjectsOfRest({ ledger }: OpenPlan, [first, second]: Step[], title?: string): string[] | undefined {
  if (second) return planSubjects(ledger, title);
  return first && [subjectOf(ledger, first)];
}

/** As a rebase does it: the author and the message stay, and no hook runs. Undefined where there is a conflict. */
async function moveOnto(work: OpenPlan, commit: PastCommit, onto: string): Promise<string | undefined> {
  const { root } = work;
  const [parent = ""] = commit.parents;
  if (parent === onto) return commit.hash;
  const tree = await withCleanChange(root, onto, parent, commit.hash);
  if (!tree) return undefined;
  const isOurs = commit.binding === "bound" || commit.binding === "rebased";
  if (!isOurs && (await changedPaths(root, onto, tree)).length === 0) return onto;

  // The change is the same, though the lines around it may differ. The tree that its trailers name stays the one that passed.
  const patch = `Dev-Loop-Patch: ${await patchIdOf(root, onto, tree)}`;
  const message = isOurs ? commit.message.replace(/^Dev-Loop-Patch: .*/m, patch) : commit.message;
  const author = await gitLine(root)`log -1 --date=raw --format=%an%n%ae%n%ad ${commit.hash} --`;
  const [GIT_AUTHOR_NAME, GIT_AUTHOR_EMAIL, GIT_AUTHOR_DATE] = author.split("\n");
  return writeCommit(work, { tree, parents: [onto], message }, { GIT_AUTHOR_NAME, GIT_AUTHOR_EMAIL, GIT_AUTHOR_DATE });
}

type Wording = Pick<Squash, "background" | "steps" | "notes"> & { subjects: string[] };

/** One commit on `onto` that stands for `commits`, and has HEAD's tree. */
async function joinOn(work: OpenPlan, onto: string, commits: PastCommit[], wording: Wording): Promise<string> {
  const body = squashBody(work.ledger, {
    ...wording,
    plainCommits: await unreviewedAmong(work, commits),
    allowed: (await weakeningsSince(work, onto)).map(({ key }) => key),
    mended: commits.flatMap(({ hash, message }) => [
      ...trailersIn(message, "Mended"),
      ...(work.ledger.mendedMerges?.find(({ commit }) => commit === hash)?.files ?? []),
    ]),
  });
  const message = await underAcceptedSubject(work, wording.subjects, body + (await coAuthorLines(work.root, commits)));
  const commit = await makeCommit(work, { tree: "HEAD", parents: [onto], message });
  say(`Made ${commit.slice(0, 7)}: ${message.split("\n", 1)[0]}`);
  return commit;
}

/** A commit has one author, so the others are credited in its trailers. Making a merge earns no credit. */
async function coAuthorLines(root: string, commits: PastCommit[]): Promise<string> {
  const credited = "%an <%ae>%n%(trailers:key=Co-authored-by,valueonly,unfold)";
  const hashes = commits.map(({ hash }) => hash);
  const people = await gitLine(root)`log --no-walk=unsorted --no-merges --format=${credited} ${hashes} --`;
  const self = await gitLine(root)`var GIT_AUTHOR_IDENT`;
  const others = [...new Set(people.split("\n"))].filter((person) => person && !self.startsWith(person));
  return others.map((person) => `Co-authored-by: ${person}\n`).join("");
}
