// The plan's state as `status` prints it: the record, and how the gates stand.
import type { Ledger } from "../../../../schema/ledger.ts";
import { stepInTree } from "../../ledger/rules/steps.ts";
import { bulleted, clip, markdownTable, oneLine, plural, printable } from "../../system/rules/text.ts";
import { DECISION_HEADINGS } from "./decided_alone.ts";
import { type Need, needsText } from "./needs.ts";
import { percentOf } from "./overview.ts";
import type { PlanRecord } from "./record.ts";
import { progressText } from "./report.ts";
import { sum } from "./spending.ts";
import { shortState } from "./step_record.ts";

export function statusLines(ledger: Ledger, record: PlanRecord): string[] {
  const progress = `${oneLine(ledger.title)} (${ledger.slug}): ${progressText(record)}, ${percentOf(ledger)}%`;
  const baseline = Object.keys(ledger.gateCommands).map((name) => `${name} ${baselineText(ledger, name)}`);
  const questions = record.questions.map(({ step, text }) => `step ${step}: ${text}`);
  return [
    [progress, needsText(record.needsYou)].filter(Boolean).join(". "),
    `Plan ${ledger.planDoc}, branch ${ledger.branch ?? "(any)"}, base ${ledger.baseBranch}`,
    `Baseline: ${baseline.join("; ") || "no gates"}`,
    "",
    stepTable(record),
    ...bulleted("Gate regressions", regressionsOf(ledger)),
    ...(record.needsYou.length > 0 ? ["", "Tasks for people:", ...record.needsYou.flatMap(needLines)] : []),
    ...bulleted("Open questions", questions),
    ...decisionLines(record),
    ...Object.entries(record.notes).flatMap(([heading, lines]) => bulleted(heading, lines)),
    "",
  ];
}

function stepTable({ steps }: PlanRecord): string {
  const rows = steps.map((step) => [
    String(step.id),
    shortState(step),
    clip(step.title, 80),
    step.dependsOn.join(", "),
    step.review,
    step.commit?.slice(0, 7) ?? "",
  ]);
  return markdownTable(["Step", "Status", "Title", "Needs", "Review", "Commit"], rows);
}

function needLines({ kind, step, title, details, purpose, command }: Need): string[] {
  const isBlocked = step !== null && (kind === "question" || kind === "objection");
  const subject = isBlocked ? `step ${step}` : title;
  return [`- ${oneLine(`${subject}: ${details.join("; ")}`)}`, `  ${purpose}: ${printable(command)}`];
}

function decisionLines({ decidedAlone }: PlanRecord): string[] {
  return Object.entries(DECISION_HEADINGS).flatMap(([kind, heading]) => {
    const decisions = decidedAlone.filter((decision) => decision.kind === kind);
    const lines = decisions.map(({ step, text }) => (step === null ? text : `step ${step}: ${text}`));
    return bulleted(heading, lines);
  });
}

/** Gates whose last run was worse than the baseline. */
export function regressionsOf(ledger: Ledger): string[] {
  const isBetweenSteps = ledger.merging !== undefined || ledger.currentStep === null;
  const lastRun = stepInTree(ledger)?.evidence?.gates ?? (isBetweenSteps ? ledger.checked : undefined);
  return (lastRun?.results ?? [])
    .filter(({ outcome }) => outcome === "failed")
    .map(({ name, why }) => `${name}: failed in its last run (${why}); baseline: ${baselineText(ledger, name)}`);
}

function baselineText({ baseline }: Ledger, name: string): string {
  const gate = baseline.gates[name];
  if (!gate) return "not measured yet";
  if (!gate.known) return "green";
  if (gate.known.doubt) return "red, must go green";
  return `red, ${plural(sum(Object.values(gate.known.failures)), "known failure")}`;
}
