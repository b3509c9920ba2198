// The table of checks that every commit walks after its gates. A new check is a file in this folder and a row here.
import type { CandidateKind } from "../../../../schema/gates.ts";
import { raiseDoubt, settleDoubts } from "../../ledger/rules/doubts.ts";
import { addedFlakyTests } from "./added_flaky_tests.ts";
import type { Check, CheckInput, CheckOutput } from "./check.ts";
import { emptyDiff } from "./empty_diff.ts";
import { failedGates } from "./failed_gates.ts";
import { failsWhenClean } from "./fails_when_clean.ts";
import { ignoredFiles } from "./ignored_files.ts";
import { noGates } from "./no_gates.ts";
import { planFileFails } from "./plan_file_fails.ts";
import { skipWorktreeEdits } from "./skip_worktree_edits.ts";
import { weakenedChecks } from "./weakened_checks.ts";
import { withheldFiles } from "./withheld_files.ts";

const EVERY: CandidateKind[] = ["step", "merge", "adopted", "finish"];

const CHECKS: { check: Check; appliesTo: CandidateKind[] }[] = [
  { check: failedGates, appliesTo: EVERY },
  { check: noGates, appliesTo: EVERY },
  { check: emptyDiff, appliesTo: ["step"] },
  { check: withheldFiles, appliesTo: EVERY },
  { check: skipWorktreeEdits, appliesTo: ["step", "merge", "adopted"] },
  { check: addedFlakyTests, appliesTo: EVERY },
  { check: ignoredFiles, appliesTo: ["step"] },
  { check: failsWhenClean, appliesTo: ["step", "finish"] },
  { check: planFileFails, appliesTo: ["finish"] },
  { check: weakenedChecks, appliesTo: EVERY },
];

type Findings = CheckOutput & Required<Pick<CheckOutput, "objections" | "remarks" | "store">>;

export async function runChecks(input: CheckInput): Promise<Findings> {
  const outputs: CheckOutput[] = [];
  for (const { check, appliesTo } of CHECKS) {
    if (appliesTo.includes(input.kind)) outputs.push(await check(input));
  }
  return {
    objections: outputs.flatMap(({ objections = [] }) => objections),
    remarks: outputs.flatMap(({ remarks = [] }) => remarks),
    warnings: outputs.flatMap(({ warnings = [] }) => warnings),
    unchecked: outputs.find(({ unchecked }) => unchecked)?.unchecked,
    probes: outputs.find((output) => output.probes)?.probes,
    store: (ledger) => {
      for (const { store, settled = [], doubts = [] } of outputs) {
        store?.(ledger);
        settleDoubts(ledger, ({ key }) => settled.includes(key));
        for (const doubt of doubts) raiseDoubt(ledger, doubt);
      }
    },
  };
}
