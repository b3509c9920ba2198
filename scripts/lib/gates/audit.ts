// Reads a step's diff for what green gates do not show: no change at all, weakened checks, a flaky test of its own.
import { statSync } from "node:fs";
import { join } from "node:path";
import type { GateEvidence, GateResult, Objection, Step } from "../../../schema/ledger.ts";
import { gatesOf } from "../ledger/rules/settings.ts";
import type { WorkingTree } from "../ledger/rules/snapshot.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { failureExcerpt } from "../toolchains/failures/excerpt.ts";
import { readFailures } from "../toolchains/failures/read.ts";
import type { Weakening } from "../toolchains/weakened/finding.ts";
import { diffOf } from "../worktree/diff.ts";
import { findWeakenings } from "./find_weakenings.ts";
import { addedCulprit } from "./rules/flaky.ts";
import { tailOf } from "./run_gates.ts";

export async function audit(
  work: OpenPlan,
  step: Step,
  tree: WorkingTree,
  results: GateResult[],
  ignored: string[],
): Promise<Pick<GateEvidence, "objections" | "remarks">> {
  const { root, ledger } = work;
  if (tree.changed.length === 0) {
    return {
      objections: [{ key: "empty-diff", message: `step ${step.id} has changed no file: the diff is empty` }],
      remarks: [],
    };
  }
  const quick = gatesOf(ledger, step)
    .filter(({ quick }) => quick)
    .map(({ name, command }) => [`${name} (quick)`, command]);
  const gates = { ...ledger.gateCommands, ...Object.fromEntries(quick) };
  const found = await findWeakenings({
    root,
    from: ledger.head,
    to: tree.hash,
    ignore: [],
    gates,
    stepText: step.text,
  });
  const text = ({ file, line, message }: Weakening): string => `${file}:${line}: ${message}`;
  const objections: Objection[] = found.stops.map((stop) => ({ key: stop.key, message: text(stop) }));

  for (const path of tree.skipWorktree.filter(
    (name) => statSync(join(root, name)).mtimeMs > Date.parse(step.startedAt ?? ""),
  )) {
    const message = `${path} was edited, but is marked skip-worktree, so the gates see an edit that no commit will hold`;
    objections.push({ key: `unseen:${path}`, message });
  }
  for (const { name, logs } of results.filter(({ outcome }) => outcome === "flaky")) {
    const output = tailOf(logs[0] ?? "");
    const failures = readFailures(output, root, 1).failures.map((failure) => failure.text);
    const { diff } = await diffOf(work, ledger.head, tree.hash);
    const culprit = addedCulprit(diff, failures.length > 0 ? failures : failureExcerpt(output));
    if (culprit) {
      objections.push({
        key: `flaky:${name}`,
        message: `this step adds "${culprit}", which failed and then passed on the same files`,
      });
    }
  }
  const declared = found.declared.map((weakening) => `${text(weakening)} (declared in the plan)`);
  return {
    objections,
    remarks: [
      ...ignored.map((path) => `${path} is new, but git ignores it, so it is not in the diff or the commit`),
      ...declared,
      ...found.suppressions.map(text),
    ],
  };
}
