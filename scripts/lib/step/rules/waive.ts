// A person's waiver of one objection.
import type { Ledger, Objection, Step } from "../../../../schema/ledger.ts";
import { waiveCommand } from "../../ledger/rules/objections.ts";
import { gatesOf } from "../../ledger/rules/settings.ts";
import type { WorkingTree } from "../../ledger/rules/snapshot.ts";
import { allFindings, reapplyVerdict } from "../../review/rules/dismiss.ts";
import { describeFinding } from "../../review/rules/findings.ts";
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
    ...gatesOf(ledger, step).map(({ name }) => `gate:${name}`),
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
  if (step?.blocked?.by === "review" && key === "review") {
    Object.assign(step, { status: "in-progress", blocked: undefined });
  } else if (step?.blocked) reapplyVerdict(ledger, step, tree.hash);
}
