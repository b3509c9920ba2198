// The commit that goes onto the base. Whatever its shape, it has HEAD's tree, which is the one that passed.
import type { OpenPlan } from "../ledger/store.ts";
import { readCommits } from "../step/history.ts";
import { isOfPlan } from "../step/rules/past_commit.ts";
import { trailersIn } from "../step/rules/trailers.ts";
import { gitLine, isPushed } from "../system/git.ts";
import { branchOf, headOf } from "../system/head.ts";
import type { BaseTip } from "../worktree/base_branch.ts";
import { branchContentOf } from "./branch_content.ts";
import { makeCommit } from "./make_commit.ts";
import { landingMergeMessage, squashMessage } from "./rules/landing_messages.ts";

/** All that the branch adds to `base`, as one commit on it. */
export async function squashOnto(work: OpenPlan, base: BaseTip): Promise<string> {
  const content = await branchContentOf(work, base);
  const message = squashMessage(work.ledger, { ...content, allowed: content.weakenings.map(({ key }) => key) });
  const coAuthors = await coAuthorLines(work.root, base.commit);
  return makeCommit(work, { tree: "HEAD", parents: [base.commit], message: message + coAuthors });
}

/** A squash has one author, so the others are credited in its trailers. */
async function coAuthorLines(root: string, base: string): Promise<string> {
  const credited = "%an <%ae>%n%(trailers:key=Co-authored-by,valueonly,unfold)";
  const people = (await gitLine(root)`log --no-show-signature --reverse --format=${credited} ${base}..HEAD --`).split(
    "\n",
  );
  const self = await gitLine(root)`var GIT_AUTHOR_IDENT`;
  const others = [...new Set(people)].filter((person) => person && !self.startsWith(person));
  return others.map((person) => `Co-authored-by: ${person}\n`).join("");
}

/**
 * HEAD itself where it grew from `base`. Where it has merged `base` in, a fast-forward would push the base's own commits
 * off its first-parent line, so they get a merge with the base as its first parent.
 */
export async function mergeOnto(work: OpenPlan, base: BaseTip): Promise<string> {
  const firstParents = await gitLine(work.root)`rev-list --first-parent --parents ${base.commit}..HEAD --`;
  const grewFrom = firstParents.split("\n").at(-1)?.split(" ")[1];
  if (grewFrom === base.commit) return headOf(work);
  const message = landingMergeMessage(work.ledger, branchOf(work) ?? work.slug);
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
