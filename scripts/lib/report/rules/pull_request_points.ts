// What a pull request's reviewer should look at: all that was waived, dismissed, changed in the tests or left open.
import type { Waiver } from "../../../../schema/gates.ts";
import type { Ledger } from "../../../../schema/ledger.ts";
import type { CriterionRecord } from "../../review/rules/criteria.ts";
import { listed } from "../../system/rules/text.ts";
import type { Weakening } from "../../toolchains/weakened/finding.ts";
import { SETTINGS_ADDED } from "../../toolchains/weakened/gate_changes.ts";
import { recordOf } from "./record.ts";
import { whatWasWaived } from "./waived.ts";

/** What a pull request's body needs beyond the ledger. */
export interface BranchFacts {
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

/** Whole sentences, not escaped yet. */
export function pointsToLookAt(ledger: Ledger, facts: BranchFacts): string[] {
  const record = recordOf(ledger);
  const ofStep = (id: number | null, text: string): string => (id === null ? text : `Step ${id}: ${text}`);
  const waivers = [...ledger.waivers, ...record.steps.flatMap((step) => step.waivers)];
  const declared = facts.weakenings.filter(({ key }) => !waivers.some((waiver) => waiver.key === key));
  return [
    ...facts.weakerSettings.map((clause) => `This was held to less than the project's own settings: ${clause}.`),
    ...record.questions.map(({ step, text }) => ofStep(step, `The automated review left a question open: ${text}`)),
    ...facts.wholePlanFindings.map(
      (text) => `An automated review raised this, and no later one has cleared it: ${text}`,
    ),
    ...ledger.waivers.map(waiverSentence),
    ...record.steps.flatMap(({ id, waivers: own }) => own.map((waiver) => ofStep(id, waiverSentence(waiver)))),
    ...declared.map(weakeningSentence),
    // `declared` has those that are still in the whole change.
    ...record.decidedAlone.filter(({ kind }) => kind !== "changed-check").map(({ step, text }) => ofStep(step, text)),
    ...facts.plainCommits.map((subject) => `A commit made outside the steps, with no automated review: ${subject}`),
    ...(facts.earlierCommits.length > 0
      ? [`Commits from before this work began, which the steps' reviews did not cover: ${listed(facts.earlierCommits)}`]
      : []),
    ...record.steps.flatMap(({ id, gates }) =>
      gates
        .filter(({ outcome }) => outcome === "flaky")
        .map(({ name }) => ofStep(id, `The check \`${name}\` passed only on a retry.`)),
    ),
    ...ledger.steps.flatMap(({ id, recheck = [] }) =>
      recheck.length > 0
        ? [ofStep(id, `It was built on step ${recheck.join(", ")}, which was redone afterwards.`)]
        : [],
    ),
  ];
}

function weakeningSentence({ key, file, line, message }: Weakening): string {
  if (message === SETTINGS_ADDED) return `\`${file}\` is new. It names the checks for this and later work.`;
  const what = key.startsWith("gate-change:") ? "The checks themselves changed" : "A test was removed or loosened";
  return `${what} at \`${file}:${line}\`: ${message}`;
}

function waiverSentence(waiver: Waiver): string {
  return `A person accepted ${whatWasWaived(waiver)}. Their reason: ${waiver.reason}`;
}
