// Objects to a step that has changed nothing.
import type { CheckInput, CheckOutput } from "./check.ts";

export function emptyDiff({ tree, step }: CheckInput): CheckOutput {
  if (tree.changed.length > 0) return {};
  return { objections: [{ key: "empty-diff", message: `step ${step?.id} has changed no file: the diff is empty` }] };
}
