// Objects to a secret, a very large file or a link out of the repository that someone has staged or committed by hand.
// In a step, `working_tree.ts` keeps such files out of the tree in the first place.
import type { Objection } from "../../../../schema/gates.ts";
import { git, gitList } from "../../system/git.ts";
import { reasonToWithhold, reasonToWithholdLink } from "../../worktree/rules/withheld_files.ts";
import type { CheckInput, CheckOutput } from "./check.ts";

export async function withheldFiles({ work, tree, from, inHistory = [] }: CheckInput): Promise<CheckOutput> {
  const inTree = await withheldBetween(work.root, from, tree.hash);
  const onlyInTree = inTree.filter(({ key }) => !inHistory.some((other) => other.key === key));
  return { objections: [...inHistory, ...onlyInTree] };
}

/** The files of that kind which the tree `to` has gained since `from`. */
export async function withheldBetween(root: string, from: string, to: string): Promise<Objection[]> {
  const pathsOf = async (filter: string): Promise<Set<string>> =>
    new Set(await gitList(root)`diff-tree -r -z --name-only --diff-filter=${filter} ${from} ${to}`);
  const changed = await pathsOf("AMT");
  if (changed.size === 0) return [];
  const added = await pathsOf("A");

  const objections = [];
  for (const entry of await gitList(root)`ls-tree -r -z --long ${to}`) {
    const [, mode, id = "", size, path = ""] = /^(\d+) blob (\w+) +(\d+)\t(.*)/s.exec(entry) ?? [];
    if (!changed.has(path)) continue;
    if (mode === "120000") objections.push(reasonToWithholdLink(path, await git(root)`cat-file blob ${id}`));
    else if (added.has(path)) objections.push(reasonToWithhold(path, Number(size)));
  }
  return objections.filter((objection) => objection !== undefined);
}
