// The decisions of an unattended run: which step it may work on, whether an attempt got anywhere, and when to give up.
import type { Ledger, Step } from "../../../../schema/ledger.ts";
import { gatesPassed } from "../../ledger/rules/evidence.ts";
import type { Snapshot } from "../../ledger/rules/snapshot.ts";
import { readySteps, stepById } from "../../ledger/rules/steps.ts";
import { type Action, nextAction } from "../../step/rules/next.ts";
import { hash } from "../../system/rules/hash.ts";
import { clip, listed, oneLine, plural } from "../../system/rules/text.ts";
import type { Spent } from "./account.ts";

/** None where the way forward is a person's: a blocked or deferred step, a dirty tree, a stray commit, a changed plan. */
export function stepToRun(ledger: Ledger, { kind, step }: Action): Step | undefined {
  if (kind === "blocked") return readySteps(ledger)[0];
  return kind === "dirty" || step?.status === "deferred" ? undefined : step;
}

/** Differs after an attempt that changed a file, turned the gates green or moved the review on. */
export function progressMarkOf({ ledger, tree }: Snapshot, id: number): string {
  const step = stepById(ledger, id);
  const reports = step.evidence?.rounds.flatMap((round) => Object.keys(round.reports)) ?? [];
  return hash([tree.hash, tree.withheld, gatesPassed(ledger, tree.hash, step), reports, step.dismissed]);
}

/** The task for a person, where the run gives a step up. */
export function givingUpTask(snapshot: Snapshot, spent: Spent, changed: boolean, lastWords: string): string {
  const how = changed
    ? `used up its ${plural(spent.attempts, "attempt")}`
    : `changed nothing in attempt ${spent.attempts}`;
  const denied = [...new Set(spent.denied.map(({ tool, call }) => clip(`${tool} ${call}`, 60)))];
  const parts = [
    `Finish this step: the unattended agent ${how}, and ${nextAction(snapshot).why}.`,
    denied.length > 0 ? `It was denied ${listed(denied, 3)}.` : "",
    lastWords ? `It ended with "${clip(oneLine(lastWords), 200)}"` : "",
  ];
  return oneLine(parts.join(" "));
}

export function agentPrompt(id: number, attempt: number): string {
  return [
    `/dev-loop:step ${id}`,
    "",
    "This run is unattended, so nobody can answer a question or approve a tool. Where you would ask, block the step.",
    "Give Bash no timeout: its default is long enough. End your turn once this step is committed or blocked.",
    attempt > 1 ? "An earlier attempt left this step unfinished. Its edits are in the tree." : "",
  ].join("\n");
}
