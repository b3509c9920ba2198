// The record as Markdown that also reads well in a terminal: for `report`, for `status` and for the end of a run.
import type { Ledger } from "../../../../schema/ledger.ts";
import { TESTER_SESSION } from "../../../../schema/run.ts";
import { stepInTree } from "../../ledger/rules/steps.ts";
import { describeFinding } from "../../review/rules/findings.ts";
import { clip, markdownTable, markdownText, oneLine, plural, printable } from "../../system/rules/text.ts";
import { type Need, type NeedOfPlan, needsText, withPlanName } from "./needs.ts";
import { percentOf, progressText } from "./progress.ts";
import { codeSpan } from "./pull_request_text.ts";
import { type PlanRecord, withStep } from "./record.ts";
import { denialText, factsOf, fateText, type FullReport, situationOf, type StepReport } from "./report.ts";
import { costText, duration, spendingOf, sum } from "./spending.ts";

/** How other people's words are kept as text, and how a command is kept fit for copying. */
interface Medium {
  words: (text: string) => string;
  command: (line: string) => string;
}

export const TERMINAL: Medium = { words: oneLine, command: printable };
export const FILE: Medium = { words: markdownText, command: codeSpan };

const MAX_MESSAGE_CHARACTERS = 600;

export function reportText(report: FullReport, medium: Medium): string {
  const steps = report.steps.flatMap((step) => stepBlocks(step, medium));
  return [...overviewBlocks(report, medium), ...steps, ...noteBlocks(report.notes, medium)].join("\n\n");
}

/** What a run prints at its end: the report without each step's particulars. */
export function summaryText(report: FullReport): string {
  return [...overviewBlocks(report, TERMINAL), ...noteBlocks(deniedTools(report), TERMINAL)].join("\n\n");
}

/** For the morning: what needs a person in any plan, then each plan without its steps' particulars. */
export function allPlansText(needsYou: NeedOfPlan[], plans: FullReport[]): string {
  const ofPlans = plans.flatMap((report) => [
    `# ${oneLine(report.title)} (${report.slug})`,
    [`${progressText(report)}.`, ...situationOf(report).map(oneLine)].join("\n"),
    ...recordBlocks({ ...report, needsYou: [] }, TERMINAL),
    ...noteBlocks({ ...deniedTools(report), ...report.notes }, TERMINAL),
  ]);
  const progress = progressText({ steps: plans.flatMap(({ steps }) => steps) });
  return [
    `# ${plural(plans.length, "open plan")}`,
    `${progress}. ${needsText(needsYou) || "No step waits for you"}.`,
    ...needBlocks(needsYou.map(withPlanName), TERMINAL),
    ...ofPlans,
  ].join("\n\n");
}

function deniedTools({ steps, runs }: FullReport): PlanRecord["notes"] {
  const ofTester = runs.flatMap(({ sessions }) => sessions).filter(({ step }) => step === TESTER_SESSION);
  return {
    "Denied tools": [
      ...steps.flatMap(({ id, denied }) => denied.map((denial) => `step ${id}: ${denialText(denial)}`)),
      ...spendingOf(ofTester).denied.map((denial) => `tester: ${denialText(denial)}`),
    ],
  };
}

/** The record without each step's particulars, and how the gates stand. */
export function statusText(ledger: Ledger, record: PlanRecord): string {
  const progress = `${oneLine(ledger.title)} (${ledger.slug}): ${progressText(record)}, ${percentOf(ledger)}%`;
  const baseline = Object.keys(ledger.gateCommands).map((name) => `${name} ${baselineText(ledger, name)}`);
  const heading = [
    [progress, needsText(record.needsYou)].filter(Boolean).join(". "),
    `Plan ${ledger.planDoc}, branch ${ledger.branch ?? "(any)"}, base ${ledger.baseBranch}`,
    `Baseline: ${baseline.join("; ") || "no gates"}`,
  ];
  const notes = { "Gate regressions": regressionsOf(ledger), ...record.notes };
  return [heading.join("\n"), ...recordBlocks(record, TERMINAL), ...noteBlocks(notes, TERMINAL)].join("\n\n");
}

function overviewBlocks(report: FullReport, medium: Medium): string[] {
  const nothingWaits = report.questions.length > 0 ? "No step waits for you" : "Nothing needs you";
  return [
    `# ${medium.words(report.title)}`,
    `${progressText(report)}. ${needsText(report.needsYou) || nothingWaits}.`,
    situationOf(report).map(medium.words).join("\n"),
    ...recordBlocks(report, medium),
  ].filter(Boolean);
}

function recordBlocks(record: PlanRecord, medium: Medium): string[] {
  const questions = record.questions.map(({ step, text, command }) => {
    const question = `- Step ${step}: ${medium.words(text)}`;
    return command ? `${question}\n  To answer: ${medium.command(command)}` : question;
  });
  return [
    ...needBlocks(record.needsYou, medium),
    ...section("Open questions from reviewers", questions.join("\n")),
    ...section("Decided without you", bullets(record.decidedAlone.map(withStep), medium)),
    ...section("Steps", stepTable(record)),
  ];
}

function noteBlocks(notes: PlanRecord["notes"], medium: Medium): string[] {
  return Object.entries(notes).flatMap(([heading, lines]) => section(heading, bullets(lines, medium)));
}

function needBlocks(needs: Need[], medium: Medium): string[] {
  const blocks = needs.flatMap((need, index) => {
    const details = need.details.map((detail) => `   - ${medium.words(detail)}`);
    const ways = need.alternative ? [need, need.alternative] : [need];
    const commands = ways.map(({ purpose, command }) => `   ${purpose}: ${medium.command(command)}`);
    return [[`${index + 1}. ${medium.words(need.title)}`, ...details].join("\n"), commands.join("\n")];
  });
  return section("Needs you", blocks.join("\n\n"));
}

function stepTable({ steps, runs }: PlanRecord): string {
  const ofRuns = runs.length > 0 ? ["Attempts", "Time", "Cost"] : [];
  const header = ["Step", "Status", "Title", "Review", "Commit", ...ofRuns];
  const rows = steps.map((step) => {
    const effort = step.attempts > 0 ? [String(step.attempts), duration(step.seconds), costText(step)] : ["", "", ""];
    const cells = [String(step.id), step.state, clip(step.title, 60), step.review, step.commit?.slice(0, 7) ?? ""];
    return [...cells, ...effort].slice(0, header.length);
  });
  return markdownTable(header, rows);
}

function stepBlocks(step: StepReport, medium: Medium): string[] {
  const findings = step.findings.map((found) => `${found.label}: ${describeFinding(found)} (${fateText(found)})`);
  const spokenOf = step.criteria.filter(({ evidence }) => step.status === "done" || evidence);
  const criteria = spokenOf.map(
    ({ id, text, state, evidence }) => `${id} ${text} (${state}${evidence && `: ${clip(evidence, 200)}`})`,
  );
  const message = step.message ? [clip(oneLine(step.message), MAX_MESSAGE_CHARACTERS)] : [];
  const more = { Criterion: criteria, Finding: findings, "Closing message": message };
  const facts = [...factsOf(step), ...Object.entries(more)];
  const lines = facts.flatMap(([label, texts]) => texts.map((text) => `${label}: ${text}`));
  return [`### Step ${step.id}: ${medium.words(step.title)} (${step.state})`, bullets(lines, medium)];
}

function section(heading: string, body: string): string[] {
  return body ? [`## ${heading}`, body] : [];
}

function bullets(lines: string[], medium: Medium): string {
  return lines.map((line) => `- ${medium.words(line)}`).join("\n");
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
