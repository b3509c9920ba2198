// A person's answer to what a step asks: the tasks that block it, and the questions of its reviewers.
import { Ledger, type Step } from "../../../../schema/ledger.ts";
import { openQuestions } from "../../review/rules/fates.ts";
import { describeFinding } from "../../review/rules/findings.ts";
import { CliError, EXIT } from "../../system/rules/cli_error.ts";

export function answerStep(ledger: Ledger, step: Step, answer: string): void {
  const tasks = step.blocked?.tasks ?? [];
  const questions = openQuestions(ledger, step)
    .filter(({ key }) => !tasks.some((task) => task.includes(`[${key}]`)))
    .map((finding) => `[${finding.key}] ${describeFinding(finding)}`);
  // A step that waits in the queue may get a second answer: a correction, or the same command run again.
  const isQueued = step.status === "pending" && step.startedAt !== null;
  if (step.status !== "blocked" && questions.length === 0 && !isQueued) {
    const why = `Cannot answer step ${step.id}: it is ${step.status}, and asks nothing. \`dev-loop note\` keeps a remark for later steps`;
    throw new CliError(EXIT.refused, why, "dev-loop status");
  }

  const question = [...tasks, ...questions].join("; ");
  if (question === "" && step.answers?.at(-1)?.answer === answer) return;
  (step.answers ??= []).push({ question, answer });
  // Its own commit is made, so the next one carries the answer.
  if (step.status === "done") ledger.globalLearnings.push(`Step ${step.id} asked: ${question} Answer: ${answer}`);
}
