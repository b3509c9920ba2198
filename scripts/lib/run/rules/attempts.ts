// The decisions of an unattended run: which step it may work on, whether an attempt got anywhere, and when to give up.
import type { Ledger, Step } from "../../../../schema/ledger.ts";
import { gatesPassed } from "../../ledger/rules/evidence.ts";
import type { Snapshot } from "../../ledger/rules/snapshot.ts";
import { readySteps, stepById } from "../../ledger/rules/steps.ts";
import { spendingOf } from "../../report/rules/spending.ts";
import type { Action } from "../../step/rules/next.ts";
import { hash } from "../../system/rules/hash.ts";
import { clip, listed, oneLine, plural } from "../../system/rules/text.ts";
import { type Account, stepLimitReached, stepSessions } from "./account.ts";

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

export interface Unfinished {
  /** What `nextAction` says after the attempt. */
  action: Action;
  madeProgress: boolean;
}

/** The task for a person, where the step gets no further attempt. */
export function givingUpTask(account: Account, unfinished: Unfinished): string | undefined {
  const { action } = unfinished;
  const limit = stepLimitReached(account);
  // The objections themselves are in the step's evidence, from which the report lists them.
  if (!limit && (action.kind === "waive" || action.kind === "held")) {
    return "Only a person can accept what the agent left.";
  }

  const sessions = stepSessions(account);
  const { attempts, denied } = spendingOf(sessions);
  const how = limit ? `reached ${limit}` : howItStalled(unfinished, attempts, account.limits.attempts);
  if (!how) return undefined;

  const sentences = [`The unattended agent ${how}, and ${action.why}.`];
  const calls = denied.map(({ tool, call }) => clip(`${tool} ${call}`, 60));
  if (calls.length > 0) sentences.push(`It was denied ${listed(calls, 3)}.`);
  const lastWords = sessions.at(-1)?.message;
  if (lastWords) sentences.push(`It ended with "${clip(oneLine(lastWords), 200)}"`);
  return oneLine(sentences.join(" "));
}

function howItStalled({ madeProgress }: Unfinished, attempts: number, maxAttempts: number): string | undefined {
  if (!madeProgress) return `changed nothing in attempt ${attempts}`;
  return attempts >= maxAttempts ? `used up its ${plural(attempts, "attempt")}` : undefined;
}

export function agentPrompt(id: number, { isFirst }: { isFirst: boolean }): string {
  return [
    `/dev-loop:step ${id}`,
    "",
    "This run is unattended, so nobody can answer a question or approve a tool. Where you would ask, block the step.",
    "Give Bash no timeout: its default is long enough. End your turn once this step is committed or blocked.",
    "Your last message goes into the report that a person reads afterwards: say what you did, and what to check.",
    isFirst ? "" : "An earlier attempt left this step unfinished. Its edits are in the tree.",
  ].join("\n");
}
