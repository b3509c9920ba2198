// Objects to an edit that the gates see but git does not, in a file that is marked skip-worktree.
import { statSync } from "node:fs";
import { join } from "node:path";
import type { CheckInput, CheckOutput } from "./check.ts";

export function skipWorktreeEdits({ work, tree, step }: CheckInput): CheckOutput {
  const started = Date.parse(step?.startedAt ?? "");
  const edited = tree.skipWorktree.filter((path) => statSync(join(work.root, path)).mtimeMs > started);
  return {
    objections: edited.map((path) => ({
      key: `unseen:${path}`,
      message: `${path} was edited, but is marked skip-worktree, so the gates see an edit that no commit will hold`,
    })),
  };
}
