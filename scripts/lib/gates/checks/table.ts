// The table of checks that every commit walks after its gates. A new check is a function and a row.
import { join } from "node:path";
import type { CandidateKind } from "../../../../schema/gates.ts";
import { flakyDoubt } from "../../ledger/rules/doubts.ts";
import { gateKey } from "../../ledger/rules/objections.ts";
import { statOf } from "../../system/files.ts";
import { tryGit } from "../../system/git.ts";
import { listed } from "../../system/rules/text.ts";
import { isInstalled } from "../ignored_files.ts";
import type { CheckInput, CheckOutput } from "./check.ts";
import { weakenedChecks } from "./weakened_checks.ts";
import { withheldFiles } from "./withheld_files.ts";

type Check = (input: CheckInput) => CheckOutput | Promise<CheckOutput>;

const EVERY: CandidateKind[] = ["step", "merge", "adopted", "finish"];

const CHECKS: { check: Check; appliesTo: CandidateKind[] }[] = [
  { check: failedGates, appliesTo: EVERY },
  { check: noGates, appliesTo: EVERY },
  { check: flakyGates, appliesTo: EVERY },
  { check: emptyDiff, appliesTo: ["step"] },
  { check: withheldFiles, appliesTo: EVERY },
  { check: skipWorktreeEdits, appliesTo: ["step", "merge", "adopted"] },
  { check: ignoredFiles, appliesTo: ["step"] },
  { check: planFileFails, appliesTo: ["finish"] },
  { check: weakenedChecks, appliesTo: EVERY },
];

export async function runChecks(input: CheckInput): Promise<CheckOutput[]> {
  const outputs: CheckOutput[] = [];
  for (const { check, appliesTo } of CHECKS) {
    if (appliesTo.includes(input.kind)) outputs.push(await check(input));
  }
  return outputs;
}

/** A gate that is red, or worse than its baseline. */
function failedGates({ results }: CheckInput): CheckOutput {
  const failed = results.filter(({ outcome }) => outcome === "failed");
  return { objections: failed.map(({ name, why }) => ({ key: gateKey(name), message: `${name} failed: ${why}` })) };
}

/** Where nothing ran, that is no pass. */
function noGates({ results }: CheckInput): CheckOutput {
  if (results.length > 0) return {};
  const message =
    "there are no gates, so nothing was checked; add one under `gates` in the plan's front matter, with `dev-loop amend`";
  return { objections: [{ key: "no-gates", message }] };
}

/** Running a gate until it is green would land any race. Nothing but a waiver ends this doubt. */
export function flakyGates({ results }: Pick<CheckInput, "results">): CheckOutput {
  const flaky = results.filter(({ outcome, withinRetries }) => outcome === "flaky" && !withinRetries);
  return { doubts: flaky.map(({ name, logs }) => flakyDoubt(name, [`Logs: ${logs.join(", ")}`])) };
}

function emptyDiff({ tree, step }: CheckInput): CheckOutput {
  if (tree.changed.length > 0) return {};
  return { objections: [{ key: "empty-diff", message: `step ${step?.id} has changed no file: the diff is empty` }] };
}

/** An edit that the gates see but git does not. */
function skipWorktreeEdits({ work, tree, step }: CheckInput): CheckOutput {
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

/** New files that the gates see, but that the commit will lack. */
function ignoredFiles({ newIgnored }: CheckInput): CheckOutput {
  const paths = newIgnored.filter((path) => !isInstalled(path));
  if (paths.length === 0) return {};
  return {
    warnings: [`these are new, but git ignores them, so the commit will lack them: ${listed(paths, 5)}`],
    remarks: [`these are new, but git ignores them, so they are not in the diff or the commit: ${listed(paths, 10)}`],
  };
}

/** The steps' gates ran with the plan file set aside, but it is about to land. */
async function planFileFails({ work, tree, results }: CheckInput): Promise<CheckOutput> {
  const { planDoc } = work.ledger;
  const minding = results.filter(({ mindsPlan }) => mindsPlan);
  if (minding.length === 0 || !(await tryGit(work.root)`cat-file -e ${tree.hash}:${planDoc}`).ok) return {};
  const ways = "Finish with --no-plan, or have its tool ignore .claude/";
  return {
    objections: minding.map(({ name }) => ({
      key: `plan-file:${name}`,
      message: `${name} fails on the plan file, ${planDoc}, and so would fail on the base. ${ways}.`,
    })),
  };
}
