// Objects to what weakens the project's own checks. The finder suspects; the step's `May change` allows; and of the
// rest, a run clears what does no harm. The probes run from here too, since one run with the old tests serves both.
import picomatch from "picomatch";
import type { Objection } from "../../../../schema/gates.ts";
import type { Allowed } from "../../../../schema/probes.ts";
import { isWaived } from "../../ledger/rules/objections.ts";
import { gatesOf } from "../../ledger/rules/settings.ts";
import { mayChangeOf, stepInTree } from "../../ledger/rules/steps.ts";
import { PROJECT_SETTINGS } from "../../plan/rules/settings_files.ts";
import { losesTest, type Weakening, weakeningLine } from "../../toolchains/weakened/finding.ts";
import { findWeakenings } from "../find_weakenings.ts";
import { probe } from "../probes/probes.ts";
import type { CheckInput, CheckOutput } from "./check.ts";

const GROUNDS = { declared: "the plan allows it", cleared: "the old tests and settings pass, and no fewer tests run" };

export async function weakenedChecks(input: CheckInput): Promise<CheckOutput> {
  const { work, tree, from, step } = input;
  const { root, ledger } = work;
  const gates = [...Object.values(ledger.gateCommands), ...gatesOf(ledger, step).map(({ command }) => command)];
  const { suspects, suppressions } = await findWeakenings({ root, from, to: tree.hash, gates });

  const mayChange = permissionFor(input);
  const open = suspects.filter(({ key, file }) => !mayChange(file) && !isWaived(ledger, step, key));
  const toDecide = ledger.probes === "warn" && input.kind !== "merge" ? open.filter(isForRunToDecide) : [];
  const suspicion = { suspects: toDecide, mayChange, losesTests: suspects.some(losesTest) };
  const { cleared, stops, ...probed } = await probe(input, suspicion);

  const allowed: Allowed[] = [];
  const objections: Objection[] = [];
  for (const suspect of suspects) {
    const { key, file } = suspect;
    const message = weakeningLine(suspect);
    if (mayChange(file)) allowed.push({ key, message, by: "declared" });
    else if (cleared.includes(key)) allowed.push({ key, message, by: "cleared" });
    else objections.push({ key, message: stops[key] ? `${message}; ${stops[key]}` : message });
  }
  return {
    ...probed,
    objections: [...objections, ...(probed.objections ?? [])],
    remarks: [...allowed.map(({ message, by }) => `${message} (${GROUNDS[by]})`), ...suppressions.map(weakeningLine)],
    allowed,
  };
}

/** A skip hides what its test will find later, and dev-loop's own settings govern later plans. No run shows either. */
function isForRunToDecide({ kind, file }: Weakening): boolean {
  return kind === "deleted-test" || (kind === "gate-change" && file !== PROJECT_SETTINGS);
}

/** A conflict may put back a test that a finished step has removed on purpose, so for a merge those steps speak. */
function permissionFor({ work: { ledger }, kind, step }: CheckInput): (file: string) => boolean {
  const current = step ?? stepInTree(ledger);
  const steps = ledger.steps.filter(({ id, status }) => (kind === "merge" ? status === "done" : id === current?.id));
  const paths = mayChangeOf(steps).map((path) => path.replace(/(?<=.)\/$/, ""));
  return (file) => paths.some((path) => file.startsWith(`${path}/`) || picomatch.isMatch(file, path, AS_GLOB));
}

/** A leading `!` would allow every other file. */
const AS_GLOB = { dot: true, nonegate: true };
