// Names a change, so that a commit which was only rebased can be told from one which was amended.
// `git patch-id` will not do: it ignores white space, which in Python or YAML changes what the code means.
import { ownPaths } from "../ledger/rules/own_files.ts";
import { except, gitBytes } from "../system/git.ts";
import { hash } from "../system/rules/hash.ts";

/** The same for the same lines in the same surroundings, wherever in their files. Plan files are left out. */
export async function patchIdOf(root: string, from: string, to: string): Promise<string> {
  const patch = await gitBytes(root)`
    -c core.quotePath=true -c diff.suppressBlankEmpty=false diff-tree -r -p --full-index --no-renames --indent-heuristic
    --ignore-submodules=none ${from} ${to} ${except(ownPaths("plan"))}`;
  // Line numbers and blob ids move with a rebase. A binary file has only its ids to show what changed.
  const lines = patch.toString("latin1").replace(/^@@ .*$|^index .*$(?!\nBinary files )/gm, "");
  return hash(lines, 12);
}
