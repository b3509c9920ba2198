// A person's waiver of an objection, and its withdrawal.
import { Objection } from "../../../../schema/gates.ts";
import { Ledger, type Step } from "../../../../schema/ledger.ts";
import { doubtsOf } from "../../ledger/rules/doubts.ts";
import { gateKey, waiversOf } from "../../ledger/rules/objections.ts";
import { gatesOf } from "../../ledger/rules/settings.ts";
import type { WorkingTree } from "../../ledger/rules/snapshot.ts";
import { stepInTree } from "../../ledger/rules/steps.ts";
import { unblockStep } from "../../ledger/rules/transitions.ts";
import { findingsWithFates, reapplyVerdict } from "../../review/rules/fates.ts";
import { describeFinding } from "../../review/rules/findings.ts";
import { needsReview } from "../../review/rules/verdict.ts";
import { CliError, EXIT } from "../../system/rules/cli_error.ts";
import { listed, oneLine } from "../../system/rules/text.ts";

interface WaiverRequest {
  key: string;
  reason: string;
  planWide: boolean;
}

/** Keys that a person may waive before anything has raised them. */
function standingKeys(ledger: Ledger, step: Step | undefined): string[] {
  const gates = gatesOf(ledger, step).map(({ name }) => gateKey(name));
  return ["empty-diff", "no-gates", "review", "commit-hook", ...gates];
}

/** All that has been held against the step or, outside one, against a merge, an adopted commit or the finish. */
function raisedObjections(ledger: Ledger, step: Step | undefined, tree: WorkingTree): Objection[] {
  const findings = step ? findingsWithFates(ledger, step) : [];
  // The report offers to waive the withheld files that a run has recorded, whatever became of them since.
  const sessions = (ledger.runs ?? []).flatMap((run) => run.sessions).filter((session) => session.step === step?.id);
  return [
    ...sessions.flatMap(({ withheld }) => withheld),
    ...tree.withheld,
    ...(ledger.checked?.objections ?? []),
    ...(step?.evidence?.gates?.objections ?? []),
    ...findings.map((finding) => ({ key: finding.key, message: describeFinding(finding) })),
  ];
}

/** Only a key that can be in the way is taken, so a typo waives nothing. */
export function waive(ledger: Ledger, step: Step | undefined, tree: WorkingTree, request: WaiverRequest): void {
  const { key } = request;
  const planWide = request.planWide || (ledger.oneOff === true && doubtsOf(ledger).some((doubt) => doubt.key === key));
  const standing = standingKeys(ledger, step);
  const objections = raisedObjections(ledger, step, tree);
  const doubts = doubtsOf(ledger);
  const raised = [...doubts, ...objections];
  const doubt = objections.some((other) => other.key === key) ? undefined : doubts.find((other) => other.key === key);
  if (doubt && step && !planWide) {
    const why = `Cannot waive ${key} for one step: it stops no step, but the plan from landing. Add --plan-wide`;
    throw new CliError(EXIT.refused, why, "dev-loop status");
  }
  const waivers = step && !planWide ? step.waivers : ledger.waivers;
  const known = new Set([...raised, ...waivers].map((entry) => entry.key).concat(standing));
  if (!known.has(key)) {
    const why = `Cannot waive "${key}": there is no such key. Known: ${listed([...known], 20)}`;
    throw new CliError(EXIT.usage, step ? why : `${why}. For a step that is not in progress, add --step ID`);
  }
  // The key of one particular weakening or file means the same anywhere, but `gate:test` would then hold for good.
  const merge = !step && !planWide && standing.includes(key) ? ledger.merging?.commit : undefined;
  if (!step && !planWide && standing.includes(key) && !merge) {
    const why = `Cannot waive ${key} for one step: none is in progress. Add --step ID, or --plan-wide`;
    throw new CliError(EXIT.refused, why, "dev-loop status");
  }

  const reason = oneLine(request.reason);
  let about = standing.includes(key) ? undefined : raised.findLast((objection) => objection.key === key)?.message;
  if (merge) about = `only the merge of ${merge.slice(0, 7)}`;
  const earlier = waivers.find((waiver) => waiver.key === key && waiver.merge === merge);
  const waiver = {
    key,
    reason,
    about: about ?? earlier?.about,
    ...(doubt?.items && { covers: doubt.items }),
    ...(merge && { merge }),
  };
  if (earlier) waivers.splice(waivers.indexOf(earlier), 1, waiver);
  else waivers.push(waiver);

  if (!step?.blocked || step !== stepInTree(ledger)) return;
  if (step.blocked.by === "review" && key === "review") unblockStep(step);
  else reapplyVerdict(ledger, step, tree.hash);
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
