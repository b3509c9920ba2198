// What git by itself makes of a merge. Whatever differs from that is someone's own work, and is judged as such.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { git, gitBytes, gitLine, scratchCommit, withIndex } from "../system/git.ts";

interface CommitContent {
  parents: string[];
  tree: string;
}

/** The tree against which a commit's own changes show: its parent's or, for a merge, git's own result. */
export async function judgedFrom(root: string, { parents, tree }: CommitContent): Promise<string> {
  if (parents.length === 2) return ownMergeResult(root, parents, tree);
  const [parent] = parents;
  return parent ? gitLine(root)`rev-parse ${parent}^{tree}` : gitLine(root)`mktree`;
}

/**
 * The tree that git makes of two parents, with conflict markers where it cannot decide. `tree` is any tree close to it,
 * such as the finished merge. Git 2.36 has no `merge-tree --write-tree`, so we ask how `tree` differs, and undo that.
 */
export async function ownMergeResult(root: string, parents: string[], tree: string): Promise<string> {
  const patch = await remergePatch(root, await scratchCommit(root, tree, parents));
  return withIndex(root, tree, (index, folder) => {
    const patchFile = join(folder, "patch");
    writeFileSync(patchFile, patch);
    return git(root, index)`apply --cached --reverse --allow-empty --whitespace=nowarn ${patchFile}`;
  });
}

/** Git's remarks on conflicts are taken out, since `git apply` cannot read them. Latin-1 keeps every other byte. */
async function remergePatch(root: string, merge: string): Promise<Buffer> {
  const patch = await remergeDiff(root, merge);
  const remarks = /(?<=\n)remerge [^\n]*\n(?: [^\n]*\n)*/g;
  const bareHeaders = /(?<=^|\n)diff --git [^\n]*\n(?=diff --git |$)/g;
  return Buffer.from(patch.toString("latin1").replace(remarks, "").replace(bareHeaders, ""), "latin1");
}

/** How a merge differs from git's own result, with a remark on each conflict. */
function remergeDiff(root: string, merge: string): Promise<Buffer> {
  return gitBytes(root)`
    -c merge.conflictStyle=merge show --remerge-diff --format= --binary --no-renames -U3 --no-notes
    --no-ext-diff --no-textconv --src-prefix=a/ --dst-prefix=b/ --ignore-submodules=none ${merge} --`;
}

/** A merge without conflicts, to which nobody has added anything, such as the one that "Update branch" makes. */
export async function isGitsOwnMerge(root: string, { parents, tree }: CommitContent): Promise<boolean> {
  return parents.length === 2 && (await remergeDiff(root, await scratchCommit(root, tree, parents))).length === 0;
}

/** `tree` with the change from `before` to `after` made in it as well, as a cherry-pick would make it. */
export async function withChange(root: string, tree: string, before: string, after: string): Promise<string> {
  const [ours, theirs] = await sidesOfPick(root, tree, before, after);
  return ours === theirs ? tree : ownMergeResult(root, [ours, theirs], tree);
}

/** The same, or nothing where a cherry-pick would stop at a conflict. */
export async function withCleanChange(
  root: string,
  tree: string,
  before: string,
  after: string,
): Promise<string | undefined> {
  const parents = await sidesOfPick(root, tree, before, after);
  if (parents[0] === parents[1]) return tree;
  const result = await ownMergeResult(root, parents, tree);
  return (await isGitsOwnMerge(root, { parents, tree: result })) ? result : undefined;
}

async function sidesOfPick(root: string, tree: string, before: string, after: string): Promise<[string, string]> {
  const base = await scratchCommit(root, before, []);
  return [await scratchCommit(root, tree, [base]), await scratchCommit(root, after, [base])];
}
