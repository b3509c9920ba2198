// Objects where a gate passed only on a retry, and what failed first is a test that the change adds.
import { Objection } from "../../../../schema/gates.ts";
import { failureExcerpt } from "../../toolchains/failures/excerpt.ts";
import { readFailures } from "../../toolchains/failures/read.ts";
import { diffOf } from "../../worktree/diff.ts";
import { tailOf } from "../logs.ts";
import { addedCulprit } from "../rules/flaky.ts";
import type { CheckInput, CheckOutput } from "./check.ts";

export async function addedFlakyTests({ work, tree, from, step, results }: CheckInput): Promise<CheckOutput> {
  const objections: Objection[] = [];
  for (const { name, logs } of results.filter(({ outcome }) => outcome === "flaky")) {
    const output = tailOf(logs[0] ?? "");
    const failures = readFailures(output, work.root, 1).failures.map((failure) => failure.text);
    const { diff } = await diffOf(work, from, tree.hash);
    const culprit = addedCulprit(diff, failures.length > 0 ? failures : failureExcerpt(output));
    if (!culprit) continue;
    const message = `this ${step ? "step" : "change"} adds "${culprit}", which failed and then passed on the same files`;
    objections.push({ key: `flaky:${name}`, message });
  }
  return { objections };
}
