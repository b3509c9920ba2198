// Prints a round's prompts or its verdict, and ends the verb.
import type { Round } from "../../../schema/review.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { done, say } from "../system/cli.ts";
import { EXIT, type ExitCode } from "../system/rules/cli_error.ts";
import { thisSession } from "../system/session.ts";
import { reviewerPrompt } from "./packet_files.ts";
import { findingsOf } from "./rules/findings.ts";
import { roundNumber, titleOf, verdictLines, waitingLines } from "./rules/render.ts";
import { type Judgement, judgeRound } from "./rules/verdict.ts";
import { reviewSubjectOf } from "./rules/whole_plan.ts";

/** `again` shows the round once its reviewers have reported, and `next` comes after its verdict. */
export function showRound(work: OpenPlan, round: Round, commands: { again: string; next: string | null }): void {
  const step = reviewSubjectOf(work.ledger, round);
  const judgement = judgeRound(work.ledger, step, round);
  const { state, missing, tasks } = judgement;
  const counts = step.evidence?.rounds.some(({ id }) => id === round.id) ?? false;
  const view = { ledger: work.ledger, step, round, judgement, counts };
  const fields = { step: round.stepId ?? null, round: roundNumber(view), state, findings: findingsOf(round), tasks };

  if (state === "waiting") {
    const reviewers = missing.map((perspective) => ({ perspective, prompt: reviewerPrompt(work, round, perspective) }));
    const prompts = reviewers.map(({ prompt }) => prompt);
    say(...waitingLines(titleOf(view), prompts, { inClaudeCode: thisSession() !== undefined }));
    return done(commands.again, { ...fields, verdict: null, reviewers });
  }
  say(...verdictLines(view));
  const verdict = state === "fix" ? null : state;
  done(commands.next, { ...fields, verdict, reviewers: [] }, exitCodeOf(judgement, { counts }));
}

function exitCodeOf({ state, missing, blocking }: Judgement, { counts }: { counts: boolean }): ExitCode {
  if (missing.length > 0 || (counts && state === "blocked")) return EXIT.person;
  return blocking.length > 0 ? EXIT.failed : EXIT.ok;
}
