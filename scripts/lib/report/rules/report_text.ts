// The report as Markdown that also reads well in a terminal. `escape` is `markdownText` for a file, else `oneLine`.
import { describeFinding } from "../../review/rules/findings.ts";
import { clip, markdownTable, oneLine, printable } from "../../system/rules/text.ts";
import { type Need, needsText } from "./needs.ts";
import { denialText, factsOf, fateText, progressText, type Report, situationOf, type StepReport } from "./report.ts";
import { costText, duration } from "./spending.ts";

type Escape = (text: string) => string;

const MAX_MESSAGE_CHARACTERS = 600;

export function reportText(report: Report, escape: Escape): string {
  const notes = Object.entries(report.notes).flatMap(([heading, lines]) => section(heading, bullets(lines, escape)));
  const steps = report.steps.flatMap((step) => stepBlocks(step, escape));
  return [...overviewBlocks(report, escape), ...steps, ...notes].join("\n\n");
}

/** What a run prints at its end: the report without each step's particulars. */
export function summaryText(report: Report): string {
  const denied = report.steps.flatMap((step) => step.denied.map((denial) => `step ${step.id}: ${denialText(denial)}`));
  return [...overviewBlocks(report, oneLine), ...section("Denied tools", bullets(denied, oneLine))].join("\n\n");
}

function overviewBlocks(report: Report, escape: Escape): string[] {
  const needs = report.needsYou.flatMap((need, index) => needBlocks(need, index + 1, escape));
  const questions = report.questions.map(({ step, text, command }) => {
    const question = `- Step ${step}: ${escape(text)}`;
    return command ? `${question}\n  To answer: ${codeSpan(command, escape)}` : question;
  });
  const decided = report.decidedAlone.map(({ step, text }) => (step === null ? text : `Step ${step}: ${text}`));
  return [
    `# ${escape(report.title)}`,
    `${progressText(report)}. ${needsText(report.needsYou) || "Nothing needs you"}.`,
    situationOf(report).map(escape).join("\n"),
    ...section("Needs you", needs.join("\n\n")),
    ...section("Open questions from reviewers", questions.join("\n")),
    ...section("Decided without you", bullets(decided, escape)),
    ...section("Steps", stepTable(report)),
  ].filter(Boolean);
}

function needBlocks(need: Need, number: number, escape: Escape): string {
  const ways = need.alternative ? [need, need.alternative] : [need];
  return [
    `${number}. ${escape(need.title)}`,
    ...need.details.map((detail) => `   - ${escape(detail)}`),
    "",
    ...ways.map(({ purpose, command }) => `   ${purpose}: ${codeSpan(command, escape)}`),
  ].join("\n");
}

/** A command must be copied as it stands, so a file gets it between backticks, not with backslashes. */
function codeSpan(command: string, escape: Escape): string {
  const line = printable(command).replaceAll("\n", " ");
  if (escape === oneLine) return line;
  const longestRun = Math.max(0, ...(line.match(/`+/g) ?? []).map(({ length }) => length));
  const fence = "`".repeat(longestRun + 1);
  return `${fence} ${line} ${fence}`;
}

function stepTable({ steps, runs }: Report): string {
  const header = [
    "Step",
    "Status",
    "Title",
    "Review",
    "Commit",
    ...(runs.length > 0 ? ["Attempts", "Time", "Cost"] : []),
  ];
  const rows = steps.map((step) => {
    const effort = step.attempts > 0 ? [String(step.attempts), duration(step.seconds), costText(step)] : ["", "", ""];
    const cells = [String(step.id), step.state, clip(step.title, 60), step.review, step.commit?.slice(0, 7) ?? ""];
    return [...cells, ...effort].slice(0, header.length);
  });
  return markdownTable(header, rows);
}

function stepBlocks(step: StepReport, escape: Escape): string[] {
  const findings = step.findings.map((found) => `${found.label}: ${describeFinding(found)} (${fateText(found)})`);
  const message = step.message ? [clip(oneLine(step.message), MAX_MESSAGE_CHARACTERS)] : [];
  const facts: [string, string[]][] = [...factsOf(step), ["Finding", findings], ["Closing message", message]];
  const lines = facts.flatMap(([label, texts]) => texts.map((text) => `${label}: ${text}`));
  return [`### Step ${step.id}: ${escape(step.title)} (${step.state})`, bullets(lines, escape)];
}

function section(heading: string, body: string): string[] {
  return body ? [`## ${heading}`, body] : [];
}

function bullets(lines: string[], escape: Escape): string {
  return lines.map((line) => `- ${escape(line)}`).join("\n");
}
