// The two ways in which an objection is set aside: the agent dismisses a finding, or a person waives anything.
import type { Ledger, Objection, Step } from "../../../schema/ledger.ts";
import { type Tree, waiveCommand } from "../next.ts";
import { gatesOf } from "../settings.ts";
import { EXIT, Stop } from "../stop.ts";
import { listed, oneLine } from "../text.ts";
import { describeFinding, findingsOf, type Merged } from "./findings.ts";
import { allRounds, freshRound, settle } from "./verdict.ts";

function allFindings(step: Step | undefined): Merged[] {
  return step ? allRounds(step).flatMap(findingsOf) : [];
}

function resettle(ledger: Ledger, step: Step, tree: string): void {
  const round = freshRound(ledger, step, tree);
  if (round) settle(ledger, step, round);
}

export function dismiss(ledger: Ledger, step: Step, key: string, reason: string, tree: string): void {
  const finding = allFindings(step).findLast((candidate) => candidate.key === key);
  if (!finding)
    throw new Stop(EXIT.usage, `Cannot dismiss ${key}: step ${step.id} has no such finding`, "dev-loop review");
  if (finding.requiresHuman) {
    throw new Stop(EXIT.person, `Cannot dismiss ${key}: it requires a person, who can waive it`, waiveCommand(finding));
  }
  const entry = { key, reason: oneLine(reason), about: describeFinding(finding) };
  step.dismissed = [...step.dismissed.filter((other) => other.key !== key), entry];
  resettle(ledger, step, tree);
}

/** `step` is the one in the tree, if any. Only a key that can be in the way is taken, so a typo waives nothing. */
export function waive(
  ledger: Ledger,
  step: Step | undefined,
  tree: Tree,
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
    ...tree.held,
    ...(step?.evidence?.gates?.objections ?? []),
    ...allFindings(step).map((finding) => ({ key: finding.key, message: describeFinding(finding) })),
  ];
  const waivers = step && !planWide ? step.waivers : ledger.waivers;
  const known = new Set([...raised, ...waivers].map((entry) => entry.key).concat(general));
  if (!known.has(key))
    throw new Stop(EXIT.usage, `Cannot waive "${key}": there is no such key. Known: ${listed([...known], 20)}`);
  if (!step && !planWide) {
    throw new Stop(
      EXIT.refused,
      `Cannot waive ${key} for one step: none is in progress`,
      waiveCommand({ key }, "--plan-wide"),
    );
  }

  const about = general.includes(key) ? undefined : raised.findLast((objection) => objection.key === key)?.message;
  const earlier = waivers.find((waiver) => waiver.key === key);
  if (earlier) earlier.reason = oneLine(reason);
  else waivers.push({ key, reason: oneLine(reason), about });
  if (step?.blocked?.by === "review" && key === "review")
    Object.assign(step, { status: "in-progress", blocked: undefined });
  else if (step?.blocked) resettle(ledger, step, tree.hash);
}
