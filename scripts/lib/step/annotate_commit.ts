// Gives someone's plain commit of a verified tree what ours would have had: the plan, the subject and the trailers.
import type { Step } from "../../../schema/ledger.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { planText, stagePlan } from "../plan/plan_file.ts";
import { say } from "../system/cli.ts";
import { isPushed } from "../system/git.ts";
import { driftOf, refreshPlan } from "./plan_drift.ts";
import { commitMessage } from "./rules/commit_message.ts";
import { type PastCommit, stepIdsIn } from "./rules/past_commit.ts";
import { rewriteHead } from "./seal_commit.ts";

/** Returns the plan file's text as written, unless a hand edit has kept it out. */
export async function annotateCommit(work: OpenPlan, step: Step, head: PastCommit): Promise<string | undefined> {
  const isPlanEdited = (await driftOf(work)) !== undefined;
  if (!isPlanEdited) await refreshPlan(work, step);
  const writtenPlan = isPlanEdited ? undefined : planText(work);

  if (stepIdsIn(head).includes(step.id) && head.binding === "bound") return writtenPlan;
  if (await isPushed(work.root, "HEAD")) say("The commit is pushed already, so its message stays as it is.");
  else await addTrailers(work, step, head, isPlanEdited ? [] : [work.ledger.planDoc]);
  return writtenPlan;
}

async function addTrailers(work: OpenPlan, step: Step, head: PastCommit, plan: string[]): Promise<void> {
  const [subject = "", ...body] = head.message.split("\n");
  const underOurSubject = commitMessage(work.ledger, step, body.join("\n"));
  // Another subject than the step's becomes the first line of the body.
  const message = underOurSubject.startsWith(subject)
    ? underOurSubject
    : commitMessage(work.ledger, step, head.message);
  if (plan.length > 0) await stagePlan(work);
  const complaint = await rewriteHead(work, message, plan);
  say(
    complaint
      ? `Could not add the trailers: ${complaint}`
      : "Amended the commit: it gained the step's subject, the trailers and the plan.",
  );
}
