// The table of checks that every commit walks after its gates. A new check is a file in this folder and a row here.
import { addedFlakyTests } from "./added_flaky_tests.ts";
import type { Candidate, Check, CheckInput, CheckOutput } from "./check.ts";
import { emptyDiff } from "./empty_diff.ts";
import { failedGates } from "./failed_gates.ts";
import { noGates } from "./no_gates.ts";
import { skipWorktreeEdits } from "./skip_worktree_edits.ts";
import { weakenedChecks } from "./weakened_checks.ts";

const EVERY: Candidate["kind"][] = ["step", "merge", "adopted", "finish"];

const CHECKS: { check: Check; appliesTo: Candidate["kind"][] }[] = [
  { check: failedGates, appliesTo: EVERY },
  { check: noGates, appliesTo: EVERY },
  { check: emptyDiff, appliesTo: ["step"] },
  { check: weakenedChecks, appliesTo: ["step"] },
  { check: skipWorktreeEdits, appliesTo: ["step"] },
  { check: addedFlakyTests, appliesTo: ["step"] },
];

export async function runChecks(input: CheckInput): Promise<Required<CheckOutput>> {
  const outputs: CheckOutput[] = [];
  for (const { check, appliesTo } of CHECKS) {
    if (appliesTo.includes(input.kind)) outputs.push(await check(input));
  }
  return {
    objections: outputs.flatMap(({ objections = [] }) => objections),
    remarks: outputs.flatMap(({ remarks = [] }) => remarks),
  };
}
