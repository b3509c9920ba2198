// A person's waiver of one objection.
import type { Objection } from "../../../../schema/gates.ts";
import type { Ledger, Step } from "../../../../schema/ledger.ts";
import { gateKey, waiveCommand, waiversOf } from "../../ledger/rules/objections.ts";
import { gatesOf } from "../../ledger/rules/settings.ts";
import type { WorkingTree } from "../../ledger/rules/snapshot.ts";
import { unblockStep } from "../../ledger/rules/transitions.ts";
import { allFindings, reapplyVerdict } from "../../review/rules/dismiss.ts";
import { describeFinding } from "../../review/rules/findings.ts";
import { needsReview } from "../../review/rules/verdict.ts";
import { CliError, EXIT } from "../../system/rules/cli_error.ts";
import { listed, oneLine } from "../../system/rules/text.ts";

/** `step` is the one in the tree, if any. Only a key that can be in the way is taken, so a typo waives nothing. */
export function waive(
  ledger: Ledger,
  step: Step | undefined,
  tree: WorkingTree,
  { key, reason, planWide }: { key: string; reason: string; planWide: boolean },
): void {
  const general = [
    "empty-diff",
    "no-gates",
    "review",
    "commit-hook",
    ...gatesOf(ledger, step).map(({ name }) => gateKey(name)),
  ];
  const raised: Objection[] = [
    ...tree.withheld,
    ...(step?.evidence?.gates?.objections ?? []),
    ...allFindings(step).map((finding) => ({ key: finding.key, message: describeFinding(finding) })),
  ];
  const waivers = step && !planWide ? step.waivers : ledger.waivers;
  const known = new Set([...raised, ...waivers].map((entry) => entry.key).concat(general));
  if (!known.has(key)) {
    throw new CliError(EXIT.usage, `Cannot waive "${key}": there is no such key. Known: ${listed([...known], 20)}`);
  }
  if (!step && !planWide) {
    throw new CliError(
      EXIT.refused,
      `Cannot waive ${key} for one step: none is in progress`,
      waiveCommand({ key }, "--plan-wide"),
    );
  }

  const about = general.includes(key) ? undefined : raised.findLast((objection) => objection.key === key)?.message;
  const earlier = waivers.find((waiver) => waiver.key === key);
  if (earlier) earlier.reason = oneLine(reason);
  else waivers.push({ key, reason: oneLine(reason), about });
  if (step?.blocked?.by === "review" && key === "review") unblockStep(step);
  else if (step?.blocked) reapplyVerdict(ledger, step, tree.hash);
}

/** Withdraws the step's waiver and the plan's. A done step's waiver stays, since its commit records it. */
export function withdrawWaiver(ledger: Ledger, step: Step | undefined, tree: WorkingTree, key: string): void {
  const keys = waiversOf(ledger, step).map((waiver) => waiver.key);
  if (!keys.includes(key)) {
    const inForce = keys.length > 0 ? `In force: ${listed(keys, 20)}` : "None is in force";
    throw new CliError(EXIT.usage, `Cannot withdraw "${key}": there is no such waiver. ${inForce}`, "dev-loop status");
  }
  ledger.waivers = ledger.waivers.filter((waiver) => waiver.key !== key);
  if (!step) return;
  step.waivers = step.waivers.filter((waiver) => waiver.key !== key);
  if (needsReview(ledger, step)) reapplyVerdict(ledger, step, tree.hash);
}
