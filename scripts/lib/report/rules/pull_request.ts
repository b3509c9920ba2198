// A pull request's body, for a colleague who has never heard of dev-loop: why, what changed, what to look at, the checks.
import type { GateResult, Waiver } from "../../../../schema/gates.ts";
import type { Ledger, Step } from "../../../../schema/ledger.ts";
import { flakyGatesOf, isOpen, learningText } from "../../ledger/rules/steps.ts";
import { criteriaLine, type CriterionRecord } from "../../review/rules/criteria.ts";
import { closingLines, goalOf } from "../../step/rules/commit_message.ts";
import { clip, listed, paragraphs, plural } from "../../system/rules/text.ts";
import type { Weakening } from "../../toolchains/weakened/finding.ts";
import { SETTINGS_ADDED } from "../../toolchains/weakened/gate_changes.ts";
import { mermaidOf } from "./progress.ts";
import { codeSpan, inlineText, markdownBlocks } from "./pull_request_text.ts";
import { type PlanRecord, recordOf, withStep } from "./record.ts";
import { waivedItem } from "./waived.ts";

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

/** What a pull request's body needs beyond the ledger. */
interface BranchFacts {
  /** The plan's Markdown outside its steps. */
  background: string;
  /** The subjects of the commits that no step made. */
  plainCommits: string[];
  /** The subjects of the commits that the plan began on, and the base lacks. */
  earlierCommits: string[];
  weakenings: Weakening[];
  /** Where the plan asks less than the project's settings do. */
  weakerSettings: string[];
  /** What reviewers raised, and no later review has cleared. */
  wholePlanFindings: string[];
  criteria: CriterionRecord[];
}

export function pullRequestBody(ledger: Ledger, facts: BranchFacts): string {
  const done = ledger.steps.filter(({ status }) => status === "done");
  const open = ledger.steps.filter(isOpen);
  const toDo = open.map(({ id, title }) => `Step ${id}: ${title}`);
  const record = recordOf(ledger);
  const sections = {
    Why: paragraphs(whySection(facts.background), open.length === 0 ? closingLines(ledger) : ""),
    "What changed": paragraphs(list(done.map(stepItem), SHARES.steps), planSentence(ledger), graphOf(ledger)),
    "Still to do": list(toDo.map(item), SHARES.other),
    "Left out": list(leftOut(ledger).map(item), SHARES.other),
    "What to look at": list(pointsToLookAt(ledger, record, facts).map(item), SHARES.points),
    "How each success criterion was checked": criteriaSection(facts.criteria),
    Notes: list(notesOf(ledger).map(item), SHARES.other),
    Checks: paragraphs(checksSection(ledger), reviewSentence(record)),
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
  const redone = reopened && `Redone afterwards: ${item(reopened)}`;
  return [`**Step ${id}: ${item(title)}**`, item(goalOf(step)), redone].filter(Boolean).join("\n  ");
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
  const { results = [], checks = [] } = ledger.checked ?? {};
  const ofSteps = checks.map((check) => ({ ...check, name: check.name.replace("check:", "the check of step ") }));
  const gates = [...results, ...ofSteps].map(
    ({ name, command, outcome }) => `${item(name)} (${codeSpan(clip(command, 300))}) ${OUTCOMES[outcome]}`,
  );
  const where = `These ran on the last commit, which was up to date with ${codeSpan(ledger.baseBranch)}:`;
  return paragraphs(gates.length > 0 ? where : "No checks ran.", list(gates, SHARES.other));
}

function reviewSentence({ steps }: PlanRecord): string {
  const done = steps.filter(({ status }) => status === "done");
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
  let length = 0;
  for (const [index, text] of texts.entries()) {
    length += text.length + 3;
    if (length > maxCharacters) return texts.slice(0, index);
  }
  return texts;
}

/** All that was waived, dismissed, changed in the tests or left open, in whole sentences that are not escaped yet. */
function pointsToLookAt(ledger: Ledger, record: PlanRecord, facts: BranchFacts): string[] {
  const each = (textsOf: (step: Step) => string[]): string[] =>
    ledger.steps.flatMap((step) => textsOf(step).map((text) => `Step ${step.id}: ${text}`));
  const waivers = [...ledger.waivers, ...ledger.steps.flatMap((step) => step.waivers)];
  const declared = facts.weakenings.filter(({ key }) => !waivers.some((waiver) => waiver.key === key));
  const earlier = listed(facts.earlierCommits);
  return [
    ...facts.weakerSettings.map((clause) => `This was held to less than the project's own settings: ${clause}.`),
    ...record.questions.map(({ step, text }) => `Step ${step}: The automated review left a question open: ${text}`),
    ...facts.wholePlanFindings.map(
      (text) => `An automated review raised this, and no later one has cleared it: ${text}`,
    ),
    ...ledger.waivers.map(waiverSentence),
    ...each((step) => step.waivers.map(waiverSentence)),
    ...declared.map(weakeningSentence),
    // `declared` has those that are still in the whole change.
    ...record.decidedAlone.filter(({ kind }) => kind !== "changed-check").map(withStep),
    ...facts.plainCommits.map((subject) => `A commit made outside the steps, with no automated review: ${subject}`),
    ...(earlier ? [`Commits from before this work began, which the steps' reviews did not cover: ${earlier}`] : []),
    ...each((step) => flakyGatesOf(step).map((name) => `The check \`${name}\` passed only on a retry.`)),
    ...each(({ recheck }) =>
      recheck?.length ? [`It was built on step ${recheck.join(", ")}, which was redone afterwards.`] : [],
    ),
  ];
}

function weakeningSentence({ key, file, line, message }: Weakening): string {
  if (message === SETTINGS_ADDED) return `\`${file}\` is new. It names the checks for this and later work.`;
  const what = key.startsWith("gate-change:") ? "The checks themselves changed" : "A test was removed or loosened";
  return `${what} at \`${file}:${line}\`: ${message}`;
}

function waiverSentence(waiver: Waiver): string {
  return `A person accepted ${waivedItem(waiver, "this: ")}. Their reason: ${waiver.reason}`;
}
