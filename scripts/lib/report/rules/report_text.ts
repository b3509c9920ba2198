// The report as Markdown that also reads well in a terminal.
import { describeFinding } from "../../review/rules/findings.ts";
import { clip, markdownTable, markdownText, oneLine } from "../../system/rules/text.ts";
import { type Need, needsText } from "./needs.ts";
import { codeSpan } from "./pull_request_text.ts";
import {
  denialText,
  factsOf,
  fateText,
  type FullReport,
  progressText,
  situationOf,
  type StepReport,
} from "./report.ts";
import { costText, duration } from "./spending.ts";

/** How other people's words are kept as text, and how a command is kept fit for copying. */
interface Medium {
  words: (text: string) => string;
  command: (line: string) => string;
}

export const TERMINAL: Medium = { words: oneLine, command: (line) => line };
export const FILE: Medium = { words: markdownText, command: codeSpan };

const MAX_MESSAGE_CHARACTERS = 600;

export function reportText(report: FullReport, medium: Medium): string {
  const notes = Object.entries(report.notes).flatMap(([heading, lines]) => section(heading, bullets(lines, medium)));
  const steps = report.steps.flatMap((step) => stepBlocks(step, medium));
  return [...overviewBlocks(report, medium), ...steps, ...notes].join("\n\n");
}

/** What a run prints at its end: the report without each step's particulars. */
export function summaryText(report: FullReport): string {
  const denied = report.steps.flatMap((step) => step.denied.map((denial) => `step ${step.id}: ${denialText(denial)}`));
  return [...overviewBlocks(report, TERMINAL), ...section("Denied tools", bullets(denied, TERMINAL))].join("\n\n");
}

function overviewBlocks(report: FullReport, medium: Medium): string[] {
  const needs = report.needsYou.flatMap((need, index) => needBlocks(need, index + 1, medium));
  const questions = report.questions.map(({ step, text, command }) => {
    const question = `- Step ${step}: ${medium.words(text)}`;
    return command ? `${question}\n  To answer: ${medium.command(command)}` : question;
  });
  const decided = report.decidedAlone.map(({ step, text }) => (step === null ? text : `Step ${step}: ${text}`));
  const nothingWaits = report.questions.length > 0 ? "No step waits for you" : "Nothing needs you";
  return [
    `# ${medium.words(report.title)}`,
    `${progressText(report)}. ${needsText(report.needsYou) || nothingWaits}.`,
    situationOf(report).map(medium.words).join("\n"),
    ...section("Needs you", needs.join("\n\n")),
    ...section("Open questions from reviewers", questions.join("\n")),
    ...section("Decided without you", bullets(decided, medium)),
    ...section("Steps", stepTable(report)),
  ].filter(Boolean);
}

function needBlocks(need: Need, number: number, medium: Medium): string {
  const ways = need.alternative ? [need, need.alternative] : [need];
  return [
    `${number}. ${medium.words(need.title)}`,
    ...need.details.map((detail) => `   - ${medium.words(detail)}`),
    "",
    ...ways.map(({ purpose, command }) => `   ${purpose}: ${medium.command(command)}`),
  ].join("\n");
}

function stepTable({ steps, runs }: FullReport): string {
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

function stepBlocks(step: StepReport, medium: Medium): string[] {
  const findings = step.findings.map((found) => `${found.label}: ${describeFinding(found)} (${fateText(found)})`);
  const message = step.message ? [clip(oneLine(step.message), MAX_MESSAGE_CHARACTERS)] : [];
  const facts: [string, string[]][] = [...factsOf(step), ["Finding", findings], ["Closing message", message]];
  const lines = facts.flatMap(([label, texts]) => texts.map((text) => `${label}: ${text}`));
  return [`### Step ${step.id}: ${medium.words(step.title)} (${step.state})`, bullets(lines, medium)];
}

function section(heading: string, body: string): string[] {
  return body ? [`## ${heading}`, body] : [];
}

function bullets(lines: string[], medium: Medium): string {
  return lines.map((line) => `- ${medium.words(line)}`).join("\n");
}
