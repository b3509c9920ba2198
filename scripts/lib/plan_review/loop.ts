// What the rounds of a plan review add up to: the verdict, and the reports in JSON and Markdown.
// Whatever the reviewer wrote becomes one line of plain text.
import { type Issue, type Loop, type PlanRound, SEVERITIES, type Verdict } from "../../../schema/plan_review.ts";
import { headingText, markLines } from "../plan/rules/outline.ts";
import { clip, command, listed, markdownTable, markdownText, oneLine, plural } from "../system/rules/text.ts";

const MAX_MINOR_ISSUES = 4;

function countsOf(issues: Issue[]): Record<Issue["severity"], number> {
  const counts = { CRITICAL: 0, HIGH: 0, MEDIUM: 0, LOW: 0 };
  for (const { severity } of issues) counts[severity]++;
  return counts;
}

export function planVerdictOf({ report }: Pick<PlanRound, "report">): Verdict {
  const { CRITICAL, HIGH, MEDIUM, LOW } = countsOf(report.issues);
  return CRITICAL + HIGH > 0 || MEDIUM + LOW > MAX_MINOR_ISSUES ? "REVISE" : "ACCEPTABLE";
}

function bySeverity(issues: Issue[]): Issue[] {
  return SEVERITIES.flatMap((severity) => issues.filter((issue) => issue.severity === severity));
}

export function isUnfinished(loop: Loop): boolean {
  const last = loop.rounds.at(-1);
  return last !== undefined && planVerdictOf(last) === "REVISE";
}

/** Issues that an earlier round raised and the last one did not. The reviewer repeats an open one word for word. */
export function fixedIssues(rounds: PlanRound[]): Issue[] {
  const keyOf = (issue: Issue): string => oneLine(issue.description).toLowerCase();
  const fixed = new Map(rounds.flatMap(({ report }) => report.issues).map((issue) => [keyOf(issue), issue]));
  for (const issue of rounds.at(-1)?.report.issues ?? []) fixed.delete(keyOf(issue));
  return [...fixed.values()];
}

function totalTokens(rounds: PlanRound[]): PlanRound["tokens"] {
  const latestByThread = new Map(rounds.map(({ thread, tokens }) => [thread, tokens]));
  const total = { input: 0, output: 0 };
  for (const { input, output } of latestByThread.values()) {
    total.input += input;
    total.output += output;
  }
  return total;
}

/** Where the loop stands, for `--json`. */
export function summaryOf({ plan, rounds }: Loop): object {
  const last = rounds.at(-1);
  if (!last) return { plan };
  const { issues, openQuestions } = last.report;
  return {
    verdict: planVerdictOf(last),
    iteration: rounds.length,
    reviewer: last.reviewer,
    plan,
    verification: last.verification,
    counts: countsOf(issues),
    issues,
    openQuestions,
    fixed: fixedIssues(rounds),
    tokens: totalTokens(rounds),
  };
}

/** A version of the plan. */
export interface Version {
  path: string;
  text: string;
}

export function renderRound(round: PlanRound, iteration: number): string[] {
  const { issues, openQuestions, verdict: claimed } = round.report;
  const counts = countsOf(issues);
  const verdict = planVerdictOf(round);
  const rows = SEVERITIES.map((severity) => [severity, String(counts[severity])]);
  const problems = bySeverity(issues).map((issue) => recommending(issueText(issue), issue));
  const questions = openQuestions.map((asked) => recommending(plain(asked.question), asked));
  return [
    "",
    `## Plan review, round ${iteration}: ${verdict}`,
    "",
    ...(claimed === verdict ? [] : [`The reviewer said ${claimed}; the verdict is computed from its issues.`, ""]),
    markdownTable(["Severity", "Issues"], rows),
    "",
    ...section("Issues", problems),
    ...section("Open questions", questions),
  ];
}

export function renderReport(rounds: PlanRound[], original: Version, current: Version): string[] {
  const { issues = [], openQuestions = [] } = rounds.at(-1)?.report ?? {};
  const { input, output } = totalTokens(rounds);
  const rows = rounds.map((round, index) =>
    [index + 1, round.reviewer, ...Object.values(countsOf(round.report.issues)), planVerdictOf(round)].map(String),
  );
  const inShort = (some: Issue[]): string[] => bySeverity(some).map((issue) => issueText(issue, 200));
  const questions = openQuestions.map(({ question }) => plain(question));
  return [
    `## Final report: ${plural(rounds.length, "round")}`,
    "",
    markdownTable(["Round", "Reviewer", ...SEVERITIES, "Verdict"], rows),
    "",
    ...section("Issues fixed or answered (no longer raised)", inShort(fixedIssues(rounds))),
    ...section("Issues that remained in the last round", inShort(issues)),
    ...section("Open questions in the last round", questions),
    ...section("Changes to the plan", changesBetween(original.text, current.text)),
    `Compare with the original: ${command("diff", "-u", original.path, current.path)}`,
    `Tokens used: ${input} in, ${output} out.`,
    "",
  ];
}

function section(title: string, items: string[]): string[] {
  return [`### ${title}`, "", ...(items.length > 0 ? items.map((item) => `- ${item}`) : ["None."]), ""];
}

function issueText({ severity, category, description }: Issue, length?: number): string {
  return `**${severity}** (${plain(category, 60)}) ${plain(description, length)}`;
}

function recommending(text: string, { recommendation }: { recommendation: string }): string {
  return `${text}\n  - Recommendation: ${plain(recommendation)}`;
}

function plain(text: string, length = 4000): string {
  return markdownText(clip(text, length));
}

/** Section by section, in one line for each kind of change; none for the same text. */
export function changesBetween(original: string, current: string): string[] {
  const before = sectionsOf(original);
  const after = sectionsOf(current);
  const kinds = {
    Added: [...after.keys()].filter((title) => !before.has(title)),
    Edited: [...after.keys()].filter((title) => before.has(title) && before.get(title) !== after.get(title)),
    Removed: [...before.keys()].filter((title) => !after.has(title)),
  };
  const lines = Object.entries(kinds)
    .filter(([, titles]) => titles.length > 0)
    .map(([kind, titles]) => `${kind}: ${markdownText(listed(titles, 20))}`);
  return lines.length === 0 && original !== current ? ["Only order or spacing."] : lines;
}

/** The text under each heading. */
function sectionsOf(plan: string): Map<string, string> {
  const sections = new Map<string, string>();
  let title = "(the opening)";
  for (const line of markLines(plan.split("\n"), 1).lines.filter(({ text }) => text.trim())) {
    if (line.depth) title = headingText(line);
    sections.set(title, `${sections.get(title) ?? ""}${line.text.trimEnd()}\n`);
  }
  return sections;
}
