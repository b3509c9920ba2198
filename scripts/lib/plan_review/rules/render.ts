// A round and the final report as Markdown. Whatever the reviewer wrote becomes one line of plain text.
import { type Issue, type PlanRound, type Question, SEVERITIES } from "../../../../schema/plan_review.ts";
import { clip, command, markdownTable, markdownText, plural } from "../../system/rules/text.ts";
import { changesBetween } from "./changes.ts";
import { bySeverity, countsOf, fixedIssues, planVerdictOf, totalTokens } from "./loop.ts";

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
  return [
    "",
    `## Plan review, round ${iteration}: ${verdict}`,
    "",
    ...(claimed === verdict ? [] : [`The reviewer said ${claimed}; the verdict is computed from its issues.`, ""]),
    markdownTable(["Severity", "Issues"], rows),
    "",
    ...section("Issues", bySeverity(issues).map(issueInFull)),
    ...section("Open questions", openQuestions.map(questionInFull)),
  ];
}

export function renderReport(rounds: PlanRound[], original: Version, current: Version): string[] {
  const { issues = [], openQuestions = [] } = rounds.at(-1)?.report ?? {};
  const { input, output } = totalTokens(rounds);
  const rows = rounds.map((round, index) =>
    [index + 1, round.reviewer, ...Object.values(countsOf(round.report.issues)), planVerdictOf(round)].map(String),
  );
  const questions = openQuestions.map(({ question }) => plain(question));
  return [
    `## Final report: ${plural(rounds.length, "round")}`,
    "",
    markdownTable(["Round", "Reviewer", ...SEVERITIES, "Verdict"], rows),
    "",
    ...section("Issues fixed or answered (no longer raised)", bySeverity(fixedIssues(rounds)).map(issueInShort)),
    ...section("Issues that remained in the last round", bySeverity(issues).map(issueInShort)),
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

function issueInShort({ severity, category, description }: Issue): string {
  return `**${severity}** (${plain(category, 60)}) ${plain(description, 200)}`;
}

function issueInFull({ severity, category, description, recommendation }: Issue): string {
  return `**${severity}** (${plain(category, 60)}) ${plain(description)}\n  - Recommendation: ${plain(recommendation)}`;
}

function questionInFull({ question, recommendation }: Question): string {
  return `${plain(question)}\n  - Recommendation: ${plain(recommendation)}`;
}

function plain(text: string, length = 4000): string {
  return markdownText(clip(text, length));
}
