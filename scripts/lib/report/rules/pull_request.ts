// A pull request's body, for a colleague who has never heard of dev-loop: why, what changed, what to look at, the checks.
import type { GateResult } from "../../../../schema/gates.ts";
import type { Ledger, Step } from "../../../../schema/ledger.ts";
import { isOpen, learningText } from "../../ledger/rules/steps.ts";
import { criteriaLine, type CriterionRecord } from "../../review/rules/criteria.ts";
import { closingLines, goalOf } from "../../step/rules/commit_message.ts";
import { clip, paragraphs, plural } from "../../system/rules/text.ts";
import { mermaidOf } from "./progress.ts";
import { type BranchFacts, pointsToLookAt } from "./pull_request_points.ts";
import { codeSpan, inlineText, markdownBlocks } from "./pull_request_text.ts";
import { recordOf } from "./record.ts";

/** Each section's share, in characters. GitHub refuses more than 65,536 in all, and people add their own. */
const SHARES = { why: 12_000, steps: 14_000, graph: 3000, points: 14_000, criteria: 6000, other: 2500 };
const MAX_ITEM_CHARACTERS = 1200;

const OUTCOMES: Record<GateResult["outcome"], string> = {
  passed: "passed",
  "no-worse": "fails as it did before this change, with no new failure",
  flaky: "passed on a retry",
  failed: "failed, and a person accepted that",
  skipped: "was not run, and a person accepted that",
};

const CRITERION_STATES: Record<CriterionRecord["state"], string> = {
  run: "an AI model ran the product and saw it",
  reviewed: "an AI model found it in a test or in the code",
  unmet: "NOT MET",
  unchecked: "not checked",
};

export function pullRequestBody(ledger: Ledger, facts: BranchFacts): string {
  const done = ledger.steps.filter(({ status }) => status === "done");
  const open = ledger.steps.filter(isOpen);
  const sections = {
    Why: paragraphs(whySection(facts.background), open.length === 0 ? closingLines(ledger) : ""),
    "What changed": paragraphs(list(done.map(stepItem), SHARES.steps), planSentence(ledger), graphOf(ledger)),
    "Still to do": list(
      open.map(({ id, title }) => item(`Step ${id}: ${title}`)),
      SHARES.other,
    ),
    "Left out": list(leftOut(ledger).map(item), SHARES.other),
    "What to look at": list(pointsToLookAt(ledger, facts).map(item), SHARES.points),
    "How each success criterion was checked": criteriaSection(facts.criteria),
    Notes: list(notesOf(ledger).map(item), SHARES.other),
    Checks: checksSection(ledger),
  };
  const filled = Object.entries(sections).filter(([, text]) => text !== "");
  return filled.map(([title, text]) => `## ${title}\n\n${text}\n`).join("\n");
}

function whySection(background: string): string {
  const blocks = markdownBlocks(background);
  // A plan's first heading, such as "Background", says what ours does.
  if (/^### (?:background|context|why|motivation|overview|summary)$/i.test(blocks[0] ?? "")) blocks.shift();
  const shown = fitting(blocks, SHARES.why);
  return paragraphs(...shown, shown.length < blocks.length ? "The rest is too long to show here." : "");
}

function stepItem(step: Step): string {
  const { id, title, reopened } = step;
  const lines = [
    `**Step ${id}: ${item(title)}**`,
    item(goalOf(step)),
    reopened && `Redone afterwards: ${item(reopened)}`,
  ];
  return lines.filter(Boolean).join("\n  ");
}

function planSentence({ planDoc, pushed }: Ledger): string {
  return pushed?.withoutPlan ? "" : `The plan behind these steps is committed too, as ${codeSpan(planDoc)}.`;
}

/** Only where it says more than the list does: where a step depends on another than the one before it. */
function graphOf(ledger: Ledger): string {
  const { steps } = ledger;
  const isChain = steps.every(({ dependsOn }, index) => dependsOn.every((id) => id === steps[index - 1]?.id));
  const graph = mermaidOf(ledger);
  if (isChain || graph.length > SHARES.graph) return "";
  const summary = "<details><summary>How the steps depend on each other</summary>";
  return paragraphs(summary, ["```mermaid", graph, "```"].join("\n"), "</details>");
}

function leftOut({ steps, dropped }: Ledger): string[] {
  const deferred = steps.filter(({ status }) => status === "deferred");
  return [
    ...deferred.map((step) => `Step ${step.id} (${step.title}) is put off: ${step.deferred}`),
    ...Object.entries(dropped).map(([id, text]) => `Step ${id} was dropped: ${text}`),
  ];
}

function notesOf({ steps, globalLearnings }: Ledger): string[] {
  const answers = steps.flatMap(({ id, answers: given = [] }) => given.map((answer) => ({ id, ...answer })));
  // An answer for a done step is a note as well, so that a later commit carries it.
  const isAnswer = (note: string): boolean => answers.some(({ answer }) => note.endsWith(` Answer: ${answer}`));
  const decisions = answers.map(({ id, question, answer }) => {
    const asked = clip(question.replace(/\[f-\w+\] /g, ""), MAX_ITEM_CHARACTERS / 2);
    return `${asked ? `Step ${id} asked: "${asked}" A` : `For step ${id}, a`} person decided: ${answer}`;
  });
  return [...decisions, ...globalLearnings.map(learningText).filter((note) => !isAnswer(note))];
}

/** With no evidence, since that may quote a command's output. */
function criteriaSection(criteria: CriterionRecord[]): string {
  if (criteria.length === 0) return "";
  const items = criteria.map(({ id, text, state }) => item(`${id} ${text}: ${CRITERION_STATES[state]}`));
  return paragraphs(`${criteriaLine(criteria)}.`, list(items, SHARES.criteria));
}

function checksSection(ledger: Ledger): string {
  const gates = (ledger.checked?.results ?? []).map(
    ({ name, command, outcome }) => `${item(name)} (${codeSpan(clip(command, 300))}) ${OUTCOMES[outcome]}`,
  );
  const where = `These ran on the last commit, which was up to date with ${codeSpan(ledger.baseBranch)}:`;
  return paragraphs(gates.length > 0 ? where : "No checks ran.", list(gates, SHARES.other), reviewSentence(ledger));
}

function reviewSentence(ledger: Ledger): string {
  const done = recordOf(ledger).steps.filter(({ status }) => status === "done");
  const reviewed = done.filter(({ verdict }) => verdict === "clean" || verdict === "followups");
  if (reviewed.length === 0) return "No step had an automated review.";
  const which = reviewed.length === done.length ? "each step" : `${reviewed.length} of the ${done.length} steps`;
  const fixed = done.flatMap(({ findings }) => findings).filter(({ fate }) => fate === "fixed").length;
  const outcome = fixed > 0 ? `, which led to fixes for ${plural(fixed, "finding")}` : "";
  return `An AI model reviewed ${which}${outcome}.`;
}

function item(text: string): string {
  return inlineText(clip(text, MAX_ITEM_CHARACTERS));
}

function list(items: string[], maxCharacters: number): string {
  const shown = fitting(items, maxCharacters);
  const rest = shown.length < items.length ? [`And ${items.length - shown.length} more, too many to show here.`] : [];
  return [...shown, ...rest].map((text) => `- ${text}`).join("\n");
}

/** As many as fit, from the first on. */
function fitting(texts: string[], maxCharacters: number): string[] {
  const shown: string[] = [];
  let length = 0;
  for (const text of texts) {
    length += text.length + 3;
    if (length > maxCharacters) break;
    shown.push(text);
  }
  return shown;
}
