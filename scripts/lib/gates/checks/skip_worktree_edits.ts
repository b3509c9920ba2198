// Objects to an edit that the gates see but git does not, in a file that is marked skip-worktree.
import { join } from "node:path";
import { statOf } from "../../system/files.ts";
import { listed } from "../../system/rules/text.ts";
import type { CheckInput, CheckOutput } from "./check.ts";

export function skipWorktreeEdits({ work, tree, step }: CheckInput): CheckOutput {
  if (tree.skipWorktree.length === 0) return {};
  // Outside a step, an edit is new if it came after the last one.
  const completions = work.ledger.steps.flatMap(({ completedAt }) => completedAt ?? []).sort();
  const since = Date.parse(step?.startedAt ?? completions.at(-1) ?? "");
  const edited = tree.skipWorktree.filter((path) => (statOf(join(work.root, path))?.mtimeMs ?? 0) > since);
  return {
    warnings: [`git skips these files, so edits to them are not committed: ${listed(tree.skipWorktree)}`],
    objections: edited.map((path) => ({
      key: `unseen:${path}`,
      message: `${path} was edited, but is marked skip-worktree, so the gates see an edit that no commit will hold`,
    })),
  };
}
