// What was decided with no person there: the things to look at before trusting a step that is done.
import type { Ledger, Step } from "../../../../schema/ledger.ts";
import { AgentSession } from "../../../../schema/run.ts";
import type { Label } from "../../../../schema/settings.ts";
import { findingsWithFates } from "../../review/rules/fates.ts";
import { describeFinding } from "../../review/rules/findings.ts";
import { listed } from "../../system/rules/text.ts";
import { sessionsOf } from "./spending.ts";

const GRAVITY: Record<Label, string> = {
  must: "called a defect",
  ask: "a question",
  suggestion: "a suggestion",
  nits: "a small point",
};

export interface AgentDecision {
  kind: "dismissed-finding" | "changed-test" | "mended-merge" | "added-step";
  /** Null for a merge, which belongs to no step. */
  step: number | null;
  /** A whole sentence, without the step's number. */
  text: string;
}

export const DECISION_HEADINGS: Record<AgentDecision["kind"], string> = {
  "dismissed-finding": "Dismissed findings",
  "changed-test": "Changed tests",
  "mended-merge": "Mended merges",
  "added-step": "Added steps",
};

export function decidedAloneIn(ledger: Ledger): AgentDecision[] {
  const sessions = sessionsOf(ledger);
  return [
    ...ledger.steps.flatMap((step) => dismissals(ledger, step)),
    ...ledger.steps.flatMap(changedTests),
    ...mendedMerges(ledger),
    ...ledger.steps.flatMap((step) => addedStep(step, sessions)),
  ];
}

/** A clone, and a ledger of version 0.1.0, know a dismissal only by what its commit says. */
function dismissals(ledger: Ledger, step: Step): AgentDecision[] {
  const dismissed = findingsWithFates(ledger, step).filter(({ fate }) => fate === "dismissed");
  const whole = dismissed.map((finding) => ({
    what: `a finding on ${finding.perspectives.join(" and ")} (${GRAVITY[finding.label]}): ${describeFinding(finding)}`,
    reason: finding.reason,
  }));
  const fromCommit = step.dismissed
    .filter(({ key }) => !dismissed.some((finding) => finding.key === key))
    .map(({ about, reason }) => ({ what: about ? `a finding: ${about}` : "a finding", reason }));
  return [...whole, ...fromCommit].map(({ what, reason }) => ({
    kind: "dismissed-finding",
    step: step.id,
    text: `The agent dismissed ${what.replace(/\.$/, "")}. Its reason: ${reason}`,
  }));
}

function changedTests({ id, probes = [] }: Step): AgentDecision[] {
  return probes
    .filter(({ kind }) => kind === "changed-test")
    .map(({ message }) => ({ kind: "changed-test", step: id, text: `The agent changed tests, and ${message}` }));
}

function mendedMerges({ mendedMerges: merges = [] }: Ledger): AgentDecision[] {
  return merges.map(({ commit, from, files }) => ({
    kind: "mended-merge",
    step: null,
    text: `The merge of ${from} (${commit.slice(0, 7)}) was mended, and no reviewer saw that: ${listed(files)}`,
  }));
}

/** The goal of a reviewer's follow-up says where it came from, so a clone can tell as well. */
function addedStep({ id, title, goal }: Step, sessions: AgentSession[]): AgentDecision[] {
  const added = (how: string): AgentDecision[] => [{ kind: "added-step", step: id, text: `${how}: ${title}` }];
  const session = sessions.find((candidate) => candidate.added.includes(id));
  if (session) return added(`It was added while the agent worked on step ${session.step}`);
  const reviewed = /^Resolve review finding \S+ of step (\d+)/.exec(goal)?.[1];
  return reviewed ? added(`A reviewer of step ${reviewed} added it`) : [];
}
